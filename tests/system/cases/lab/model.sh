# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# The model under Linux's own perf driver, which is its referee. No pmcmod here.

is "the NMI watchdog runs" "$(watchdog)" 1

# The difference of two sizes cancels libc's start-up.
more()
{
	small=$(perf_count "$1" work instructions=10000000 misses=1000 hits=100 mispredicts=10)
	large=$(perf_count "$1" work instructions=30000000 misses=3000 hits=600 mispredicts=80)
	echo $((large - small))
}
near "perf counts instructions" "$(more instructions:u)" 20000000 1
near "perf counts cycles" "$(more cycles:u)" $((2 * 20000000 + 100 * 2000)) 1
is "perf counts misses and mispredictions" \
	"$(perf_count "$RAW_MISSES,branch-misses:u" work misses=1234 mispredicts=56)" \
	"1234 56"
is "perf's kernel filter" "$(perf_count "$RAW_MISSES:k" work misses=1234)" 0

# Of the cycles of an instruction, only the first has events.
cycles=$((2 * 20000000 + 100 * 2000))
case $MACHINE in
amd*) MISS=event=0x43,umask=0x48 CYCLE=event=0x76 BRANCH=event=0xc2 ;;
*) MISS=event=0x2e,umask=0x41 CYCLE=event=0x3c BRANCH=event=0xc4 ;;
esac
near "a mask of 1 counts the cycles that have an event" \
	"$(more cpu/event=0xc0,cmask=1/u)" 20000000 1
near "inverted, the others" "$(more cpu/event=0xc0,cmask=1,inv/u)" $((cycles - 20000000)) 1
is "none has two instructions" "$(more cpu/event=0xc0,cmask=2/u)" 0
near "so all have fewer" "$(more cpu/event=0xc0,cmask=2,inv/u)" $cycles 1
near "without a mask, nothing is inverted" "$(more cpu/event=0xc0,inv/u)" 20000000 1
is "cycles have no edge" "$(more "cpu/$CYCLE,cmask=1,edge/u")" 0
is "the end of each miss is one" "$(more "cpu/$MISS,cmask=1,inv,edge/u")" 2000
# The watchdog has the counter for cycles, and perfmon v2 has only two others.
[ "$MACHINE" != intel-v2 ] || set_watchdog 0
# shellcheck disable=SC2046 # three numbers
set -- $(perf_count "{cycles:u,cpu/$BRANCH,cmask=1/u,cpu/$BRANCH,cmask=1,inv/u}" \
	work misses=1000 mispredicts=500)
is "a cycle has a branch or has none" $(($2 + $3)) "$1"
if [ "${MACHINE#amd}" = "$MACHINE" ]; then
	is "a stall meets any mask" "$(more cpu/event=0xa3,umask=4,cmask=4/u)" $((100 * 2000))
	is "and has one edge" "$(more cpu/event=0xa3,umask=4,cmask=4,edge/u)" 2000
	! grep -qw fma /proc/cpuinfo || is "an FMA meets a mask of 2" \
		"$(perf_count cpu/event=0xc7,umask=0x10,cmask=2/u work fmas=700)" 700
fi

perf_rate 100000
samples()
{
	perf record -B -N -q -o perf.data -e "$1" -c "$2" -- \
		work instructions=20000000 misses=1005000
	perf script -i perf.data -F ip | grep -c '^ *4[0-9a-f]\{5\}$'
}
between "perf samples instructions" "$(samples instructions:u 199000)" 99 101
between "perf samples misses" "$(samples "$RAW_MISSES:u" 10000)" 99 101

if has_kvm; then
	is "perf counts a guest" \
		"$(perf_count "instructions:G,instructions:Gu,$RAW_MISSES:G" \
			minivm instructions=10000001 user-instructions=5000 \
			misses=500 exits=100 run)" "10005001 5000 500"
	is "and each of its other events" \
		"$(perf_count "$RAW_HITS:G,branch-misses:G" minivm rounds=1000 exits=100 run)" \
		"$((3 * 1000)) 1000"
fi

exits "a reserved bit faults" 1 'Input/output' \
	msr 0 "${SELECTS%% *}=0x8000000000000000"
is "an absent counter faults" "$(msr 0 0xc001020c)" -

set_watchdog 0
counter=${COUNTERS%% *}
case $MACHINE in
amd*)
	is "a counter drops bits 63:48" "$(msr 0 "$counter=0xffff000000000007" "$counter")" 7 ;;
intel-v2) ;; # its writes have 32 bits
*)
	exits "a counter's bits 63:48 fault" 1 'Input/output' msr 0 "$counter=0xffff000000000007" ;;
esac
