# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2034,SC2154 # shared with tests/lab/run
#
# Bochs 3.0 from Debian 13's source package, with the x86 PMU model. It emulates
# VMX, where QEMU does not.

bochs_sources=("$lab"/bochs/lab-* "$lab"/qemu/x86/lab-{count.c,flavours.c,ibs.c,pebs.c,pmu.h,regs.c}
	"$lab"/qemu/common/lab-{profile,tally}.h)

build_bochs()
{
	local patch

	apt_open deb:bookworm deb-src:trixie
	apt_get source --download-only bochs
	apt_get download bochsbios vgabios
	unpack root ./*.deb
	cp root/usr/share/bochs/BIOS-bochs-latest root/usr/share/vgabios/vgabios.bin .

	mkdir -p src/cpu/lab
	tar -xf bochs_*.orig.tar.xz -C src --strip-components=1
	for patch in "$lab"/bochs/patches/*.patch; do
		patch -d src -p1 <"$patch"
	done
	cp "${bochs_sources[@]}" src/cpu/lab/

	# It has no network card unless asked. The model counts in the chained
	# handlers, and knows no AVX-512. Fast string instructions would move the
	# clock of all CPUs for the work of one.
	(cd src && CFLAGS=-O2 CXXFLAGS=-O2 ./configure --with-nogui --disable-plugins \
		--enable-cpu-level=6 --enable-x86-64 --enable-vmx=2 --enable-avx \
		--enable-smp --enable-pci --enable-long-phy-address \
		--enable-handlers-chaining --enable-trace-linking \
		--disable-repeat-speedups --disable-large-ramfile --disable-cdrom \
		--disable-readline --disable-docbook --disable-show-ips --disable-stats)
	make -C src -j "$(nproc)" bochs

	mv src/bochs .
	rm -rf apt root src bochs_*
}

# Sets $bochs, a directory.
need_bochs()
{
	bochs=$(entry bochs <(declare -f build_bochs) "${bochs_sources[@]}" \
		"$lab"/bochs/patches/*)
	ensure "$bochs" "fetching and building Bochs (30 MB, about 2 minutes, once)" \
		build_bochs
}

# Where Debian's kernels are linked to run, and a free place for an option ROM.
kernel_address=$((16 << 20)) rom_address=$((0xd0000))

# Sets $megabytes from $mem.
choose_megabytes()
{
	megabytes=0
	[[ ${mem:=1G} =~ ^([1-9][0-9]{0,3})([MmGg]?)$ ]] && megabytes=${BASH_REMATCH[1]}
	[[ $mem != *[Gg] ]] || megabytes=$((megabytes * 1024))
	((megabytes >= 256 && megabytes <= 2048)) ||
		die "--mem: $machine takes 256M to 2G"
}

# Holds the runner's options to what Bochs can do.
choose_bochs()
{
	# Its CPUs take turns on one thread, so a second one slows the first.
	emulator=Bochs hardware=${hardware#bochs } cpus=${cpus:-1}
	[[ ${accel[*]} != *icount* ]] ||
		die "--icount is for QEMU; on $machine an instruction always takes 10 ns"
	((cpus >= 1 && cpus <= 8)) || die "--cpus: $machine takes 1 to 8"
	choose_megabytes
}

# bochs_options: as machine_options. Also sets $chatter to a sed script that
# drops what Bochs says in every run.
bochs_options()
{
	# A triple fault is the one kind of reset at which Bochs can end.
	cmdline+=" console=ttyS0,115200 reboot=t tsc=reliable no_timer_check msr.allow_writes=on"
	cmdline+=" initcall_blacklist=ftrace_check_for_weak_functions"
	# With page-table isolation, the boot walks all page tables a second time.
	cmdline+=" nopti"
	# Linux 6.12 warns that CPUID's counts of threads and cores disagree.
	cmdline+=" clearcpuid=ht"
	# Two CPUs that idle in MWAIT keep waking up.
	cmdline+=" idle=halt"
	# Bochs offers APICv, but refuses to enter a guest that has it.
	cmdline+=" kvm_intel.enable_apicv=0"
	ttys="ttyS1 ttyS2 ttyS3"
	chatter='/^[0-9]*i\[/d'
}

pvh_entry()
{
	readelf -nW "$kernel/vmlinux" | awk '/Xen.*0x00000012/ {
		sub(/.*data: /, ""); print "0x" $4 $3 $2 $1 }'
}

# make_rom INITRAMFS_ADDRESS
make_rom()
{
	local sum

	echo -n "$cmdline$append" >cmdline
	as --defsym ROM=$rom_address --defsym ENTRY="$(pvh_entry)" \
		--defsym MEMORY=$((megabytes << 20)) --defsym INITRAMFS="$1" \
		--defsym INITRAMFS_SIZE="$(stat -c %s initramfs)" \
		-o rom.o "$lab/lib/bochs-rom.S"
	objcopy -O binary -j .text rom.o rom
	sum=$(od -An -v -tu1 -w1 rom | awk '{ n += $1 } END { print n }')
	printf %b "\\x$(printf %x $((-sum & 255)))" >>rom
}

# Reading a disk and decompressing would take the emulated CPU a minute, so the
# kernel and the initramfs are in its memory from the start.
make_memory()
{
	local end

	objcopy -O binary "$kernel/vmlinux" memory
	truncate -s %2M memory
	make_rom $((kernel_address + $(stat -c %s memory)))
	cat initramfs >>memory
	end=$((kernel_address + $(stat -c %s memory)))
	((end < (megabytes - 1) << 20)) || die "the added files do not fit in --mem $mem"
}

# Its clock follows the instructions, "ips" of them to a second.
make_bochsrc()
{
	cat >bochsrc <<-END
	cpu: model=corei7_skylake_x, count=$cpus, quantum=32, ips=100000000, reset_on_triple_fault=0, ignore_bad_msrs=1
	clock: sync=none, time0=utc
	memory: guest=$megabytes, host=$megabytes
	romimage: file="$bochs/BIOS-bochs-latest", options=fastboot
	vgaromimage: file="$bochs/vgabios.bin"
	optromimage1: file=rom, address=$(printf %#x $rom_address)
	optramimage1: file=memory, address=$(printf %#x $kernel_address)
	com1: enabled=1, mode=file, dev=log
	com2: enabled=1, mode=file, dev=stdout
	com3: enabled=1, mode=file, dev=stderr
	com4: enabled=1, mode=file, dev=results
	display_library: nogui
	vga: update_freq=1
	speaker: enabled=0
	panic: action=fatal
	error: action=ignore
	info: action=ignore
	END
}

# Sets $command.
bochs_command()
{
	(
		cd "$tmp"
		make_memory
		make_bochsrc
	)
	command=(env -C "$tmp" "${options[@]}" "$bochs/bochs" -q -f bochsrc)
}
