// SPDX-License-Identifier: GPL-2.0-only
/* A guest in long mode: one large page, mapped one to one, open to user mode. */
#include <err.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "vm.h"

#define PML4 0x1000
#define PDPT 0x2000
#define PAGE_DIRECTORY 0x3000
#define GDT 0x4000

#define MAX_CPUID_LEAVES 256

#define PTE_USER_RW 0x7
#define PTE_LARGE 0x80
#define CR0_PAGED 0x80000033
#define CR4_PAE 0x20
#define CR4_AVX 0x40200 /* OSFXSR and OSXSAVE */
#define XCR0_AVX 0x7
#define EFER_LONG_MODE 0x500
#define RFLAGS_IOPL3 0x3002

/* In each vCPU's area: the lists for guest_counter and for guest_msrs. */
#define OWN_COUNTER_LIST 0x400
#define STEP_LIST 0x800

#define INTEL_SELECT 0x186
#define INTEL_COUNTER 0xc1
#define INTEL_FIXED_COUNTER 0x309
#define INTEL_FIXED_CONTROL 0x38d
#define INTEL_GLOBAL_CONTROL 0x38f
#define AMD_LEGACY_SELECT 0xc0010000
#define AMD_LEGACY_COUNTER 0xc0010004
#define AMD_CORE_SELECT 0xc0010200
#define AMD_CORE_COUNTER 0xc0010201
#define AMD_GLOBAL_CONTROL 0xc0000301

#define SELECT_USER_INSTRUCTIONS 0x4100c0
#define SELECT_KERNEL 0x20000
#define FIXED_USER 0x2

enum {
	KERNEL_CS = 0x08,
	KERNEL_SS = 0x10,
	USER_CS = 0x1b,
	USER_SS = 0x23
};

/* KVM refuses long mode to a vCPU whose CPUID lacks it. */
static union {
	struct kvm_cpuid2 table;
	char room[sizeof(struct kvm_cpuid2) + MAX_CPUID_LEAVES * sizeof(struct kvm_cpuid_entry2)];
} cpuid;

/* The assembly knows this layout. A list ends at register 0. */
struct msr_access {
	uint32_t msr;
	uint32_t write;
	uint64_t value;
};

/* The guest's counters of instructions. Intel's fixed one comes after the general ones. */
static struct pmu {
	unsigned int nr_general, nr_fixed;
	uint32_t select, counter, stride, global_control;
} pmu;

static struct kvm_cpuid_entry2 leaf(uint32_t function)
{
	for (uint32_t i = 0; i < cpuid.table.nent; i++)
		if (cpuid.table.entries[i].function == function)
			return cpuid.table.entries[i];
	return (struct kvm_cpuid_entry2){ 0 };
}

/* KVM gives a guest the registers of the CPU's vendor, whatever the host's PMU is. */
static struct pmu offered_pmu(void)
{
	const struct kvm_cpuid_entry2 vendor = leaf(0), perfmon = leaf(0xa);
	const bool has_core_counters = leaf(0x80000001).ecx & 1 << 23;
	const bool has_perfmon_v2 = leaf(0x80000022).eax & 1;

	if (!memcmp(&vendor.ebx, "Genu", 4))
		return (struct pmu){
			.nr_general = perfmon.eax >> 8 & 0xff,
			.nr_fixed = !!(perfmon.edx & 0x1f),
			.select = INTEL_SELECT,
			.counter = INTEL_COUNTER,
			.stride = 1,
			.global_control = INTEL_GLOBAL_CONTROL,
		};
	return (struct pmu){
		.nr_general = has_core_counters ? 6 : 4,
		.select = has_core_counters ? AMD_CORE_SELECT : AMD_LEGACY_SELECT,
		.counter = has_core_counters ? AMD_CORE_COUNTER : AMD_LEGACY_COUNTER,
		.stride = has_core_counters ? 2 : 1,
		.global_control = has_perfmon_v2 ? AMD_GLOBAL_CONTROL : 0,
	};
}

void vm_arch_init(struct vm *vm, int kvm)
{
	static const uint64_t gdt[] = { 0, 0x00af9b000000ffff, 0x00cf93000000ffff,
					0x00affb000000ffff, 0x00cff3000000ffff };

	*(uint64_t *)(vm->memory + PML4) = PDPT | PTE_USER_RW;
	*(uint64_t *)(vm->memory + PDPT) = PAGE_DIRECTORY | PTE_USER_RW;
	*(uint64_t *)(vm->memory + PAGE_DIRECTORY) = PTE_LARGE | PTE_USER_RW;
	memcpy(vm->memory + GDT, gdt, sizeof(gdt));

	cpuid.table.nent = MAX_CPUID_LEAVES;
	xioctl(kvm, KVM_GET_SUPPORTED_CPUID, &cpuid.table);
	pmu = offered_pmu();
}

/* Without an interrupt controller in the kernel, HLT exits to us. */
void vm_allow_halt(struct vm *vm)
{
	if (!vm->irqchip)
		xioctl(vm->fd, KVM_CREATE_IRQCHIP, 0);
	vm->irqchip = true;
}

/* Keeps the kernel thread kvm-pit/PID waking up, 200 times a second. */
static void start_pit(struct vm *vm)
{
	struct kvm_reinject_control no_reinject = { 0 };
	struct kvm_pit_config config = { 0 };
	struct kvm_pit_state2 state = {
		.channels[0] = { .count = 1193182 / 200, .mode = 2, .gate = 1 },
	};

	vm_allow_halt(vm);
	xioctl(vm->fd, KVM_CREATE_PIT2, &config);
	xioctl(vm->fd, KVM_REINJECT_CONTROL, &no_reinject);
	xioctl(vm->fd, KVM_SET_PIT2, &state);
}

static struct msr_access *list_at(const struct vcpu *vcpu, uint64_t offset)
{
	return (void *)(vcpu->vm->memory + vcpu->area + offset);
}

static uint32_t counter_register(unsigned int i)
{
	return i < pmu.nr_general ? pmu.counter + i * pmu.stride : INTEL_FIXED_COUNTER;
}

/* Makes @list start the first @n counters from 0, or stop them if @select is 0. */
static void list_writes(struct msr_access *list, unsigned int n, uint64_t select)
{
	uint64_t enabled = 0;

	for (unsigned int i = 0; i < n; i++) {
		*list++ = (struct msr_access){ counter_register(i), true, 0 };
		if (i < pmu.nr_general) {
			*list++ = (struct msr_access){ pmu.select + i * pmu.stride, true, select };
			enabled |= 1ULL << i;
		} else {
			*list++ = (struct msr_access){ INTEL_FIXED_CONTROL, true,
						       select ? FIXED_USER : 0 };
			enabled |= 1ULL << 32;
		}
	}
	*list++ = (struct msr_access){ pmu.global_control, true, select ? enabled : 0 };
	list->msr = 0;
}

/* KVM ties a guest's counters to the thread that started them, which is the main one. */
static void run_list(struct vcpu *vcpu)
{
	vcpu_load(vcpu, guest_msrs, &(struct guest_work){ 0 });
	while (vcpu_run(vcpu) != GUEST_DONE)
		;
}

static void start_counters(struct vm *vm, uint64_t n)
{
	const unsigned int offered = pmu.nr_general + pmu.nr_fixed;

	if (!n || n > offered)
		errx(2, "KVM offers a guest %u counters", offered);
	if (!vm->nr_vcpus)
		vm_add_vcpu(vm, 0);
	vm->nr_counters = (unsigned int)n;
	list_writes(list_at(vm->vcpus, STEP_LIST), vm->nr_counters, SELECT_USER_INSTRUCTIONS);
	run_list(vm->vcpus);
}

static struct msr_access *list_for_counters(const struct vm *vm)
{
	if (!vm->nr_counters)
		errx(2, "the guest has started no counters");
	return list_at(vm->vcpus, STEP_LIST);
}

static void print_counters(struct vm *vm)
{
	struct msr_access *list = list_for_counters(vm);
	const unsigned int n = vm->nr_counters;

	for (unsigned int i = 0; i < n; i++)
		list[i] = (struct msr_access){ .msr = counter_register(i) };
	list[n].msr = 0;
	run_list(vm->vcpus);
	for (unsigned int i = 0; i < n; i++)
		printf("%" PRIu64 "%c", list[i].value, i + 1 < n ? ' ' : '\n');
	fflush(stdout);
}

static void stop_counters(struct vm *vm)
{
	list_writes(list_for_counters(vm), vm->nr_counters, 0);
	run_list(vm->vcpus);
	vm->nr_counters = 0;
}

/* As for a VM with CPUs of its own. It has no vCPU yet. */
static void idle_in_guest(struct vm *vm)
{
	struct kvm_enable_cap cap = { .cap = KVM_CAP_X86_DISABLE_EXITS,
				      .args[0] = KVM_X86_DISABLE_EXITS_HLT };

	xioctl(vm->fd, KVM_ENABLE_CAP, &cap);
}

bool vm_arch_step(struct vm *vm, const char *step)
{
	uint64_t n;

	if (!strcmp(step, "pit"))
		start_pit(vm);
	else if (!strcmp(step, "idle-in-guest"))
		idle_in_guest(vm);
	else if (!strcmp(step, "start-counters=all"))
		start_counters(vm, pmu.nr_general + pmu.nr_fixed);
	else if (arg_number(step, "start-counters", &n))
		start_counters(vm, n);
	else if (!strcmp(step, "print-counters"))
		print_counters(vm);
	else if (!strcmp(step, "stop-counters"))
		stop_counters(vm);
	else
		return false;
	return true;
}

void vcpu_arch_init(struct vcpu *vcpu)
{
	struct kvm_xcrs xcrs = { .nr_xcrs = 1, .xcrs[0].value = XCR0_AVX };

	xioctl(vcpu->fd, KVM_SET_CPUID2, &cpuid.table);
	xioctl(vcpu->fd, KVM_SET_XCRS, &xcrs);
	if (pmu.nr_general)
		list_writes(list_at(vcpu, OWN_COUNTER_LIST), 1,
			    SELECT_USER_INSTRUCTIONS | SELECT_KERNEL);
}

static void enter_long_mode(struct vcpu *vcpu)
{
	struct kvm_segment flat = { .limit = ~0U, .present = 1, .s = 1, .g = 1 };
	struct kvm_sregs sregs;

	xioctl(vcpu->fd, KVM_GET_SREGS, &sregs);
	sregs.cs = sregs.ss = flat;
	sregs.cs.selector = KERNEL_CS;
	sregs.cs.type = 11;
	sregs.cs.l = 1;
	sregs.ss.selector = KERNEL_SS;
	sregs.ss.type = 3;
	sregs.gdt = (struct kvm_dtable){ .base = GDT, .limit = 0x27 };
	sregs.cr0 = CR0_PAGED;
	sregs.cr3 = PML4;
	sregs.cr4 = CR4_PAE | CR4_AVX;
	sregs.efer = EFER_LONG_MODE;
	xioctl(vcpu->fd, KVM_SET_SREGS, &sregs);
}

void vcpu_arch_load(struct vcpu *vcpu, uint64_t entry)
{
	const uint64_t iret_frame[] = { guest_address(guest_user), USER_CS, RFLAGS_IOPL3, 0,
					USER_SS };
	struct kvm_mp_state runnable = { KVM_MP_STATE_RUNNABLE };
	struct kvm_regs regs = {
		.rip = entry,
		.rdi = vcpu->area,
		.rsp = vcpu->area + sizeof(struct guest_work),
		.rflags = RFLAGS_IOPL3,
	};

	memcpy(vcpu->vm->memory + regs.rsp, iret_frame, sizeof(iret_frame));
	enter_long_mode(vcpu);
	xioctl(vcpu->fd, KVM_SET_MP_STATE, &runnable);
	xioctl(vcpu->fd, KVM_SET_REGS, &regs);
}

int vcpu_arch_exit(const struct vcpu *vcpu)
{
	return vcpu->run->exit_reason == KVM_EXIT_IO ? vcpu->run->io.port : -1;
}
