# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# perf lowers its limit on the rate wherever interrupts are slow, and then stops a sampler
# until the next tick. Needs --icount.

for rate in 1000 250; do
	perf_rate $rate
	rm -f data
	pmcread record -o data --pmu shared shares turns=400000000 split 2>record.err || fail "pmcread: $(cat record.err)"
	says "at $rate a second, it is throttled" record.err 'perf paused sampling'
	report --sort symbol
	between "the share of sixty" "$(share self '.symbol == "sixty"')" 5400 6400
	between "of ten" "$(share self '.symbol == "ten"')" 650 1350
	between "and of no address" "$(share self '.symbol == "[no address]"')" 0 100
done

perf_rate 100000
rm -f data
pmcread record -o data -e llc-misses shares first=3000 second=3000 2>record.err
pmcread report -i data >table 2>&1
says "a few heavy samples are called rough" table 'shares are rough'
