# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# The direct mode shuts others out, but takes the PMU from nobody.

refused() { exits "$1" 1 "$2" pmcread --vm --pmu direct -- true; }

taskset 1 perf stat -x, -o perf.out -e "$RAW_MISSES" -- sh -c \
	'minivm touch=ready await=go; work misses=500' &
perf=$!
await test -e ready
refused "perf" "held through perf.* open in perf \(pid $perf\)"
is "the watchdog is back" "$(watchdog)" 1
touch go
wait $perf
says "perf was not disturbed" perf.out "^500,"

perf stat -o /dev/null -e task-clock -- minivm touch=soft await=soft-end &
await test -e soft
count -e llc-misses -- work misses=5
is "perf's software events hold nothing" "$(row host:llc-misses kind=host)" 5
says "and change no mode" err "$VM_MODE mode"
touch soft-end

begin --pmu direct
exits "perf during a session" 255 'busy' perf stat -e instructions true
set_watchdog 1
echo 0 >/proc/sys/kernel/nmi_watchdog
end
is "a watchdog that is turned off meanwhile stays off" "$(watchdog)" 0
set_watchdog 1

exits "the watchdog, for a user who may not pause it" 1 \
	'held by the NMI watchdog.*sysctl kernel.nmi_watchdog=0' \
	/usr/bin/setpriv --reuid 65534 --inh-caps +perfmon \
	--ambient-caps +perfmon pmcread --vm --pmu direct -- true

if has_kvm; then
	minivm start-counters=1 run-serial touch=counting await=never &
	await test -e counting
	refused "a guest" "held through perf.*guest's virtual PMU"
fi
