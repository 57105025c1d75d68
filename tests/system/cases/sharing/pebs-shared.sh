# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# Precise samples through perf, which is the way under page-table isolation.
# A period's last event only arms PEBS, so records are one event further apart.

perf_rate 100000
mode=shared
why=''
! grep -qw pti /proc/cpuinfo || why='page-table isolation'
[ "$PEBS_FORMAT" != 15 ] || why='architectural PEBS'
if [ -n "$why" ]; then
	exits "the direct mode, with $why" 1 "$why.*shared mode" pmcread dump --pmu direct -e r20d1:upp true
	mode=auto
fi

record --pmu $mode -e r20d1:upp -c 10006 taskset 1 work misses=1000750 callers=1 >where
read -r start caller data <where
miss=$(hex "$start + $MISS_AT")
is "the mode" "$(distinct pmu_mode)" shared
is "each sample has the instruction that missed, and its data" \
	"$(samples " ip=$miss precise=exact address=$data$")/$(samples)" 100/100

exits "raw records" 1 'no raw ones' pmcread dump --pmu $mode -e r20d1:upp --raw true

dump --pmu $mode -e cpu/mem-loads,ldlat=50/u -c 100002 --registers -g \
	taskset 1 work misses=2000100 hits=500000 callers=3 >/dev/null
is "slow loads, with address and latency" \
	"$(samples " ip=$miss .* address=$data latency=100 ")/$(samples)" 20/20
if [ -n "$LOAD_COMPANION" ]; then
	# perf wants that event in the load's group, and a module cannot make groups.
	is "and no source" "$(distinct data_src)" ""
	says "which is told" err "gives no load's source; --pmu direct"
else
	# PERF_MEM_OP_LOAD, and a hit in local RAM.
	is "and perf's word for their source" "$(hex "$(distinct data_src) & 0x7ffff")" 0x1042
fi
is "registers" "$(field rax | sed -n '1p;$p' | xargs) $(distinct rdi)" \
	"$(hex "2000100 - 100003") $(hex "2000100 - 20 * 100003") $data"
is "a stack for each" "$(samples " user_stack=$caller,$caller,$caller,")" 20
