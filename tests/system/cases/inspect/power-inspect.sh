# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh disable=SC2016 # the guest expands those
#
# A POWER guest's kernel functions, and its processes if its kernel has BTF.

# shellcheck source=tests/system/linux-guest.sh
. linux-guest.sh

for kernel in $(guest_kernels); do
	start_guest web "$kernel"
	booted web
	./in-guest web 'echo btf=$(ls /sys/kernel/btf/vmlinux 2>/dev/null); cp /usr/local/bin/shares /bin/alpha; cp /bin/alpha /bin/beta'
	inspect web 'dd if=/dev/urandom of=/dev/null bs=4096 count=8000' -e instructions:G
	report --sort dso,symbol
	says "$kernel: its busiest function" rows '"dso":"\[guest kernel\]","symbol":"chacha_(permute|block_generic|p10le_8x)"'
	at_least "$kernel: nearly all have names" "$(part '.symbol | test("^0x") | not' '.dso == "[guest kernel]"')" 9900
	if [ -z "$(told web btf)" ]; then
		says "$kernel: why its processes have none" record.err 'inspecting web: its kernel has no BTF'
	else
		inspect web 'alpha turns=900000000 split & echo alpha=$!; wait; beta turns=300000000 split' -e instructions:G
		report --sort comm,pid
		between "$kernel: instructions of 3:1" "$(part '.comm == "alpha"' '.comm == "alpha" or .comm == "beta"')" 7300 7700
		is "$kernel: the guest's own pid" "$(of_rows '.[0].pid')" "$(told web alpha)"
	fi
	stop_guest web
done
