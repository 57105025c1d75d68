# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# The POWER model under Linux's own perf driver. No pmcmod here.

# The difference of two sizes cancels libc's start-up.
more()
{
	small=$(perf_count "$1" work instructions=10000000 misses=1000)
	large=$(perf_count "$1" work instructions=30000000 misses=3000)
	echo $((large - small))
}
near "perf counts instructions" "$(more instructions:u)" 20000000 10
near "perf counts cycles" "$(more cycles:u)" $((2 * 20000000 + 100 * 2000)) 10
is "perf counts misses and hits" \
	"$(perf_count LLC-load-misses:u,LLC-loads:u work misses=1234 hits=56)" "1234 56"
is "perf's kernel filter" "$(perf_count LLC-load-misses:k work misses=1234)" 0

perf_rate 100000
perf record -B -N -q -o perf.data -e instructions:u -c 199000 -- \
	work instructions=20000000
between "perf samples" "$(perf script -i perf.data -F ip | grep -c .)" 99 101

perf record -B -N -q -o perf.data -e r201e4:u -c 1000 -d -- work misses=50500 callers=1 >where
read -r start _ data <where
is "perf has a marked miss's instruction and data" \
	"$(perf script -i perf.data -F addr,ip | sort | uniq -c | xargs)" \
	"50 ${data#0x} $(printf %x $((start + MISS_AT)))"
