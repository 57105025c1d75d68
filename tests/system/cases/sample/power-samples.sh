# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# What is particular to samples on POWER: marked events, counters that share the
# samplers' interrupt, and guests' runs.

# A period belongs to a CPU, so exact numbers of samples need the work to stay on one.
record -e r201e4:upp -c 100003 taskset 1 work misses=3000100 callers=1 >where
read -r start _ data <where
is "a marked event has its instruction and its data" \
	"$(samples " ip=$(hex "$start + $MISS_AT") precise=exact address=$data source=")/$(samples)" 30/30
says "its counter cannot count it too" record.err 'r201e4:u: not counted: those that sample'
# The kernel's ticks come on top, as many as the emulator is slow.
between "but the others count" "$(field instructions ' counts ' | added)" 9000000 200000000

# 102 cycles for each of these, so the counter passes 2^31 twice.
dump --pmu direct -e instructions:u -c 10000019 --also-count cycles:u,llc-misses:u taskset 1 work misses=45000000
near "a counter whose top bit raises the interrupt" "$(field cycles:u ' counts ' | added)" \
	$((45000000 * 106)) 100
is "loses nothing" "$(field llc-misses:u ' counts ' | added)" 45000000
is "and adds no sample" "$(samples)" 13

# shellcheck disable=SC2086 # a list
state() { msr all $PMU_SPRS; }
before=$(state)
dump --pmu direct -a -g -e cycles,instructions -c 128 -m 4M -- work naps=100 hops=100 instructions=20000000
at_least "the shortest period is throttled" "$(field factor | sort -n | tail -1)" 16
is "registers are restored" "$(state)" "$before"

# User mode can read SIAR and SDAR. Here a bystander does, and then the target itself.
addresses() { for _ in $(seq 40); do msr 0 796 797; done | tr ' ' '\n' | grep -c '^.\{19\}'; }
for mode in auto direct; do
	taskset 1 pmcread dump --pmu $mode -o lines -e cycles:k -c 20011 -- \
		sh -c 'touch sampled; while [ ! -e read ]; do work faults=300 naps=5; done' 2>err &
	await test -e sampled
	is "$mode: no kernel address is left for another task" "$(addresses)" 0
	touch read
	wait
	rm sampled read
	dump --pmu $mode -e cycles:k -c 20011 -- sh -c 'for _ in 1 2 3 4 5 6; do msr 0 796 797; done' >seen
	is "$mode: nor for the target" "$(tr ' ' '\n' <seen | grep -c '^.\{19\}')" 0
	at_least "$mode: which was sampled in the kernel" "$(samples mode=kernel)" 6
done

begin --pmu direct -e llc-misses
msr 0 "795=$(($(msr 0 795) | 0x800))"
taskset 1 work misses=77
end
is "the hardware's own bit in MMCR0 is no theft" "$(row host:llc-misses kind=host)" 77

has_kvm || return 0
dump --vm -e cpu-clock -- minivm instructions=300000000 run
at_least "a timer samples a guest" "$(samples mode=guest)" 20
is "at its address" "$(samples_within "$GUEST_CODE" 4096 mode=guest-kernel)" "$(samples mode=guest)"

dump --vm -e llc-misses:G,instructions:G -c 1000 -m 4M --also-count task-clock -- sh -c '
	minivm instructions=300000000 misses=3000000 run -- -name three
	minivm instructions=100000000 misses=1000000 run -- -name one'
! grep -q uncounted_ns lines || touch stalled
weight() { field period "sample .* vm=$1 vcpu=0 event=$2 " | added; }
near "guests' runs weigh what they counted" "$(weight three llc-misses:G)" 3000000 1000
near "in a ratio of 3:1" "$(weight three instructions:G)" $((3 * $(weight one instructions:G))) 20000
is "each is marked, at the guest's address" \
	"$(samples_within "$GUEST_CODE" 4096 'mode=guest-kernel .*at_exit=true')" "$(samples)"
