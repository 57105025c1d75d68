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
fi

exits "a reserved bit faults" 1 'Input/output' \
	msr 0 "${SELECTS%% *}=0x8000000000000000"
is "an absent counter faults" "$(msr 0 0xc001020c)" -
