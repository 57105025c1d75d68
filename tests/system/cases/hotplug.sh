# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# Online CPUs 0,3-7; some go and come while guests run.

set_online 1 0
set_online 2 0
is "the machine" "$(cat /sys/devices/system/cpu/online)" 0,3-7
on() { taskset -c "$1" minivm misses="$2" run -- -name "on$1"; }

begin -I 300
on 3 30
taskset -c 4,5 minivm instructions=400000000 misses=45 touch=running run \
	-- -name moving &
await test -e running
set_online 3 0
set_online 4 0
intervals 2
set_online 4 1
set_online 5 0
set_online 3 1
set_online 1 1
on 3 33
on 1 11
wait $!
on 7 77
set_online 7 0
end

is "before and after a CPU's absence" "$(row guest:llc-misses vm=on3)" "30 33"
is "on a CPU that was offline at the start" "$(row guest:llc-misses vm=on1)" 11
is "on one that is offline at the end" "$(row guest:llc-misses vm=on7)" 77
near "a guest that was pushed around" "$(row guest:instructions vm=moving)" \
	400000000 "$GUEST_PPM"
is "the guests' counts are exact" "$(cells quality | grep -c guest:)" 0

# A recording has what a CPU did that was offline at its start.
# POWER8 has only one counter for misses, hence two runs.
perf_rate 100000
late() { echo "echo 1 >/sys/devices/system/cpu/cpu$1/online; taskset -c $1 work misses=20500"; }
record -a -e llc-misses:u -c 1000 -- sh -c "$(late 5)"
is "samples on a CPU that came later" "$(samples ' cpu=5 ')" 20
record -a -e cpu-clock -F 10 --also-count llc-misses:u -- sh -c "$(late 7)"
tally -i data
is "and its counts, exactly" "$(counted llc-misses:u)$(cells quality | grep llc-misses)" 20500

exits "only offline CPUs" 1 'none of those CPUs is online' pmcread --vm -C 2 -- true
set_online 2 1
