# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# Up to twelve events on too few counters. Time must follow instructions here
# (--icount), or no load would be steady.

ROUNDS=12000000

# EVENT=COUNT for each round of the workloads' mix.
rotating=8
case $MACHINE in
power9* | power10*)
	# Only the last four need the same counter.
	rotating=4 mix="instructions=12 cycles=124 llc-misses=1 LLC-loads=2
		r45050=2 r4d052=2 r45052=2 r4d054=1" ;;
power*)
	mix="instructions=12 cycles=124 llc-misses=1 LLC-loads=2 stalled-cycles-backend=100
		ra080=1 ra082=1 ra098=1 ra09a=1 ra09c=1 ra09e=1 ra0a2=1" ;;
amd*)
	mix="instructions=17 cycles=134 branches=2 branch-misses=1 llc-misses=1
		llc-references=3 cache-references=3 stalled-cycles-frontend=1
		fp_ret_sse_avx_ops.all=37 r10000c3=1 r1004843=1 r1000964=3" ;;
*)
	mix="r1c7=2 r2c7=1 r4c7=3 r8c7=1 r10c7=2 r20c7=2 llc-misses=1 branches=2
		branch-misses=1 LLC-loads=3 LLC-load-misses=1 r4d1=2" ;;
esac

# events [MODIFIER]
events() { for term in $mix; do printf '%s,' "${term%=*}$1"; done; }

# judge WHAT COLUMN_PREFIX MODIFIER [KEY=VALUE]
judge()
{
	for term in $mix; do
		near "$1: ${term%=*}" "$(row "$2:${term%=*}$3" "${4:-final=true}")" \
			$((ROUNDS * ${term#*=})) 30000
	done
	at_least "$1: estimates are marked, with their coverage" \
		"$(row quality "${4:-final=true}" | grep -o " scaled [0-9.]*%" | wc -l)" $rotating
	# A VM's threads spend only a few turns on the host.
	is "$1: none is called rough" \
		"$(row quality "${4:-final=true}" | tr '|' '\n' | grep -v '^ host:' | grep -c rough)" 0
}

tally -e "$(events :u)" work rounds=$ROUNDS
judge "a task" counts :u

if has_kvm; then
	count -e "$(events)" -- minivm rounds=$ROUNDS run
	judge "a guest" guest "" kind=vm
fi

pmcread stat --format json -e "$(events :u)" work rounds=$((ROUNDS / 50 / SLOWDOWN)) >lines 2>err
between "a short command's milliseconds" "$(jq '.interval_ns / 1e6 | floor' lines)" 3 40
at_least "its events are rough or not counted" "$(jq '[.quality.counts[] |
	select(.reason | test("few turns|no turn"))] | length' lines)" $rotating
is "and what is not counted has no number" "$(jq '. as $line | [.quality.counts |
	to_entries[] | select(.value.state == "not counted") | $line.counts[.key] | numbers] |
	length' lines)" 0

pmcread stat -e "$(events :u)branches:k" -- sh -c "work instructions=$((50 * ROUNDS / SLOWDOWN))
	work rounds=$((ROUNDS / SLOWDOWN)) misses=$((15 * ROUNDS / SLOWDOWN))" 2>table
says "two phases: marked as an estimate" table '~[0-9,]+ +.*\([0-9.]+%\)$'
says "and as rough" table '^~ rough: its rate changed'

exits "a group that can never fit" 1 'put fewer events in its group' \
	pmcread stat -e "{$(events)}" true

# Its time in a guest is no time on a counter for the host's events.
has_kvm || return 0
# Each takes two counters, and a ratio's events count together.
[ "$MACHINE" != amd-legacy ] || set_watchdog 0
tally -e "$(events :H)" minivm rounds=$ROUNDS run
at_least "events of the host alone have their own coverage" \
	"$(row quality | grep -oE " scaled [1-6]?[0-9]\.[0-9]*%" | wc -l)" 4
