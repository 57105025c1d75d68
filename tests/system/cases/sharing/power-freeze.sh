# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# perf has an overflow freeze all counters until its interrupt, which in the model is
# one miss later at most. Our own driver lets them run.

perf_rate 100000
interrupts() { awk '$1 == "PMI:" { for (i = 2; $i ~ /^[0-9]+$/; i++) n += $i; print n }' /proc/interrupts; }

# beside_a_sampler MODE
beside_a_sampler()
{
	before=$(interrupts)
	dump --pmu "$1" -e instructions:u -c 10007 -- \
		pmcread stat --format csv -o csv --pmu "$1" -e llc-misses work misses=1000000
	at_least "$1: overflows" $(($(interrupts) - before)) 10
}

beside_a_sampler direct
is "direct: no miss is lost" "$(counted llc-misses)" 1000000
beside_a_sampler shared
between "shared: one at most for each overflow" "$(counted llc-misses)" \
	$((1000000 - $(interrupts) + before)) 999999
