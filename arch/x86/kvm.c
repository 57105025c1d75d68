// SPDX-License-Identifier: GPL-2.0-only
/* VM entry and exit, as both VMX and SVM report them. */
#include <linux/kvm_host.h>

#include "module/cpu.h"
#include "module/kvm.h"
#include "module/probe.h"
#include "x86.h"

/* KVM's enum kvm_intr_type, which is private in Linux 6.1. */
#define FROM_GUEST_IRQ	1
#define FROM_GUEST_NMI	2

/* Interrupts are off. Newer kernels pass a further argument. */
static void on_entry(void *data, struct kvm_vcpu *vcpu)
{
	pmc_cpu_guest_enter(vcpu);
}

/* May come late, on another CPU, or not at all: see svm.c. */
static void on_exit(void *data, struct kvm_vcpu *vcpu, u32 isa)
{
	pmc_cpu_guest_exit();
}

/* Exit first, so that no entry goes without one. */
static struct pmc_probe probes[] = {
	{ "kvm_exit", on_exit },
	{ "kvm_entry", on_entry },
	{ }
};

static int attach(struct module *module)
{
	int ret = module ? 0 : pmc_svm_attach();

	if (ret)
		return ret;
	ret = pmc_probes_attach(probes, module);
	if (ret && !module)
		pmc_svm_detach();
	return ret;
}

static void detach(struct module *module)
{
	pmc_probes_detach(probes, module);
	if (!module)
		pmc_svm_detach();
}

static bool holds_pmu(const struct kvm_vcpu *vcpu)
{
	return READ_ONCE(vcpu->arch.pmu.event_count);
}

/* The other value is set too while an NMI comes upon a host interrupt's handler. */
static bool was_interrupted(const struct kvm_vcpu *vcpu)
{
	return READ_ONCE(vcpu->arch.handling_intr_from_guest) ==
	       (in_nmi() ? FROM_GUEST_NMI : FROM_GUEST_IRQ);
}

/* SVM has copied it by now. VMX fills this cache only on demand. */
static bool guest_ip(const struct kvm_vcpu *vcpu, u64 *ip)
{
	if (!boot_cpu_has(X86_FEATURE_SVM) || vcpu->arch.guest_state_protected)
		return false;
	*ip = vcpu->arch.regs[VCPU_REGS_RIP];
	return true;
}

static void *first_argument(struct pt_regs *regs)
{
	return (void *)regs_get_kernel_argument(regs, 0);
}

const struct pmc_kvm_ops pmc_arch_kvm = {
	.built_in = IS_BUILTIN(CONFIG_KVM),
	.first_argument = first_argument,
	.attach = attach,
	.detach = detach,
	.was_interrupted = was_interrupted,
	.guest_ip = guest_ip,
	.holds_pmu = holds_pmu,
};
