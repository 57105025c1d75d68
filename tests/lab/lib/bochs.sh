# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2034,SC2154 # shared with tests/lab/run
#
# Debian 12's Bochs, which emulates VMX where QEMU does not.

fetch_bochs()
{
	local name path

	apt_open deb:bookworm deb:bookworm-security
	apt_get install --download-only bochs bochs-term bochsbios vgabios
	unpack root apt/archives/*.deb

	mkdir lib plugins
	cp root/usr/bin/bochs-bin root/usr/share/bochs/{BIOS-bochs,VGABIOS-lgpl}-latest .
	cp -a "root/usr/lib/$triplet"/bochs/plugins/* plugins/
	# Its default display is a VNC server. Without these it can reach no network.
	rm plugins/libbx_{rfb_gui,eth_*}.so*
	# It links with GTK. The C library must be the one that suits the loader.
	rm "root/lib/$triplet"/lib{c,m,resolv}.so.*
	LD_LIBRARY_PATH=root/lib/$triplet:root/usr/lib/$triplet \
		ldd bochs-bin plugins/libbx_term_gui.so |
		while read -r name _ path _; do
			[[ $path != root/* ]] || cp "$path" "lib/$name"
		done
	rm -rf apt root
}

# Sets $bochs, a directory.
need_bochs()
{
	bochs=$(entry bochs <(declare -f fetch_bochs))
	ensure "$bochs" "fetching Bochs (80 MB, under a minute, once)" fetch_bochs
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
	ttys="ttyS1 ttyS2 ttyS3"
	chatter='/^[0-9]*i\[/d; /^\[bochs\]/d; /<bogus+/d'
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

	# Bochs reads the image into the start of its pool of 128 KB blocks, but
	# gives each block its address only at first use. So its debugger, in
	# which Debian's build starts, first reads from each in order.
	seq -f 'xp /1 %.0f' $kernel_address $((128 << 10)) $end >commands
	printf '%s\n' continue quit >>commands
}

# Its clock follows the instructions, "ips" of them to a second.
make_bochsrc()
{
	cat >bochsrc <<-END
	cpu: ${options[*]}, count=$cpus, ips=100000000, reset_on_triple_fault=0, ignore_bad_msrs=1
	clock: sync=none, time0=utc
	memory: guest=$megabytes, host=$megabytes
	romimage: file="$bochs/BIOS-bochs-latest", options=fastboot
	vgaromimage: file="$bochs/VGABIOS-lgpl-latest"
	optromimage1: file=rom, address=$(printf %#x $rom_address)
	optramimage1: file=memory, address=$(printf %#x $kernel_address)
	com1: enabled=1, mode=file, dev=log
	com2: enabled=1, mode=file, dev=stdout
	com3: enabled=1, mode=file, dev=stderr
	com4: enabled=1, mode=file, dev=results
	display_library: term
	vga: update_freq=1
	speaker: enabled=0
	sound: driver=dummy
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
	command=(env -C "$tmp" LD_LIBRARY_PATH="$bochs/lib" TERM=vt100
		LTDL_LIBRARY_PATH="$bochs/plugins"
		"$bochs/bochs-bin" -q -f bochsrc -rc commands)
}
