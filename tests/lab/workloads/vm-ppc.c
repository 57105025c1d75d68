// SPDX-License-Identifier: GPL-2.0-only
/* A little-endian PAPR guest in real mode, which has no user mode. */
#include <err.h>
#include <stdio.h>
#include <string.h>

#include "vm.h"

#define MSR_64_BIT_LITTLE_ENDIAN 0x8000000000001001ULL
#define MSR_FLOATING_POINT 0x2802000 /* FP, VEC and VSX */
#define LPCR_LITTLE_ENDIAN_INTERRUPTS 0x2000000
#define EXTERNAL_VECTOR 0x500
#define DECREMENTER_VECTOR 0x900
#define DOORBELL_VECTOR 0xa00

/* In each vCPU's area. */
#define VPA 0x800
#define VPA_SIZE 0x280
#define VPA_PMU_IN_USE 0xbb

/* MMCR0 stays frozen, so that a guest with a VPA is free to have its PMU borrowed. */
static const struct {
	uint64_t id, seed;
} pmu_registers[] = {
	{ KVM_REG_PPC_MMCR0, 0x80000000 },
	{ KVM_REG_PPC_MMCR1, 0 },
	{ KVM_REG_PPC_MMCR2, 0x4000000000000000 },
	{ KVM_REG_PPC_MMCRA, 0x100 },
	{ KVM_REG_PPC_SIAR, 0x1230 },
	{ KVM_REG_PPC_SDAR, 0x4560 },
	{ KVM_REG_PPC_SIER, 0x10 },
	{ KVM_REG_PPC_PMC1, 11 },
	{ KVM_REG_PPC_PMC2, 22 },
	{ KVM_REG_PPC_PMC3, 33 },
	{ KVM_REG_PPC_PMC4, 44 },
	{ KVM_REG_PPC_PMC5, 55 },
	{ KVM_REG_PPC_PMC6, 66 },
};

#define NR_PMU_REGISTERS (sizeof(pmu_registers) / sizeof(*pmu_registers))

static uint64_t get_reg(const struct vcpu *vcpu, uint64_t id)
{
	uint64_t value = 0;
	struct kvm_one_reg reg = { id, (uintptr_t)&value };

	xioctl(vcpu->fd, KVM_GET_ONE_REG, &reg);
	return value;
}

static void set_reg(const struct vcpu *vcpu, uint64_t id, uint64_t value)
{
	struct kvm_one_reg reg = { id, (uintptr_t)&value };

	xioctl(vcpu->fd, KVM_SET_ONE_REG, &reg);
}

/* The decrementer's handler pushes it back and returns. It does for a sibling's wake-ups too. */
void vm_arch_init(struct vm *vm, int kvm)
{
	static const size_t vectors[] = { EXTERNAL_VECTOR, DECREMENTER_VECTOR, DOORBELL_VECTOR };

	for (size_t i = 0; i < sizeof(vectors) / sizeof(*vectors); i++)
		memcpy(vm->memory + vectors[i], guest_decrementer,
		       (uintptr_t)guest_end - (uintptr_t)guest_decrementer);
}

void vm_allow_halt(struct vm *vm)
{
}

static void print_pmu(const struct vcpu *vcpu)
{
	for (size_t i = 0; i < NR_PMU_REGISTERS; i++)
		printf("%#lx ", get_reg(vcpu, pmu_registers[i].id));
	printf("%#x\n", vcpu->vm->memory[vcpu->area + VPA + VPA_PMU_IN_USE]);
	fflush(stdout);
}

static void seed_pmu(const struct vcpu *vcpu)
{
	for (size_t i = 0; i < NR_PMU_REGISTERS; i++)
		set_reg(vcpu, pmu_registers[i].id, pmu_registers[i].seed);
}

/* Its length is at offset 4, big-endian. KVM takes it up at the next run. */
static void register_vpa(const struct vcpu *vcpu)
{
	char *vpa = vcpu->vm->memory + vcpu->area + VPA;

	vpa[4] = VPA_SIZE >> 8;
	vpa[5] = (char)(VPA_SIZE & 0xff);
	set_reg(vcpu, KVM_REG_PPC_VPA_ADDR, vcpu->area + VPA);
}

bool vm_arch_step(struct vm *vm, const char *step)
{
	void (*action)(const struct vcpu *vcpu);

	if (!strcmp(step, "print-pmu"))
		action = print_pmu;
	else if (!strcmp(step, "seed-pmu"))
		action = seed_pmu;
	else if (!strcmp(step, "vpa"))
		action = register_vpa;
	else
		return false;

	for (unsigned int i = 0; i < vm->nr_vcpus; i++)
		action(&vm->vcpus[i]);
	return true;
}

/* The register is the core's, and only a change of that bit reaches its vCPUs. */
void vcpu_arch_init(struct vcpu *vcpu)
{
	struct kvm_enable_cap papr = { .cap = KVM_CAP_PPC_PAPR };
	uint64_t lpcr;

	xioctl(vcpu->fd, KVM_ENABLE_CAP, &papr);
	lpcr = get_reg(vcpu, KVM_REG_PPC_LPCR_64);
	set_reg(vcpu, KVM_REG_PPC_LPCR_64, lpcr & ~LPCR_LITTLE_ENDIAN_INTERRUPTS);
	set_reg(vcpu, KVM_REG_PPC_LPCR_64, lpcr | LPCR_LITTLE_ENDIAN_INTERRUPTS);
}

void vcpu_arch_load(struct vcpu *vcpu, uint64_t entry)
{
	const struct guest_work *work = (void *)(vcpu->vm->memory + vcpu->area);
	struct kvm_regs regs = {
		.pc = entry,
		.msr = MSR_64_BIT_LITTLE_ENDIAN | MSR_FLOATING_POINT,
		.gpr[14] = vcpu->area,
	};

	if (work->enter_user)
		errx(2, "this guest has no user mode on POWER");
	if (work->kernel_exits)
		errx(2, "this guest exits only to its VMM on POWER");
	xioctl(vcpu->fd, KVM_SET_REGS, &regs);
}

int vcpu_arch_exit(const struct vcpu *vcpu)
{
	if (vcpu->run->exit_reason != KVM_EXIT_PAPR_HCALL)
		return -1;
	return (int)vcpu->run->papr_hcall.nr & 0xff;
}
