# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# Each allocation fails in turn. The lab's runner then looks for leaks.

faults=/sys/kernel/debug
areas() { grep -c '\[pmcmod\]' /proc/vmallocinfo; }

for kind in failslab fail_page_alloc fail_usercopy; do echo 0 >$faults/$kind/verbose; done
echo Y >$faults/failslab/cache-filter
echo N >$faults/failslab/ignore-gfp-wait
echo N >$faults/fail_page_alloc/ignore-gfp-wait
echo N >$faults/fail_page_alloc/ignore-gfp-highmem
echo 0 >$faults/fail_page_alloc/min-order
echo 1 >/sys/kernel/rcu_expedited

if has_kvm; then
	minivm vcpus=1 touch=ready await=never &
	await test -e ready
fi

# The allocators show a stack for each failure, which the runner would take for a warning.
dmesg -c >/dev/null
dmesg -n 4
taskset 1 abi-test faults || fail "abi-test ended with status $?"
dmesg -n 5
echo 0 >/sys/kernel/rcu_expedited
is "the kernel has no other complaint" "$(dmesg | grep -E -A30 'WARNING:|BUG:')" ""

is "nothing is left in vmalloc's space" "$(areas)" 0
begin -e llc-misses
at_least "where a session shows" "$(areas)" 3
work misses=55
end
is "and counts" "$(row host:llc-misses kind=host)" 55
