# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# Bochs's CPUID promises counters, but their registers ignore every write.

WHY='the PMU failed its self-test'

exits "hardware events" 0 "cycles, instructions:G: not counted: $WHY" \
	pmcread --vm --format json -e cycles,instructions:G -- minivm exits=100 run
is "are null, with the reason, while exits count" \
	"$(jq -c --arg why "$WHY" 'select(.kind == "vm") | [.guest.cycles, .host.cycles,
		.guest["instructions:G"], .quality.guest.cycles.state,
		(.quality.guest.cycles.reason | startswith($why)), .guest.exits > 100]' out)" \
	'[null,null,null,"not counted",true,true]'

exits "stat" 0 "cycles: not counted: $WHY" pmcread stat -e cycles,faults work faults=500
says "marks them" out '<not supported> +cycles'
says "and has its software events" out ' 5[0-9][0-9] +faults'

exits "samples" 1 "cannot sample by cycles: $WHY.*try -e cpu-clock" \
	pmcread dump --vm -e cycles -- minivm run

record --vm -- minivm instructions=5000000 run
at_least "unless none is named: then the timer samples" "$(samples 'event=cpu-clock .* mode=guest')" 10
