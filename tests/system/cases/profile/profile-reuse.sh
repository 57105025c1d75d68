# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# Kernel code that comes and goes, and leaves its addresses to other code.

# Each has ten million instructions. The emulator lays those of its last block to the caller.
has_both_programs()
{
	for name in first second; do
		between "$1: $name" "$(of_rows "map(select(.dso == \"[bpf]\" and (.symbol | test(\"^bpf_prog_.*_$name$\"))) |
			.events) | add // 0")" 5000000 11000000
	done
}

profile -e instructions:k churn bpf=first bpf=second
report
has_both_programs "BPF programs, in a recording"
pmcread top -e instructions:k -c 100003 -m 1M --format json -o rows --limit 1000 churn bpf=first bpf=second 2>err
has_both_programs "in top"

# The module stays until an interval that began after its samples has been written.
cat >reload <<'END'
for use in 1 2; do
	minivm exits=3000 run
	for step in 1 2; do
		ln -s "$(which work)" step$use$step
		./step$use$step
		until pmcread dump -i data --type exec 2>/dev/null | grep -q step$use$step; do sleep 1; done
	done
	rmmod kvm_amd
	modprobe vhost_net
	rmmod vhost_net
	[ $use = 2 ] || modprobe kvm_amd
done
END
profile -e instructions:k sh reload
modprobe kvm_amd
report
at_least "a module that was unloaded twice has samples" "$(of_rows 'map(select(.dso == "[kvm_amd]").samples) | add')" 10
between "which have names" "$(of_rows 'map(select(.dso == "[kvm_amd]")) |
	100 * (map(select(.symbol | test("\\+0x") | not).samples) | add // 0) / (map(.samples) | add) | floor')" 90 100
is "of its own" "$(of_rows 'map(select(.dso == "[kvm_amd]" and (.symbol | test("vhost")))) | length')" 0
