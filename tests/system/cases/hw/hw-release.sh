# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh disable=SC2086 # numbers, from hw.sh
#
# On a real host: even after kill -9, the watchdog and perf have the PMU back.

has_counters direct || return 0
setting() { watchdog 2>/dev/null; }
perf_works() { perf_count instructions:u work instructions=$LOOP 2>/dev/null | grep -q '^[1-9]'; }
is_unused() { [ "$(cat /sys/module/pmcmod/refcnt)" = 0 ]; }

found=$(setting) with_perf=false
! perf_works || with_perf=true

begin --pmu direct
if $with_perf; then
	perf_works
	is "perf is kept out meanwhile" $? 1
fi
kill_collector
await is_unused
is "the watchdog is as it was" "$(setting)" "$found"
if $with_perf; then
	perf_works
	is "perf counts again" $? 0
else
	skip "perf does not count here, even without pmcmod"
fi
