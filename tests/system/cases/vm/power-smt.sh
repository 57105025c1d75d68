# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# vCPUs that share a core: one task enters the guest for all of them.

set_online 1 0
# QEMU cannot split a core.
echo 0 >/sys/module/kvm_hv/parameters/dynamic_mt_modes

count --per-vcpu -- sh -c '
	minivm vcpus=2 instructions=30000000 misses=30000 run -- -name a &
	minivm vcpus=4 instructions=10000000 misses=700 exits=20 run -- -name b
	wait'
is "each vCPU's misses" "$(row guest:llc-misses kind=vcpu)" \
	"30000 30000 700 700 700 700"
near "instructions" "$(total guest:instructions vm=a)" 60000000 10000
is "all is exact" "$(cells quality | grep -c .)" 0

# The lab's threads share a core's time by their instructions.
count --per-vcpu -e instructions,llc-misses -- taskset 1 minivm vcpus=2 instructions=200000000 misses=5 run
is "misses on one core" "$(total guest:llc-misses kind=vcpu)" 10
between "the vCPUs have no more time than the core" "$(total guest:task-clock kind=vcpu)" 1 \
	"$(row interval_ns vcpu=0)"

count --per-vcpu -e instructions -- taskset 1 minivm vcpus=2 sleepers=1 instructions=200000000 run
between "a vCPU that sleeps has none of its sibling's time" "$(row guest:task-clock vcpu=1)" 0 \
	$(($(row guest:task-clock vcpu=0) / 20))
at_least "which exits at each tick" "$(row guest:exits vcpu=0)" 100
between "while the sleeper does not" "$(row guest:exits vcpu=1)" 0 10

minivm vcpus=2 seed-pmu print-pmu touch=ready instructions=400000000 run print-pmu \
	>registers &
await test -e ready
for _ in 1 2; do count -- usleep 20000; done
wait $!
is "sessions leave both threads' registers alone" "$(sort -u registers | wc -l)" 1
