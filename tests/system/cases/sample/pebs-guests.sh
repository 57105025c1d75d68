# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# PEBS beside running guests. The model ends the run if it ever writes in one.

records() { msr all "$LAB_RECORDS" | sum; }

before=$(records)
dump -a -e instructions:upp,r20d1:pp -c 20011 -m 4M -- sh -c '
	minivm vcpus=2 instructions=30000000 misses=100000 exits=300 exit-misses=200 migrate=20 run &
	minivm user-instructions=30000000 user-misses=100000 run; wait'
is "no sample is a guest's" "$(samples mode=guest)" 0
is "each record that the CPU wrote is a sample" "$(grep ' sample ' lines | cut -d' ' -f1,3 | uniq | wc -l)" \
	$(($(records) - before))
# Each CPU keeps what is left of its period.
between "it goes on between exits" "$(samples 'event=r20d1')" 4 5

begin_dump -a -e instructions:pp -c 200003 -m 4M
rmmod "$KVM_MODULE" kvm
modprobe "$KVM_MODULE"
minivm instructions=30000000 exits=100 run
end
at_least "and when KVM is loaded meanwhile" "$(samples ' vm_id=')" 1

dump --vm -e instructions:pp,instructions:G -c 100003 -- minivm instructions=20000000 run
at_least "guests get plain samples meanwhile" "$(samples 'event=instructions:G .* mode=guest')" 1
