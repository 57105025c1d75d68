# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# Debian's own QEMU, with a Linux guest.

WORK=$((500000000 / SLOWDOWN)) vcpus=$(nproc)

mkdir root
cp /bin/busybox /usr/local/bin/work root/
cat >root/init <<END
#!/busybox sh
echo booted
for run in 1 2; do
	read -r _
	/work instructions=$WORK misses=1000000
	echo worked \$run
done
read -r _
END
chmod +x root/init
(cd root && find . | cpio -o -H newc) >initramfs 2>/dev/null

mkfifo keyboard
exec 3<>keyboard
qemu-system-x86_64 -name guest=debian,debug-threads=on -accel kvm -smp "$vcpus" -m 256 \
	-uuid 1b4e28ba-2fa1-11d2-883f-0016d3cca427 -nodefaults -display none \
	-serial stdio -kernel /boot/vmlinux -initrd initramfs -append \
	"console=ttyS0 quiet nopti cryptomgr.notests initcall_blacklist=ftrace_check_for_weak_functions" \
	<keyboard >console 2>&1 &
qemu=$!
await grep -q booted console

begin -e instructions:u,llc-misses,cycles
echo >&3
await grep -q 'worked 1' console
end

is "shown by its -name" "$(row vm kind=vm) $(row pid kind=vm) $(row vcpus kind=vm)" \
	"debian $qemu $vcpus"
is "its UUID" "$(row uuid kind=vm)" 1b4e28ba-2fa1-11d2-883f-0016d3cca427
is "misses" "$(row guest:llc-misses kind=vm)" 1000000
near "user instructions, with the shell's" "$(row guest:instructions:u kind=vm)" \
	$WORK $((1000 * SLOWDOWN))
at_least "QEMU's own work" "$(row host:cycles kind=vm)" 100000

perf stat -a -x, -o perf.out -e "instructions:uG,$RAW_MISSES:G" -- sh -c \
	"echo >&3; until grep -q 'worked 2' console; do usleep 50000; done"
# shellcheck disable=SC2046 # two numbers
set -- $(awk -F, 'NF > 3 { print $1 }' perf.out)
near "perf's instructions for the same again" "$1" "$(row guest:instructions:u kind=vm)" \
	$((20 * SLOWDOWN))
is "and its misses" "$2" 1000000
