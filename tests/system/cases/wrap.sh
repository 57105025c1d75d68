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

set_watchdog 0
for counter in $COUNTERS; do
	msr all "$counter=$(((1 << WIDTH) - 1000000))"
done
count -e llc-misses -- sh -c "taskset 1 work misses=3000000; msr 0 $COUNTERS >values"
is "the difference" "$(row host:llc-misses kind=host)" 3000000
says "the counter did wrap" values '(^| )2000000( |$)'
perf_has_driver || return
set_watchdog 1
is "perf is not upset by it" "$(perf_count "$RAW_MISSES" work misses=99)" 99
