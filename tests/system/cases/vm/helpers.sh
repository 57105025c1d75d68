# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# vhost's and the PIT's threads belong in their VM's host figure. Both are the
# kernel's, but from Linux 6.4 on vhost's is one of the VMM's process.

modprobe vhost_net
switches() { awk '/ctxt_switches/ { print $2 }' "$@" | sum; }

# with_helper NAME STEP...: the VM's switches, less its own threads'.
with_helper()
{
	name=$1
	shift
	rm -f ready go "done"
	minivm "$@" touch=done await=never &
	vm=$!
	await test -e ready
	begin -e cs
	own=$(switches /proc/$vm/status)
	touch go
	await test -e "done"
	kill -STOP $vm
	helper=$(grep -lx "$name$vm" /proc/[0-9]*/task/*/comm)
	helper=$(switches "${helper%comm}status")
	own=$(($(switches /proc/$vm/status) - own))
	end
	kill -KILL $vm
	at_least "$name ran" "$helper" 100
	near "$name counts for the VM" $(($(row host:cs "pid=$vm") - own)) \
		"$helper" 400000
}

with_helper vhost- vcpus=1 touch=ready await=go vhost=500
with_helper kvm-pit/ vm touch=ready await=go pit vcpus=1 sleep=2000
