# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh disable=SC2086 # numbers, from hw.sh
#
# On a real host: the counts of a command and of its threads.

tally -e faults,cs work faults=5000 naps=100
between "page faults" "$(counted faults)" 5000 5500
at_least "switches" "$(counted cs)" 50

for mode in direct shared; do
	has_counters $mode || continue
	tally --pmu $mode -e instructions:u,cycles:u work instructions=$LOOP
	near "$mode: a loop's instructions" "$(counted instructions:u)" $LOOP $MARGIN_PPM
	between "$mode: its cycles, at 0.1 to 10 instructions each" "$(counted cycles:u)" \
		$((LOOP / 10)) $((LOOP * 10))

	tally --pmu $mode --per-thread -e instructions:u work threads=3 instructions=$LOOP >threads
	is "$mode: three threads" "$(wc -l <threads)" 3
	while read -r tid; do
		near "$mode: a thread's instructions" "$(row counts:instructions:u "tid=$tid")" \
			$LOOP $MARGIN_PPM
	done <threads
done

has_counters auto || return 0
reference=$(perf_count instructions:u work instructions=$LOOP 2>/dev/null)
case $reference in
'' | *[!0-9]*)
	skip "perf gives no single count of instructions here, to compare with" ;;
*)
	tally -e instructions:u work instructions=$LOOP
	near "perf agrees" "$(counted instructions:u)" "$reference" $MARGIN_PPM
	;;
esac
