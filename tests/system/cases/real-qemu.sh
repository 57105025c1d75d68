# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# Debian's own QEMU, with a Linux guest.

mkdir root
cp /bin/busybox /usr/local/bin/work root/
cat >root/init <<'END'
#!/busybox sh
echo booted
read -r _
/work instructions=500000000 misses=1000000
echo worked
read -r _
END
chmod +x root/init
(cd root && find . | cpio -o -H newc) >initramfs 2>/dev/null

mkfifo keyboard
exec 3<>keyboard
qemu-system-x86_64 -name guest=debian,debug-threads=on -accel kvm -smp 2 -m 256 \
	-uuid 1b4e28ba-2fa1-11d2-883f-0016d3cca427 -nodefaults -display none \
	-serial stdio -kernel /boot/vmlinux -initrd initramfs -append \
	"console=ttyS0 quiet cryptomgr.notests initcall_blacklist=ftrace_check_for_weak_functions" \
	<keyboard >console 2>&1 &
qemu=$!
await grep -q booted console

begin -e instructions:u,llc-misses,cycles
echo >&3
await grep -q worked console
end

is "shown by its -name" "$(row vm kind=vm) $(row pid kind=vm) $(row vcpus kind=vm)" \
	"debian $qemu 2"
is "its UUID" "$(row uuid kind=vm)" 1b4e28ba-2fa1-11d2-883f-0016d3cca427
is "misses" "$(row guest:llc-misses kind=vm)" 1000000
near "user instructions, with the shell's" "$(row guest:instructions:u kind=vm)" \
	500000000 1000
at_least "QEMU's own work" "$(row host:cycles kind=vm)" 100000
