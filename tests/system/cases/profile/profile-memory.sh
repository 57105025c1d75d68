# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# pmcread report --memory. In the model a miss takes 100 cycles, and a hit 40.
# A period's last event only arms PEBS, so records are 10,007 loads apart.

pmcread record -o data -e cpu/mem-loads,ldlat=3/u -c 10006 \
	taskset 1 work misses=1000700 hits=3002100 callers=1 >places 2>err || fail "pmcread: $(cat err)"
read -r _ _ address <places
report --memory --sort source,address
is "loads by source and address, the most latency first" \
	"$(of_rows 'map([.source, .address, .samples, .mean_latency, .max_latency] | join(" ")) | join(", ")')" \
	"L3 $address 300 40 40, DRAM $address 100 100 100"
is "shares of the latency, and of the loads" \
	"$(share latency_share '.source == "DRAM"') $(share self '.source == "DRAM"')" \
	"$(((2 * 10000 * 100 / (100 + 3 * 40) + 1) / 2)) 2500"
