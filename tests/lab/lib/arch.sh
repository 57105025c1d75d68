# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2034 # the other files use these
#
# What differs between architectures. $arch is Debian's name for one.

choose_arch()
{
	arch=$1
	case $arch in
	amd64)
		triplet=x86_64-linux-gnu target=x86_64
		loader=ld-linux-x86-64.so.2 cross=() packages=()
		kernel_modules=(kvm_amd kvm_intel msr vhost_net)
		guest_qemu="qemu-system-x86"
		firmware=(seabios/bios-256k.bin qemu/{kvmvapic,linuxboot_dma,pvh}.bin)
		;;
	ppc64el)
		triplet=powerpc64le-linux-gnu target=ppc64
		loader=ld64.so.2 packages=(power)
		cross=(ARCH=powerpc "CROSS_COMPILE=$triplet-")
		kernel_modules=(kvm_hv vhost_net)
		guest_qemu="qemu-system-ppc"
		firmware=(qemu/{skiboot.lid,vof.bin})
		;;
	esac
}

# KVM does not load on PREEMPT_RT unless the TSC is constant, and the emulator's is,
# but QEMU will not say so. It can only be forced to promise every feature asked
# for, so the others that it lacks are taken off the CPU in $options first.
promise_constant_tsc()
{
	local lacking

	lacking=$(echo quit | "$qemu/qemu-system-$target" -machine q35,smm=off -accel tcg \
		-nodefaults -display none -cpu "${options[1]},enforce" -S -monitor stdio 2>&1 |
		sed -n 's/.*requested feature: .*\.\(.*\) \[bit.*/,-\1/p' | tr -d '\n') || true
	options[1]+="$lacking,+invtsc,x-force-features=on"
}

# machine_options: appends to $options and $cmdline, and sets $ttys to what
# the machine calls the ports for stdout, stderr and the results.
machine_options()
{
	local irqs=(4 3 5 7) ports=(log stdout stderr results) indexes=(0 1 2 3) i

	# OPAL takes the UART with the lowest address for its console.
	[[ ${options[*]} != *powernv* ]] || indexes=(3 1 2 0)
	for i in 0 1 2 3; do
		options+=(-chardev "file,id=port$i,path=$tmp/${ports[i]}")
		if [[ ${options[*]} = *pseries* ]]; then
			options+=(-device "spapr-vty,chardev=port$i,reg=$((0x30000000 + i * 0x1000))")
		else
			options+=(-device "isa-serial,chardev=port$i,index=${indexes[i]},irq=${irqs[i]}")
		fi
	done

	case ${options[*]} in
	*pseries*)
		options+=(-smp "cores=$cpus" -m "${mem:-2G}" -machine
			"cap-cfpc=broken,cap-sbbc=broken,cap-ibs=broken,cap-ccf-assist=off,cap-htm=off")
		cmdline+=" console=hvc0" ttys="hvc1 hvc2 hvc3"
		;;
	*powernv*)
		# Guests' hashed page tables come from a twentieth of memory.
		options+=(-smp "cores=$cpus" -m "${mem:-8G}"
			-device "ipmi-bmc-sim,id=bmc0"
			-device "isa-ipmi-bt,bmc=bmc0,irq=10")
		cmdline+=" console=hvc0" ttys="0x2f8 0x3e8 0x3f8"
		# From POWER9 on the ports are in memory, where Linux's driver would take them.
		[[ ${options[*]} = *powernv8* ]] ||
			cmdline+=" initcall_blacklist=serial8250_init" ttys=${ttys//0x/0x60300d0010}
		;;
	*)
		options+=(-machine "q35,smm=off,sata=off,smbus=off" -smp "$cpus"
			-m "${mem:-1G}" -global x86_64-cpu.check=off)
		cmdline+=" console=ttyS0 tsc=reliable no_timer_check msr.allow_writes=on"
		cmdline+=" initcall_blacklist=ftrace_check_for_weak_functions"
		# Ice Lake is not open to Meltdown, but QEMU lacks the register that says so.
		[[ ${options[*]} != *Icelake* ]] || cmdline+=" pti=off"
		# shellcheck disable=SC2154 # the runner sets both
		[[ $series != *rt || $kvm = - ]] || promise_constant_tsc
		ttys="ttyS1 ttyS2 ttyS3"
		;;
	esac
}
