# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# :ppp puts PEBS on the counter that has the precise distribution, as perf does.
# The model has no bias for that to mend, so the registers tell.

perf_rate 100000
fixed=0x100000000

# placed COMMAND...: the counters that have PEBS on, and the event of a general one.
placed()
{
	# shellcheck disable=SC2046,SC2086 # lists
	set -- $("$@" -C 0 -c 1000003 -o result -- msr 0 0x3f1 $SELECTS 2>err)
	[ $# -gt 0 ] || return 0
	counters=$(($1))
	printf %#x $counters
	for bit in 1 2 4 8; do
		shift
		[ $((counters & bit)) = 0 ] || printf ' %#x' $(($1 & 0xff84ffff))
	done
}

case $MACHINE in
intel-v4 | vmx) instructions='0x2 0x1c0' cycles='0x2 0x108001c0' branches='' ;;
intel-v5) instructions=$fixed cycles='' branches='' ;;
vmx-v5) instructions=$fixed cycles='0x1 0x3c' branches='0x1 0xc4' ;;
esac
modes='auto shared'
grep -qw pti /proc/cpuinfo || modes="$modes direct"

is "perf's own choice" "$(placed perf record -N -e "$([ -n "$cycles" ] && echo cycles || echo instructions):ppp")" \
	"${cycles:-$instructions}"

for mode in $modes; do
	for event in instructions:ppp INST_RETIRED.PREC_DIST INST_RETIRED.PREC_DIST:p; do
		if [ "$mode $instructions" = "direct $fixed" ]; then
			exits "$mode: $event" 1 'precise distribution; use the shared mode' \
				pmcread dump --pmu direct -e $event true
		else
			is "$mode: $event" "$(placed pmcread dump --pmu "$mode" -e $event)" "$instructions"
		fi
	done
	[ -z "$cycles" ] ||
		is "$mode: cycles:P" "$(placed pmcread dump --pmu "$mode" -e cycles:P)" "$cycles"
	[ -z "$branches" ] ||
		is "$mode: branches:ppp" "$(placed pmcread dump --pmu "$mode" -e branches:ppp)" "$branches"

	# Whatever cannot have the distribution, or loses it to the other, still has PEBS.
	# perf's counters run for all tasks, so the collector is stopped meanwhile.
	# shellcheck disable=SC2016 # for that shell
	dump --pmu "$mode" -e instructions:uP,branches:uP,cycles:uP -c 1000002 -- taskset 1 sh -c '
		kill -STOP $PPID; work instructions=10500000; kill -CONT $PPID'
	is "$mode: three with :P" "$(samples precise=exact)" "$(samples)"
	# The first period may have begun in another task.
	between "$mode: instructions" "$(samples event=instructions)" 10 11
	between "$mode: branches" "$(samples event=branches)" 5 6
	between "$mode: cycles" "$(samples event=cycles)" 21 22
done

[ -n "$branches" ] ||
	exits "an event that cannot have it" 2 'cannot have the precise distribution.*use :pp' \
		pmcread dump -e branches:ppp true

record -e instructions:uppp -c 100002 taskset 1 work instructions=10050000
between "its samples" "$(samples precise=exact)" 100 102
near "and the count beside them" "$(pmcread stat -i data --format json 2>err |
	jq '.counts["instructions:u"]')" 10050000 20000

dump -e instructions:uppp taskset 1 work instructions=200000000
near "under a frequency, its periods add up" "$(field period ' sample .*=exact' | added)" 200000000 300000
