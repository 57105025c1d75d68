# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# POWER's host back end, on bare metal or in a guest.
# shellcheck disable=SC2086 # a list of registers

set -- work instructions=200000000 misses=1234 hits=100
theirs=$(perf_count instructions:u "$@")
near "perf counts the process" "$theirs" 200000000 1000

count -e instructions:u,cycles:u,llc-misses,llc-references -- "$@"
near "within 1% of perf" "$(row host:instructions:u kind=host)" "$theirs" 10000
near "cycles" "$(row host:cycles:u kind=host)" 400123400 10000
is "misses" "$(row host:llc-misses kind=host)" 1234

count -e llc-misses:u,llc-references:u -- "$@"
is "references are hits and misses" "$(row host:llc-references:u kind=host)" 1334
is "the miss ratio" "$(row llc-miss-ratio kind=host)" 0.925037

count -e instructions:k,r500fa:u,llc-misses:k -- "$@"
between "the kernel's part" "$(row host:instructions:k kind=host)" 100000 100000000
is "has none of the misses" "$(row host:llc-misses:k kind=host)" 0
near "PMC5" "$(row host:r500fa:u kind=host)" 200000000 10000

# No flush comes, so only the module's own timer keeps up with the wraps.
count -I 600000 -e cycles:u -- work misses=100000000
near "a count above 2^32" "$(row host:cycles:u kind=host)" \
	$((2 * 300000000 + 100 * 100000000)) 1000

case $MACHINE in
power8*)
	exits "an event that needs MMCRC" 0 'r218082: not counted: .*L2 or L3 event.*try llc-misses' \
		pmcread --vm -e r218082 -- true ;;
power9*)
	exits "an L2 event alone" 1 'r16880 .* give them as \{r46880,r16880\}' pmcread --vm -e r16880 -- true
	exits "and as the message says" 0 'direct mode' pmcread --vm -e '{r46880,r16880}' -- true ;;
esac
exits "a group of two events for one counter" 1 'r300f0.*finds no counter left' \
	pmcread --vm -e '{llc-misses,r300f0}' -- true

if [ "${MACHINE#*-}" = pseries ]; then
	tally -e cycles:h,llc-misses:uh work misses=9
	is "a guest kernel may ask for its hypervisor's mode" \
		"$(row quality) $(counted llc-misses:uh)" " 9"
fi

begin
writes=$(msr all "$LAB_WRITES")
work naps=200
is "no register is written at a switch" "$(msr all "$LAB_WRITES")" "$writes"
end

msr all 798=0x1234 785=0x4000000000000000 786=0x100 787=1 789=3 792=6
found=$(msr all $PMU_SPRS)
count -- work instructions=1000000
is "registers after a normal end" "$(msr all $PMU_SPRS)" "$found"
begin
kill_collector
is "and after kill -9" "$(msr all $PMU_SPRS)" "$found"

perf stat -o /dev/null -e cycles -- minivm touch=ready await=go &
await test -e ready
exits "perf as the holder" 1 "open in perf \(pid $!\)" pmcread --vm --pmu direct -- true
touch go
wait $!

begin -I 200 -e llc-misses
work misses=70
intervals 2
msr 1 798=0x2000000
intervals 2
end
says "a PMU taken meanwhile" csv ',false,host,.*host:llc-misses not counted \(PMU taken\)'
says "leaves a lower bound" csv ',true,host,.*,70,.*host:llc-misses partial'
is "the thief's registers are left alone" "$(msr 1 798)" $((0x2000000))
exits "and then it is the holder" 1 'held by firmware or another driver' \
	pmcread --vm -- true
msr 1 795=0x80000000
