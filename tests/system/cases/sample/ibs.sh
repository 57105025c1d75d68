# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# AMD's IBS. In the model each instruction is an operation. The loops of misses and of
# hits have three, of which one is the load, so a third of the picks are loads.

perf_rate 100000
PERIOD=100000

record -e mem-loads -c $PERIOD taskset 1 work misses=10000000 hits=20000000 callers=1 >where
read -r start _ data <where
miss=$(hex "$start + $MISS_AT") hit=$(hex "$start + $HIT_AT")
is "through perf" "$(distinct pmu_mode)" shared
between "misses, with instruction, data and latency" \
	"$(samples " ip=$miss precise=exact address=$data .*latency=100")" 70 130
between "hits" "$(samples " ip=$hit precise=exact address=$data .*latency=40")" 160 240
is "and nothing else in user mode" "$(distinct ip ' sample .*mode=user')" \
	"$(printf '%s\n' "$miss" "$hit" | sort | xargs)"
report --memory --sort source
is "their sources" "$(of_rows 'map([.source, .mean_latency] | join(" ")) | sort | join(", ")')" \
	"DRAM 100, L3 40"

perf record -q -o perf.data -e ibs_op/cnt_ctl=1/ -c $PERIOD -a -C 0 -- taskset 1 work misses=10000000
between "perf finds as many misses" "$(perf script -i perf.data -F ip | grep -c "${miss#0x}")" 70 130

record -e cpu/mem-loads,ldlat=50/u -c $PERIOD -g \
	taskset 1 work misses=10000000 hits=20000000 callers=3 >where
read -r _ caller _ <where
is "a threshold" "$(distinct latency ' sample ')" 100
at_least "with stacks" "$(samples " user_stack=$caller,$caller,$caller,")" 70

record -e mem-loads taskset 1 work misses=200000000
at_least "the default frequency" "$(samples " ip=$miss ")" 20
is "is one period" "$(distinct period ' sample ' | wc -w)" 1

record -e cycles:upp -c 1000000 taskset 1 work instructions=100000000 naps=300
between "cycles, two for each instruction" "$(samples 'mode=user .*precise=exact')" 198 204
is "and none in the kernel" "$(samples mode=kernel)" 0

records=$(msr all "$LAB_RECORDS" | sum)
record -a -e mem-loads -c $PERIOD minivm misses=10000000 run
at_least "IBS picks a guest's operations" $(($(msr all "$LAB_RECORDS" | sum) - records)) 300
is "which are no samples" "$(samples_within "$GUEST_CODE" 4096)" 0

begin_dump -a -e mem-loads -c $PERIOD
for event in cycles:p ibs_op//; do
	# Linux 6.1 has IBS only for whole CPUs.
	set -- -e $event -c 1000000
	! uname -r | grep -q '^6\.1\.' || set -- "$@" -a
	perf record -q -o perf.data "$@" -- sh -c 'usleep 200000; exec work instructions=50000000'
	between "perf's $event beside ours" "$(perf script -i perf.data -F ip | wc -l)" 98 125
done
sleep 1
perf stat -a -o /dev/null -e r1e,r1e,r1e,r1e,r1e,r1e,r1e,r1e -- work misses=10000000
end
between "ours goes on afterwards, though no counter is left" "$(samples " ip=$miss ")" 70 130

exits "the direct mode" 1 'only perf drives IBS.*shared mode' pmcread dump --pmu direct -e cycles:p true
exits "two at once" 2 "'cycles:p' and 'mem-loads' both need IBS" pmcread dump -e cycles:p,mem-loads true
record -e cycles:P,mem-loads work instructions=30000000
is "a P gives way" "$(field precision 'kind=event .* samples=1' | xargs)" "0 2"
record --vm -e cycles:P minivm instructions=100000000 run
at_least "and with --vm, leaves the guests their samples" "$(samples mode=guest)" 50
record --vm -e cycles:p minivm instructions=100000000 run
says "a p does not, and says so" record.err 'for guests, use a plain event'
is "with no word of events that went unsampled" "$(grep -c unsampled record.err)" 0
exits "another event" 2 'cannot be precise.*cycles or mem-loads' pmcread dump -e instructions:p true
exits "the precise distribution" 2 "only Intel's" pmcread dump -e cycles:ppp true
tally -e mem-loads,instructions true
says "it is not counted" err 'mem-loads: not counted: it can only be sampled'
