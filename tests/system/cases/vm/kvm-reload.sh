# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# KVM may load after pmcmod, and unload under it.

unload() { await rmmod "$KVM_MODULE" && await rmmod kvm; }

unload
exits "no KVM" 0 'KVM is not loaded; load it' pmcread --vm -- true
begin
for round in 1 2; do
	modprobe "$KVM_MODULE"
	minivm "misses=${round}1" run-serial destroy "misses=${round}2" run-serial \
		-- -name "round$round"
	unload
	is "KVM unloads during a session" $? 0
done
end
modprobe "$KVM_MODULE"
is "guests of each load" "$(row guest:llc-misses kind=vm)" "11 12 21 22"
