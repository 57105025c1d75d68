# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# KVM loads each vCPU once more as it destroys a VM. A VMM that is preempted
# just then must not bring the VM back.

preempt=/sys/kernel/debug/sched/preempt
set_preemption() { [ ! -e $preempt ] || echo "$1" >$preempt; } # Linux 5.10 has only one
was=$(sed 's/.*(\(.*\)).*/\1/' $preempt 2>/dev/null)
set_preemption full
taskset 1 work priority=1 naps=100000000 &
napper=$!
# shellcheck disable=SC2046 # words
count -e llc-misses -- taskset 1 minivm \
	$(yes vcpus=100 misses=1 exit-misses=2 exits=1 run-serial destroy | head -n 20)
kill $napper
set_preemption "$was"

is "one row each" "$(row guest:llc-misses kind=vm)" "$(yes 100 | head -n 20 | xargs)"
is "with its own host work" "$(row host:llc-misses kind=vm)" "$(yes 200 | head -n 20 | xargs)"
