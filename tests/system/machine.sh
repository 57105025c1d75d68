# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh disable=SC2034 # the tests use these
#
# What the tests know of the machine, $MACHINE: from the vendors' manuals and
# the model's definition, never from pmcmod.

# The model's own registers; see tests/lab/qemu/common/lab-tally.h.
LAB_FAULTS=0x4c414200 LAB_READS=0x4c414201 LAB_WRITES=0x4c414202
LAB_NMI_DELAY=0x4c414203 LAB_RECORDS=0x4c414204 LAB_RUN=0x4c414240
LAB_MISSES="0x4c414283 0x4c4142a3 0x4c4142c3 0x4c4142e3"
FAULT_GARBAGE=1 FAULT_DEAF=2 FAULT_NO_FILTER=4

registers()
{
	for i in $(seq 0 $(($3 - 1))); do printf '%#x ' $(($1 + i * $2)); done
}

WIDTH=48 SELECTS='' SHARED='' KVM_MODULE=kvm_amd
[ "${MACHINE%-*}" != vmx ] || KVM_MODULE=kvm_intel
case $MACHINE in
power*)
	PMU_SPRS="785 786 787 788 789 790 791 792 795 798" KVM_MODULE=kvm_hv
	[ "${MACHINE%-*}" != power10 ] || PMU_SPRS="754 $PMU_SPRS" ;;
amd-legacy)
	SELECTS=$(registers 0xc0010000 1 4) COUNTERS=$(registers 0xc0010004 1 4) ;;
amd*)
	SELECTS=$(registers 0xc0010200 2 6) COUNTERS=$(registers 0xc0010201 2 6)
	[ "$MACHINE" = amd ] || SHARED="0xc0000300 0xc0000301" ;;
intel-v2)
	SELECTS=$(registers 0x186 1 2) COUNTERS=$(registers 0xc1 1 2) WIDTH=40 ;;
*-adl)
	SELECTS=$(registers 0x186 1 6) COUNTERS=$(registers 0x4c1 1 6) ;;
intel-v5 | intel-narrow | intel-pebs[5-7] | vmx-v5 | *-arl | intel-arl-h | intel-cwf)
	SELECTS=$(registers 0x186 1 8) COUNTERS=$(registers 0x4c1 1 8) ;;
*)
	SELECTS=$(registers 0x186 1 4) COUNTERS=$(registers 0x4c1 1 4) ;;
esac

# In do_work(): the instructions that miss and hit, and the first one's length.
MISS_AT=6 HIT_AT=21 MISS_LENGTH=3 PEBS_FORMAT=0
case $MACHINE in
power*) MISS_AT=8 ;;
intel-bdw) PEBS_FORMAT=2 ;;
intel-v4 | vmx) PEBS_FORMAT=3 ;;
intel-v5 | vmx-v5 | *-adl) PEBS_FORMAT=4 ;;
*-arl | intel-arl-h) PEBS_FORMAT=5 ;;
intel-cwf) PEBS_FORMAT=15 ;;
intel-pebs*) PEBS_FORMAT=${MACHINE#intel-pebs} ;;
esac

# The event without which Sapphire Rapids does not know a load's source.
LOAD_COMPANION=''
[ "$MACHINE" != vmx-v5 ] || LOAD_COMPANION=r8203

# Where minivm puts its guests' code, and where a page fault enters the kernel. On
# POWER a leaf function's caller is known too, from the link register.
GUEST_CODE=0x5000 FAULT_ENTRY=asm_exc_page_fault ENTRY_LENGTH=64 LINK=''
case $MACHINE in
power*) FAULT_ENTRY=data_access_common_virt ENTRY_LENGTH=512 LINK='0x[0-9a-f]*,' ;;
esac

# Why minivm's guests exit to their VMM.
EXIT_REASON=io-instruction
case $MACHINE in
power*) EXIT_REASON=hypercall ;;
esac

# The mode in which --vm starts, while nobody else counts.
VM_MODE=direct
[ "${MACHINE%-*}" != vmx ] || VM_MODE=shared

# Nanoseconds for an instruction, on Bochs and where tests/system/matrix has --icount.
# A line that has another puts it on the kernel's command line.
case $MACHINE in
power*) : "${SLOWDOWN:=8}" ;;
vmx*) SLOWDOWN=10 ;;
*) : "${SLOWDOWN:=1}" ;;
esac

# On x86, RAW_HITS counts misses too.
# GUEST_PPM is how far a guest's instructions may be off, in parts per million.
case $MACHINE in
power*)
	RAW_MISSES=r300fe RAW_HITS=r4c042 GUEST_PPM=10000
	[ "${MACHINE%-*}" != power10 ] || RAW_HITS=r1340000001c040 ;;
amd*)
	RAW_MISSES=r4843 RAW_HITS=r964 GUEST_PPM=0 ;;
*)
	RAW_MISSES=r412e RAW_HITS=r4f2e GUEST_PPM=0
	[ "$MACHINE" != intel-narrow ] || GUEST_PPM=10000
	SHARED="0x309 0x30a 0x30b 0x38d 0x38e 0x38f"
	[ "$MACHINE" != intel-cwf ] ||
		SHARED="$SHARED $(registers 0x1902 4 8) $(registers 0x1903 4 8)" ;;
esac
