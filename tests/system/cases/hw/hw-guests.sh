# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh disable=SC2086 # numbers, from hw.sh
#
# On a real host: two guests at once, beside a busy process, and one that sleeps.

has_guests || return 0
small=small-$$ large=large-$$

run_guests()
{
	begin "$@"
	work instructions=$LOOP &
	busy=$!
	minivm instructions=$LOOP exits=1000 run -- -name $small &
	minivm vcpus=2 instructions=$((LOOP / 2)) user-instructions=$LOOP run -- -name $large
	wait $! $busy
	end
}

run_guests -e cs
is "vCPUs" "$(row vcpus vm=$small) $(row vcpus vm=$large)" "1 2"
between "exits" "$(row guest:exits vm=$small)" 1001 20000
at_least "time in the guest" "$(row guest:task-clock vm=$small)" 1000000

for mode in direct shared; do
	has_counters $mode || continue
	run_guests --pmu $mode -e instructions,cycles
	near "$mode: one guest's instructions" "$(row guest:instructions vm=$small)" \
		$LOOP $MARGIN_PPM
	near "$mode: the other's" "$(row guest:instructions vm=$large)" $((3 * LOOP)) $MARGIN_PPM

	count --pmu $mode -e instructions -- minivm halt=500 -- -name $small
	between "$mode: a guest that sleeps" "$(row guest:instructions vm=$small)" 0 $((LOOP / 100))
done
