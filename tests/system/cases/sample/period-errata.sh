# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# Broadwell's INST_RETIRED.ALL is loaded only with multiples of 64, from 128 on
# (errata BDM11 and BDM55), and its samples still say what they stand for.

perf_rate 100000
set_watchdog 0

# loaded COMMAND...: the period in the counter of an event that never happens.
loaded()
{
	# shellcheck disable=SC2046,SC2086 # lists
	set -- $("$@" -C 0 -e r90001c0 -o result -- msr 0 $SELECTS $COUNTERS 2>err)
	while [ $# -gt 4 ] && [ $(($1 & 0xff40ffff)) != $((0x94001c0)) ]; do shift; done
	[ $# -gt 4 ] && echo $(((1 << WIDTH) - $5)) || echo 1
}

is "perf's own period" "$(loaded perf record -N -c 100001)" 99968
for mode in direct shared; do
	period=$(loaded pmcread dump --pmu $mode -c 100001)
	is "$mode: a multiple of 64" $((period % 64)) 0
	near "$mode: close to the period" "$period" 100001 640
	period=$(loaded pmcread dump --pmu $mode -F 997)
	is "$mode: under a frequency" "$((period % 64)) $((period >= 128))" "0 1"

	dump --pmu $mode -e r1c0:u -c 1000001 taskset 1 work instructions=20500000
	between "$mode: interrupts" "$(samples)" 20 21
	is "$mode: keep the period on average" "$(distinct period ' sample ')" 1000001

	# The CPU reloads a precise one by itself, so that has another period.
	dump --pmu $mode -e instructions:uppp -c 1000001 taskset 1 work instructions=20500000
	between "$mode: PEBS" "$(samples precise=exact)" 20 21
	is "$mode: says which" "$(distinct period ' sample ')" 1000064
done

dump --pmu direct -e instructions:upp -c 1000001 taskset 1 work instructions=20500000
is "no other event is rounded" "$(distinct period ' sample ')" 1000001
