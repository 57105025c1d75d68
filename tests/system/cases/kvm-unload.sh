# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# KVM unloads just as a session ends. That is a race only on a kernel that optimizes
# our kprobes, which is one without the function tracer.

await rmmod "$KVM_MODULE"
for us in 0 5000 10000 20000 40000 80000; do
	collect pmcread stat -a -e cpu-clock -o counts
	await grep -q kvm_arch_destroy_vm /sys/kernel/debug/kprobes/list
	sleep 0.5
	signal INT
	usleep $us
	await rmmod kvm
	wait
	modprobe kvm
done

modprobe "$KVM_MODULE"
begin
minivm misses=31 run-serial destroy misses=32 run-serial
end
is "successive guests are still told apart" "$(row guest:llc-misses kind=vm)" "31 32"
