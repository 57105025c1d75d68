# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# Debian's own QEMU with a Linux guest, which runs perf in between.

cat >guest-init <<'END'
#!/bin/sh
export PATH=/usr/local/bin:/usr/bin:/bin
mkdir /proc /sys
mount -t proc proc /proc
mount -t sysfs sysfs /sys
stty -echo
echo booted
while read -r step command; do
	$command
	echo "finished $step"
done
END
chmod +x guest-init
cp guest-init /
{
	printf '%s\n' guest-init dev dev/console usr usr/bin usr/bin/perf usr/local \
		usr/local/bin usr/local/bin/work lib lib/powerpc64le-linux-gnu
	cd / && find bin lib64
	LD_TRACE_LOADED_OBJECTS=1 perf | awk '$2 == "=>" { print substr($3, 2) }'
	echo lib/powerpc64le-linux-gnu/ld64.so.2
} | (cd / && cpio -o -H newc) >initramfs 2>/dev/null

mkfifo keyboard
exec 3<>keyboard
qemu-system-ppc64 -name guest=debian -accel kvm -m 512 -nodefaults -display none \
	-machine pseries,x-vof=on,cap-cfpc=broken,cap-sbbc=broken,cap-ibs=broken,cap-ccf-assist=off,cap-htm=off \
	-serial stdio -kernel /boot/vmlinux -initrd initramfs \
	-append "console=hvc0 quiet cryptomgr.notests rdinit=/guest-init" \
	<keyboard >console 2>&1 &
await grep -q booted console

# in_guest STEP COMMAND...
in_guest()
{
	begin -e instructions:u,llc-misses,cycles
	echo "$@" >&3
	await grep -q "finished $1" console
	end
}

for step in before after; do
	in_guest $step work instructions=300000000 misses=1000000
	is "misses $step perf" "$(row guest:llc-misses vm=debian)" 1000000
	near "user instructions $step" "$(row guest:instructions:u vm=debian)" \
		300000000 10000
	is "exact $step" "$(row quality vm=debian)" ""
	[ $step = before ] || break

	in_guest perf perf stat -x, -e instructions:u,LLC-load-misses:u \
		work instructions=300000000 misses=500000
	says "partial meanwhile" csv 'guest:llc-misses partial \(the guest was using its own PMU\)'
	between "a lower bound" "$(row guest:llc-misses vm=debian)" 0 500000
	between "uncounted time is part of guest time" "$(row uncounted_ns vm=debian)" \
		1000000 "$(row guest:task-clock vm=debian)"
	near "the guest's perf: instructions" \
		"$(awk -F, '$3 == "instructions:u" { print $1 }' console)" 300000000 1000
	says "the guest's perf: misses" console '^500000,,LLC-load-misses'
done
