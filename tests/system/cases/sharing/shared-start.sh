# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# At the default frequency, a task's first period is 1. In shared mode, that must neither
# make perf throttle the event nor lose its interrupt. An instruction takes two cycles.

perf_rate 100000
events=cycles
[ "$PEBS_FORMAT" = 0 ] || events="$events cycles:p"
for event in $events $events; do
	record --pmu shared -e "$event" work instructions=60000000
	is "$event: no throttling, and no sample without an address" \
		"$(lines_of throttle) $(samples ip=-)" "0 0"
	near "$event: the samples stand for the work" \
		"$(field period ' sample .*mode=user' | added)" 120000000 60000
done
