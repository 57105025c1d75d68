// SPDX-License-Identifier: GPL-2.0-only
/* A guest in long mode: one large page, mapped one to one, open to user mode. */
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
#define RFLAGS_IF 0x200

enum {
	KERNEL_CS = 0x08,
	KERNEL_SS = 0x10,
	USER_CS = 0x1b,
	USER_SS = 0x23
};

/* KVM refuses long mode to a vCPU whose CPUID lacks it. */
static union {
	struct kvm_cpuid2 table;
	char room[sizeof(struct kvm_cpuid2) +
		  MAX_CPUID_LEAVES * sizeof(struct kvm_cpuid_entry2)];
} cpuid;

void vm_arch_init(struct vm *vm, int kvm)
{
	static const uint64_t gdt[] = { 0, 0x00af9b000000ffff,
					0x00cf93000000ffff, 0x00affb000000ffff,
					0x00cff3000000ffff };

	*(uint64_t *)(vm->memory + PML4) = PDPT | PTE_USER_RW;
	*(uint64_t *)(vm->memory + PDPT) = PAGE_DIRECTORY | PTE_USER_RW;
	*(uint64_t *)(vm->memory + PAGE_DIRECTORY) = PTE_LARGE | PTE_USER_RW;
	memcpy(vm->memory + GDT, gdt, sizeof(gdt));

	cpuid.table.nent = MAX_CPUID_LEAVES;
	xioctl(kvm, KVM_GET_SUPPORTED_CPUID, &cpuid.table);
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

bool vm_arch_step(struct vm *vm, const char *step)
{
	if (strcmp(step, "pit") != 0)
		return false;
	start_pit(vm);
	return true;
}

void vcpu_arch_init(struct vcpu *vcpu)
{
	struct kvm_xcrs xcrs = { .nr_xcrs = 1, .xcrs[0].value = XCR0_AVX };

	xioctl(vcpu->fd, KVM_SET_CPUID2, &cpuid.table);
	xioctl(vcpu->fd, KVM_SET_XCRS, &xcrs);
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

/*
 * Unlike hardware, Bochs leaves a guest for the host's interrupts only while
 * the guest's own are enabled. The guest has no handlers, so they stay disabled
 * where there is a controller that could deliver one.
 */
static uint64_t guest_rflags(const struct vm *vm)
{
	return RFLAGS_IOPL3 | (vm->irqchip ? 0 : RFLAGS_IF);
}

void vcpu_arch_load(struct vcpu *vcpu, uint64_t entry)
{
	const uint64_t iret_frame[] = { guest_address(guest_user), USER_CS,
					guest_rflags(vcpu->vm), 0, USER_SS };
	struct kvm_mp_state runnable = { KVM_MP_STATE_RUNNABLE };
	struct kvm_regs regs = {
		.rip = entry,
		.rdi = vcpu->area,
		.rsp = vcpu->area + sizeof(struct guest_work),
		.rflags = guest_rflags(vcpu->vm),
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
