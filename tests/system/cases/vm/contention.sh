# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# Two VMs fight for CPU 0, and two for the cache of CPU 1.

fight='taskset 2 minivm misses=9000 run -- -name hog
	taskset 2 minivm misses=700 run -- -name meek
	taskset 2 work misses=300'
spin="await=go instructions=100000000000 run"
# shellcheck disable=SC2086 # steps
{
	taskset 1 minivm vcpus=1 ballast=40 touch=ready1 $spin -- -name left &
	taskset 1 minivm vcpus=1 touch=ready2 $spin -- -name right &
}
await test -e ready1 -a -e ready2
begin -I 1000
touch go
sh -c "$fight"
intervals 2
end

# It also waits while the other's exits are handled, which a busy emulator draws out.
between "one waits while the other runs, and not while it runs itself" "$(row wait_ns vm=left)" \
	$(($(row guest:task-clock vm=right) * 2 / 3)) \
	$(($(row interval_ns vm=left) - $(row guest:task-clock vm=left)))
second() { cells "$1" vm=left final=false | sed -n 2p; }
between "in an interval, for about half of it, in percent" \
	$((100 * $(second wait_ns) / $(second interval_ns))) 30 90
between "resident memory" "$(row resident_bytes vm=left)" $((40 << 20)) $((44 << 20))
shares() { echo "$(row llc_share vm=hog) $(row llc_share vm=meek)"; }
is "shares of the second cache, while the watchdog has a counter" "$(shares)" "1=0.927835 1=0.072165"
says "and of what" csv ",hog,.*llc_share.*of the guests' misses alone"
at_least "a VM that is gone has its wait" "$(row wait_ns vm=hog)" 0

set_watchdog 0
count -- sh -c "$fight"
is "with that counter, the host's misses are part of the whole" "$(shares)" "1=0.900000 1=0.070000"

pmcread --vm left --per-vcpu --format json -- sleep 0.5 >lines 2>err
is "each vCPU has its wait" "$(jq 'select(.vcpu == 0) | .wait_ns > 1e8' lines)" true
