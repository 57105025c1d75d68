# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# Profiles at the default frequency, of events whose rate is far from one in a nanosecond and
# changes. Time must follow instructions here (--icount), and slowly: a short period
# slows the emulator down.

# by_default ARG...: into "data".
by_default()
{
	rm -f data
	pmcread record -o data "$@" 2>record.err || fail "pmcread: $(cat record.err)"
}

# rank KEY: the profile by that, into "csv".
rank()
{
	key=$1
	pmcread report -i data --sort "$key" --format csv -o csv 2>err || fail "pmcread: $(cat err)"
}

# figure COLUMN NAME: from its row.
figure()
{
	awk -F, -v column="$1" -v name="$2" -v key="$key" '
		NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i }
		$at[key] == name { n += $at[column] }
		END { printf "%.0f\n", column == "self" ? 10000 * n : n }' csv
}

# has_share WHAT NAME PERCENT: within 3 points.
has_share() { between "$1" "$(figure self "$2")" $(($3 * 100 - 300)) $(($3 * 100 + 300)); }

# phases WHAT FIRST SECOND ARG...: the percentages of those two functions.
phases()
{
	what=$1 first=$2 second=$3
	shift 3
	by_default "$@"
	rank symbol
	has_share "$what: the first" first "$first"
	has_share "$what: the second" second "$second"
}

# The pad that gives so many misses a second; a turn of it is two instructions on x86, and one on POWER.
pad() { echo "pad=$((1000000000 / SLOWDOWN / PAD_LENGTH / $1))"; }
case $MACHINE in
power*) PAD_LENGTH=1 ;;
*) PAD_LENGTH=2 ;;
esac

# tasks NAME ARG...: with those options for record.
tasks()
{
	name=$1
	shift
	phases "$name, steady" 70 30 "$@" shares "$(pad 1000000)" first=140000 second=60000
	phases "$name, a thousand a second" 70 30 "$@" shares "$(pad 1000)" first=140 second=60
	phases "$name, fast and then slow" 50 50 "$@" shares "$(pad 100000)" first=5000 "$(pad 20000)" second=5000
	phases "$name, slow and then fast" 50 50 "$@" shares "$(pad 20000)" first=5000 "$(pad 100000)" second=5000
	phases "$name, mostly asleep" 70 30 "$@" shares "$(pad 1000000)" nap=200 first=70000 second=30000
	says "$name, none of it throttled" record.err '[0-9] samples, 0 lost$'
	is "$name, and nothing else to tell" "$(grep -E 'throttled|paused|unsampled' record.err)" ""

	# The second task is never alone on the CPU. It has fewer events than the frequency asks
	# for, so its own period is 1 and leaves nothing to chance.
	by_default "$@" -- sh -c "shares $(pad 1000000) first=400000 & shares-other $(pad 250) second=100; wait"
	rank comm
	near "$name, a quiet task beside a busy one" "$(figure events shares-other)" 100 30000
}

by_default -e instructions:u -c 10000000 work instructions=15000000
rank symbol
# POWER8 has no counter to spare for an exact count beside the sampler.
told='stand for 10000000 of the 150[0-9]{5} events'
[ "${MACHINE#power}" = "$MACHINE" ] || told='stand for 10000000 events, and up to 9999999 more'
for file in record.err err; do
	says "what a long period leaves out is told" $file "$told"
done

tasks "by default" -e llc-misses
other=shared
[ "${MACHINE#power}" = "$MACHINE" ] || other=direct
tasks $other --pmu $other -e llc-misses
case $MACHINE in
intel* | vmx*)
	tasks precise -e mem-loads
	tasks "precise and shared" --pmu shared -e mem-loads
	;;
esac

has_kvm || return 0

# bursts MISSES: steps for a guest that has so many in each of 50 milliseconds.
bursts() { echo "misses=$1 instructions=$((1000000 / SLOWDOWN))$(printf ' run-serial%.0s' $(seq 50))"; }

# vms WHAT BUSY QUIET SEPARATOR: the misses of two guests in a millisecond, which are as 86 to 14.
vms()
{
	by_default --vm -e llc-misses -- sh -c \
		"minivm $(bursts "$2") -- -name busy $4 minivm $(bursts "$3") -- -name quiet; wait"
	rank vm
	has_share "$1: the busy VM" busy 86
	has_share "$1: the quiet VM" quiet 14
}

vms "one after the other" 8600 1400 ';'
vms "side by side" 8600 1400 '&'
vms "with few misses" 43 7 ';'
