# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# A Linux guest under Debian's QEMU, whose own perf uses every counter that the host's
# watchdog leaves, reads what it would without pmcmod.

# shellcheck source=tests/system/tenants.sh
. tenants.sh

# The guest's perf counts its shell and itself too, which differ a little between runs.
HALF=20000000 SHELL_PPM=10000 JITTER_PPM=200

unload
left=$(minivm start-counters=all user-instructions=1000 run-serial print-counters |
	counters_that_read 1000 1)
at_least "counters that are left to a guest" "$left" 3
events=$(yes 'instructions:u branches:u' | head -n "$left" | xargs -n1 | head -n "$left" |
	xargs | tr ' ' ,)

mkdir -p root/proc root/sys
cat >root/init <<END
#!/bin/busybox sh
/bin/busybox --install -s /bin
export PATH=/bin:/usr/bin:/usr/local/bin
mount -t proc proc /proc
mount -t sysfs sysfs /sys
echo booted
while read -r run; do
	perf stat -a -x, -o counts -e $events -- \\
		sh -c "work instructions=$HALF; echo half \$run; read -r _; work instructions=$HALF"
	echo counts \$run \$(awk -F, 'NF > 3 { print \$1 }' counts) end
done
END
chmod +x root/init
{
	echo /bin/busybox /usr/bin/perf /usr/local/bin/work
	/lib64/ld-linux-x86-64.so.2 --list /usr/bin/perf | grep -o '/[^ ]*'
} | xargs -n1 | while read -r file; do
	mkdir -p "root${file%/*}"
	ln "$(realpath "$file")" "root$file"
done
(cd root && find . | cpio -o -H newc) >initramfs 2>/dev/null

mkfifo keyboard
exec 3<>keyboard
qemu-system-x86_64 -name tenant -accel kvm -cpu host -m 256 -nodefaults -display none \
	-serial stdio -kernel /boot/vmlinux -initrd initramfs -append \
	"console=ttyS0 quiet nopti nowatchdog cryptomgr.notests initcall_blacklist=ftrace_check_for_weak_functions" \
	<keyboard >console 2>&1 &
qemu=$!
has_booted()
{
	! grep -m1 '^KVM: ' console && kill -0 $qemu || exit
	grep -q booted console
}
await has_booted

# Its perf counts half of the work at once, and the rest when it is told to.
run=0
begin_tenant()
{
	run=$((run + 1))
	echo $run >&3
	await grep -q "^half $run" console
}

end_tenant()
{
	echo >&3
	await grep -q "^counts $run .*end" console
	readings=$(sed -n "s/^counts $run \(.*\) end.*/\1/p" console)
}

# reads WHAT EXPECTED PARTS_PER_MILLION: for each of its counters.
reads()
{
	if echo "$readings $2" | awk -v n="$left" -v ppm="$3" '{
		for (i = 1; i <= n; i++) {
			off = 1e6 * ($i - $(n + i))
			if (NF != 2 * n || off > ppm * $(n + i) || -off > ppm * $(n + i))
				exit 1
		}
	}'; then
		pass "$1 ($readings)"
	else
		fail "$1: got '$readings', expected '$2'"
	fi
}

begin_tenant
end_tenant
reads "without pmcmod, the guest's perf counts its work" \
	"$(echo "$events" | sed "s/instructions:u/$((2 * HALF))/g; s/branches:u/$HALF/g; s/,/ /g")" \
	$SHELL_PPM
alone=$readings
reload

for name in $COLLECTORS; do
	begin_tenant
	begin_collector "$name"
	end_tenant
	end_collector "$name"
	reads "$name, after the guest's perf: the same" "$alone" $JITTER_PPM
	[ "$name" != --vm ] || is_marked "and its row is marked" tenant

	begin_collector "$name"
	begin_tenant
	end_collector "$name"
	end_tenant
	reads "$name, before the guest's perf: the same" "$alone" $JITTER_PPM
	[ "$name" != --vm ] || is_marked "and its row is marked" tenant
done
