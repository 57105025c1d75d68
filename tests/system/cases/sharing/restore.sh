# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# However a session ends, the PMU goes back as it was found.
# shellcheck disable=SC2086 # lists of registers

snapshot() { msr all $SELECTS $COUNTERS $SHARED; }

enabled_counters()
{
	n=0
	for select in $(msr all $SELECTS); do n=$((n + (select >> 22 & 1))); done
	for ctrl in $(msr all 0x38d | grep -v -); do n=$((n + (ctrl != 0))); done
	echo $n
}

# killed_session MODE
killed_session()
{
	cgroup=/sys/fs/cgroup/restore/victim
	mkdir -p $cgroup
	rm -f begun
	sh -c "echo 0 >$cgroup/cgroup.procs
		exec pmcread --vm --pmu $1 -e $events -- minivm touch=begun await=never" 2>err &
	await test -e begun
	at_least "counters run" "$(enabled_counters)" 2
	[ "$1" != direct ] || is "the watchdog is paused" "$(watchdog)" 0
	exits "rmmod during a session" 1 . rmmod pmcmod
	kill_cgroup $cgroup
	wait $! 2>/dev/null
	rmmod pmcmod
	is "rmmod after kill -9" $? 0
}

perf_works()
{
	is "$1: the watchdog is on" "$(watchdog)" 1
	is "$1: with a counter on each CPU" "$(enabled_counters)" "$(nproc)"
	is "$1: perf works" "$(perf_count "$RAW_MISSES" work misses=99)" 99
}

events=cycles,instructions,llc-misses
case $MACHINE in intel* | vmx*) events=$events,ref-cycles ;; esac

if perf_has_driver; then
	for mode in auto direct; do
		count --pmu $mode -e $events -- true
		[ $mode = auto ] ||
			says "one line says what is paused" err 'perf and guests.*NMI watchdog is paused'
		perf_works "$mode: after a normal end"
		killed_session $mode
		perf_works "$mode: after kill -9 and rmmod"
		insmod /work/pmcmod.ko
	done
	count --pmu direct -- sh -c 'echo 1 >/proc/sys/kernel/nmi_watchdog'
	perf_works "after someone turned it on meanwhile"
	set_watchdog 0
fi

for select in $SELECTS; do msr all "$select=0x10123"; done
for counter in $COUNTERS; do msr all "$counter=0x12345678"; done
found=$(snapshot)
for mode in auto direct; do
	[ $mode = direct ] || [ "$VM_MODE" = direct ] || continue
	count --pmu $mode -e $events -- work instructions=1000000
	is "$mode: registers after a normal end" "$(snapshot)" "$found"
	killed_session $mode
	is "$mode: registers after kill -9 and rmmod" "$(snapshot)" "$found"
	is "$mode: a watchdog that was off stays off" "$(watchdog)" 0
	insmod /work/pmcmod.ko
done
