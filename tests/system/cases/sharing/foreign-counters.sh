# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# Firmware and tools that write the registers behind perf's back.
# shellcheck disable=SC2086 # lists of registers

set_watchdog 0
last=$(($(nproc) - 1))
set -- $SELECTS

msr $last "$2=0x4300c0"
for mode in auto direct; do
	tally --pmu $mode -e llc-misses,branch-misses work misses=21
	is "$mode: beside firmware's counter, the rest are used" "$(counted llc-misses)" 21
done
exits "but perf would write over it" 1 'held by firmware' pmcread --vm --pmu shared -- true
is "its counter is left alone" "$(msr $last "$2")" $((0x4300c0))
msr $last "$2=0"

case $MACHINE in
intel* | vmx*)
	msr all 0x38d=0x330
	for mode in auto direct shared; do
		tally --pmu $mode -e instructions:u,cycles:u work instructions=10000000
		near "$mode: beside firmware's fixed counters" "$(counted instructions:u)" 10000000 5000
		is "$mode: which go on" "$(msr $last 0x38d)" $((0x330))
	done
	msr all 0x38d=0
	;;
esac

enabled_selects()
{
	for select in $SELECTS; do
		[ $(($(msr 0 $select) >> 22 & 1)) = 0 ] || echo $select
	done
}

for mode in direct shared; do
	begin --pmu $mode -I 200 -e llc-misses
	work misses=70
	intervals 2
	select=$(enabled_selects | head -n 1)
	msr 0 "$select=0x4300c0"
	work misses=1000
	intervals 2
	is "$mode: a thief's register is left alone" "$(msr 0 "$select")" $((0x4300c0))
	msr 0 "$select=0"
	intervals 3
	work misses=4
	end
	says "$mode: a PMU taken meanwhile" csv ',false,host,.*host:llc-misses not counted \(PMU taken\)'
	is "$mode: the total has what came before and after" "$(row host:llc-misses kind=host)" 74
	says "$mode: as a lower bound" csv ',true,host,.*host:llc-misses partial[ 0-9.%]* \(PMU taken\)'
done

begin --pmu shared -I 200 -e llc-misses
for select in $SELECTS; do msr all "$select=0"; done
intervals 3
work misses=9
end
says "selects that a tool clears" csv ',false,host,.*host:llc-misses not counted \(PMU taken\)'
is "are set again" "$(row host:llc-misses kind=host)" 9

# A cycle takes half an instruction, and no emulator runs a billion of those in a second.
is_plausible() { between "$1" "$(counted cycles)" 20000000 $((4 * $(nproc) * $(row interval_ns))); }
clear_counters="for counter in $COUNTERS; do msr all \$counter=0; done"
for mode in auto direct shared; do
	tally --pmu $mode -a -e cycles:u,cycles -- sh -c "$clear_counters; work instructions=10000000"
	is_plausible "$mode: counters that a tool clears"
done

# perf then clears each counter that it has used, whoever has it by then.
echo 2 >/sys/devices/cpu/rdpmc
for mode in auto direct; do
	perf stat -a -o /dev/null -e r1e,r1e,r1e,r1e,cycles,instructions true
	tally --pmu $mode -a -e cycles -- work instructions=10000000
	is_plausible "$mode: where any program may read the counters"
done
echo 1 >/sys/devices/cpu/rdpmc
