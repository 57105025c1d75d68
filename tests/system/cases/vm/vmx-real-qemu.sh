# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# Debian's own QEMU under kvm_intel, with a Linux guest. Its work takes 0.5 s.

WORK_LENGTH=256

mkdir root
cp /bin/busybox /usr/local/bin/work root/
cat >root/init <<'END'
#!/busybox sh
echo booted
read -r _
echo "at $(/work instructions=50000000 callers=1)"
/work faults=3000
echo worked
read -r _
END
chmod +x root/init
(cd root && find . | cpio -o -H newc) >initramfs 2>/dev/null

mkfifo keyboard
exec 3<>keyboard
qemu-system-x86_64 -name debian -accel kvm -m 256 -nodefaults -display none \
	-serial stdio -kernel /boot/vmlinux -initrd initramfs -append \
	"console=ttyS0 quiet nopti cryptomgr.notests initcall_blacklist=ftrace_check_for_weak_functions" \
	<keyboard >console 2>&1 &
await grep -q booted console

# Out of step with the guest's tick, which could otherwise take every other sample.
begin_dump --vm -e cpu-clock -F 463
echo >&3
await grep -q worked console
end

start=$(awk '$1 == "at" { print $2 }' console)
between "a process in the guest" \
	"$(samples_within "$start" $WORK_LENGTH ' vm=debian vcpu=0 .* mode=guest-user ')" 227 268
at_least "its kernel, at page faults" "$(samples ' mode=guest-kernel ip=0xffff')" 20
is "modes agree with Linux's addresses" \
	"$(samples ' mode=guest-user ip=0xffff.{12}')" 0
is "no mode is a guess" "$(samples mode_guessed)" 0
