# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# A counter that wraps gives the true difference.
# shellcheck disable=SC2086 # lists of registers

if [ "$MACHINE" = intel-narrow ]; then
	# 32 bits, and no flush for 2.4 wraps of the cycles.
	count -I 600000 -e cycles:u,llc-misses -- \
		minivm user-misses=100000000 run-serial
	is "cycles beyond the counter's width" "$(row guest:cycles:u kind=vm)" \
		$((2 * (3 * 100000000 + 23) + 100 * 100000000))
	return
fi

# A long life, cut short: each counter that is ours is moved to just before its end.
age_counters()
{
	set -- $COUNTERS
	for select in $SELECTS; do
		[ $(($(msr 0 $select) >> 20 & 5)) != 4 ] || msr 0 "$1=$(((1 << WIDTH) - 1000000))"
		shift
	done
}

begin -I 200 -e llc-misses
age_counters
intervals 2
taskset 1 work misses=3000000
intervals 2
end
near "a counter near its end goes on" "$(total host:llc-misses kind=host final=false)" 3000000 0
perf_has_driver || return
is "perf is not upset by it" "$(perf_count "$RAW_MISSES" work misses=99)" 99
