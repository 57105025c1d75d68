# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# More VMs that never run than the module lists, as any user of /dev/kvm can make.

echo 1 >/sys/kernel/rcu_expedited
minivm vcpus=32 run touch=ran await=over &
await test -e ran
minivm empty=4100 touch=made await=over &
await test -e made
begin -e llc-misses web
minivm misses=77 run -- -name web
end
is "a VM that runs is counted, exactly" "$(row guest:llc-misses vm=web)$(cells quality vm=web)" 77

# Their readings fill more than half of a ring, so they come in parts.
count -- sleep 1
is "each VM is read at both ends of a session" "$(cells halt_poll_ns kind=vm | grep -c .)" 4096
touch over
wait
echo 0 >/sys/kernel/rcu_expedited
