# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# The kernel functions of a Linux guest with KASLR, beside perf kvm's for the same work.

mkdir root root/proc root/dev
cp /bin/busybox root/
cat >root/init <<'END'
#!/busybox sh
/busybox mount -t proc proc /proc
/busybox mount -t devtmpfs dev /dev
/busybox grep -i ' [tw] ' /proc/kallsyms | /busybox grep -v '\[' >/list
echo "text $(/busybox grep ' _text$' /list) sum $(/busybox md5sum </list)"
while read -r step pages; do
	/busybox dd if=/dev/urandom of=/dev/null bs=4096 count=$pages
	echo "finished $step"
done
END
chmod +x root/init
(cd root && find . | cpio -o -H newc) >initramfs 2>/dev/null

mkfifo keyboard
exec 3<>keyboard
qemu-system-x86_64 -name guest=debian -accel kvm -m 256 -nodefaults -display none \
	-serial stdio -kernel /boot/vmlinuz -initrd initramfs -append \
	"console=ttyS0 quiet cryptomgr.notests initcall_blacklist=ftrace_check_for_weak_functions" \
	<keyboard >console 2>&1 &

# The serial port is too slow for the guest's list. The host runs the same kernel without
# KASLR, so its own is moved by the slide, and the guest's checksum shows that to be right.
grep -i ' [tw] ' /proc/kallsyms | grep -v '\[' >System.map
booted() { grep -q ' sum .* -' console || { sleep 1; false; }; }
await booted
text=$(sed -n 's/.*text \([0-9a-f]*\) T.*/\1/p' console)
slide=$((0x${text#ffffffff} - 0x81000000))
awk -v by=$((slide >> 20)) 'BEGIN { for (i = 2048; i < 3072; i++) moved[sprintf("%x", i)] = sprintf("%x", i + by) }
	{ print "ffffffff" moved[substr($0, 9, 3)] substr($0, 12) }' System.map >kallsyms
says "the guest's kallsyms" console "sum $(md5sum <kallsyms | cut -c1-32)"

cat >drive <<'END'
echo "$1 $2" >keyboard
until grep -q "finished $1" console; do usleep 200000; done
END
# The first round also has what is left of the boot.
sh drive first 500
pmcread record -o data --vm -e instructions:Gk -c 20011 -m 2M sh drive ours 8000 2>err || fail "pmcread: $(cat err)"
# Throttled, perf would drop the samples of what the emulator runs fastest.
perf_rate 100000
perf kvm --guest --guestkallsyms kallsyms -o perf.data record -a -e instructions:Gk -c 20011 -m 512 sh drive theirs 8000 >perf.err 2>&1
perf kvm --guest --guestkallsyms kallsyms -i perf.data report -n --stdio --sort sym >rows 2>>perf.err
# For stretches of a run, perf marks the guest kernel's samples as user mode and gives only
# their addresses. Each goes to the function before it in the list, which is in order.
awk '$3 == "[u]" && $4 ~ /^0xffffffff/ { print substr($4, 3), $2 }' rows | sort >mismarked
echo "perf marked $(awk '{ n += $2 } END { print n + 0 }' mismarked) kernel samples as user mode"
{
	awk '$3 == "[g]" { print $4, $2 }' rows
	awk '{
		while ("x" start <= "x" $1) {
			name = following
			if ((getline line <"kallsyms") <= 0)
				exit 1
			split(line, field)
			start = field[1]
			following = field[3]
		}
		print name, $2
	}' mismarked
} | awk '{ n[$1] += $2 } END { for (name in n) print name, n[name] }' | sort -k2,2nr | head -5 >theirs
is "perf kvm names five functions" "$(grep -vc '^0x' theirs)" 5

report --guest-kallsyms debian=kallsyms --sort symbol
is "the first is the same" "$(of_rows '.[0].symbol')" "$(awk '{ print $1; exit }' theirs)"
# As shares of those five, since the guest's other work follows the clock. And by samples:
# on a busy host the throttle gives a few of them great weight, but the work is steady.
while read -r name expected; do
	echo "$name $expected $(of_rows "map(select(.symbol == \"$name\").samples) | add // 0")"
done <theirs >both
all_theirs=$(cut -d' ' -f2 both | added) all_ours=$(cut -d' ' -f3 both | added)
while read -r name expected found; do
	expected=$((10000 * expected / all_theirs))
	between "$name, where perf has $expected" $((10000 * found / all_ours)) $((expected - 200)) $((expected + 200))
done <both

by_kallsyms=$(of_rows '.[:10] | tojson')
report --guest-vmlinux "System.map@$text" --sort symbol
is "the same from the kernel as linked, and its address" "$(of_rows '.[:10] | tojson')" "$by_kallsyms"
report --guest-vmlinux System.map --sort symbol
says "whose slide the samples give too" err "with a slide of (0x)?$(printf %x $slide),"
if [ $slide = 0 ]; then
	skip "another boot's list: KASLR happened to choose no slide"
else
	report --guest-kallsyms System.map --sort dso,symbol
	is "another boot's list names nothing" \
		"$(share self '.dso != "[no address]" and (.symbol | test("^0x") | not)')" 0
	says "and says so" err 'does not fit the samples'
fi
