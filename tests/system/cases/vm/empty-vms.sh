# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# More VMs that never run than the module lists, as any user of /dev/kvm can make.

echo 1 >/sys/kernel/rcu_expedited
minivm empty=4100 touch=made await=ended &
await test -e made
begin -e llc-misses web
minivm misses=77 run -- -name web
end
is "a VM that runs is counted, exactly" "$(row guest:llc-misses vm=web)$(cells quality vm=web)" 77
wait
echo 0 >/sys/kernel/rcu_expedited
