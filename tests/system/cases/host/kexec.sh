# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# A reboot stops the counters, or a kernel started by kexec would find them on.
# This test runs twice: the second kernel gets a copy of the root file system.
# shellcheck disable=SC2086 # a list of registers

if [ -e /second-kernel ]; then
	enabled=0
	for select in $(msr all $SELECTS); do
		enabled=$((enabled + (select >> 22 & 1)))
	done
	is "counters that the next kernel finds running" $enabled 0
	is "it does not blame the firmware" "$(dmesg | grep -c 'hw-PMU')" 0
	return
fi

touch /second-kernel
(cd / && find bin dev/console etc init lab/script lab/settings lab lib lib64 usr/local \
	work second-kernel -xdev ! -type p
	printf '%s\n' dev out proc sys tmp usr) | sort -u | grep -v 'lib\(py\|perl\)' |
	(cd / && cpio -o -H newc) >initramfs 2>/dev/null
begin
grep -q 'direct mode' err || exit
kexec /boot/vmlinuz initramfs "$(cat /proc/cmdline) nmi_watchdog=0"
