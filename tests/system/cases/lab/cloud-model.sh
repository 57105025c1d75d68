# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# An Intel guest to which KVM gives no PMU, as Linux sees it. No pmcmod here.

says "the CPU is Intel's" /proc/cpuinfo GenuineIntel
says "under a hypervisor" /proc/cpuinfo ' hypervisor '
is "with no KVM and no driver for perf" "$(has_kvm || perf_has_driver || echo neither)" neither
for register in $(registers 0xc0010000 1 8); do
	is "$register drops a write" "$(msr 0 "$register=0x4300c0" "$register")" 0
done
is "other counters fault" "$(msr 0 0xc0010200 0x38f)" "- -"
