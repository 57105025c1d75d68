# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh disable=SC2086 # numbers, from hw.sh
#
# On a real host: samples stand for a known loop, and lie in it.

period=2000003

# sample_loop ARG...: and "in_loop" then gives how many of its samples are there.
sample_loop()
{
	record "$@" work instructions=$LOOP callers=1 >where
	read -r start _ <where
}
in_loop() { samples_within "$start" 256; }

sample_loop -e cpu-clock -F 2000
between "the timer's samples, in percent in the loop" $((100 * $(in_loop) / ($(samples) + 1))) 50 100

for mode in direct shared; do
	has_counters $mode || continue
	sample_loop --pmu $mode -e instructions:u -c $period
	near "$mode: samples in the loop" "$(in_loop)" $((LOOP / period)) 100000
done

has_counters direct || return 0
precision=$(pmcread doctor | grep -E '^[a-z]+ +precis')
case $precision in
ok*PEBS*)
	sample_loop -e instructions:up -c $period
	near "PEBS: samples in the loop" "$(in_loop)" $((LOOP / period)) 100000
	;;
*) skip "no PEBS: $(echo "$precision" | tr -s ' ' | cut -d' ' -f3-)" ;;
esac

has_guests || return 0
dump --vm -e instructions:G -c $period -- minivm instructions=$LOOP run -- -name sampled-$$
near "what a guest's samples stand for" "$(field period " sample .*vm=sampled-$$ " | added)" \
	$LOOP 100000
