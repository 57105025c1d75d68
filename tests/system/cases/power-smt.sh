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

# With one CPU for two vCPUs, more time than has passed means a sibling thread.
# The host's time is left out: the emulator can take seconds to set up a VM. When
# it is short of CPUs the threads wait for each other, so one run in five will do.
for _ in 1 2 3 4 5; do
	count -- taskset 1 minivm vcpus=2 instructions=200000000 misses=5 run
	lent=$(($(row interval_ns kind=vm) - $(total host:task-clock)))
	share=$((100 * $(row guest:task-clock kind=vm) / lent))
	[ $share -lt 110 ] || break
done
is "misses on one core" "$(row guest:llc-misses kind=vm)" 10
between "guest time, in percent of the time that the CPU was lent" "$share" 110 205

minivm vcpus=2 seed-pmu print-pmu touch=ready instructions=400000000 run print-pmu \
	>registers &
await test -e ready
for _ in 1 2; do count -- usleep 20000; done
wait $!
is "sessions leave both threads' registers alone" "$(sort -u registers | wc -l)" 1
