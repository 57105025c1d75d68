# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# What perf leaves in a counter's CFG_B and CFG_C, on perfmon v6.
# shellcheck disable=SC2086 # lists of registers

perf_rate 100000
CFG_B=$(registers 0x1902 4 8) CFG_C=$(registers 0x1903 4 8)

precise_samples()
{
	perf record -q -o perf.data -e r20d1:upp,r20d1:upp -c 10006 -- taskset 1 work misses=1000750
	perf script -i perf.data -F period | wc -l
}

is "perf's precise samples" "$(precise_samples)" 200
is "leave PEBS turned on for its counters" "$(msr 0 $CFG_C | xargs -n 1 | grep -cv '^0$')" 2
found=$(msr all $CFG_C) records=$(msr all "$LAB_RECORDS")
for mode in auto direct; do
	record --pmu $mode -e r20d1:u -c 50000 taskset 1 work misses=5000000
	is "$mode: we program such a counter" "$(distinct pmu_mode)" direct
	# A slow emulator may have the period doubled, twice.
	between "$mode: and our samples stand for its events" "$(field period ' sample ' | added)" 4800000 5000000
	is "$mode: write no record to perf's buffer" "$(msr all "$LAB_RECORDS")" "$records"
	is "$mode: CFG_C is as perf believes" "$(msr all $CFG_C)" "$found"
done
is "and perf goes on" "$(precise_samples)" 200

for register in $CFG_B; do msr all "$register=1"; done
found=$(msr all $CFG_B)
tally -e llc-misses sh -c "msr 0 $CFG_B >during"
is "no other counter reloads ours" "$(xargs -n 1 <during | grep -c '^0$')" 1
is "and CFG_B goes back" "$(msr all $CFG_B)" "$found"

# As perf leaves a counter that reloads itself: running, and with no interrupt.
msr 0 0x18d=0x4300c4
tally --pmu shared -e llc-misses:u work misses=40
is "such a counter is not taken for firmware's" "$(counted llc-misses:u)" 40
msr 0 0x18d=0
for register in $CFG_B; do msr all "$register=0"; done

perf record -q -a -o perf.data -e r20d1:upp -c 1000 -- minivm touch=ready await=go &
await test -e ready
tally -e llc-misses:u work misses=40
touch go
wait
says "perf's precise event is not taken for firmware's" err 'shared mode'
is "and we count beside it" "$(counted llc-misses:u)" 40
