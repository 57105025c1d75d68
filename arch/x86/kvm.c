// SPDX-License-Identifier: GPL-2.0-only
/* KVM's tracepoints, which both VMX and SVM pass. */
#include <linux/kvm_host.h>

#include "module/core/tracepoint.h"
#include "module/core/vcpu.h"
#include "module/count/kvm-hooks.h"
#include "compat.h"
#include "x86.h"

/* Interrupts are off. Newer kernels pass a further argument. */
static void on_entry(void *data, struct kvm_vcpu *vcpu)
{
	pmc_cpu_guest_enter(vcpu);
}

/* May come late, on another CPU, or not at all: see svm.c. Its arguments differ between kernels. */
static void on_exit(void *data)
{
	pmc_cpu_guest_exit(pmc_notifier_vcpu(current));
}

/* The guest's FPU is loaded for the length of KVM_RUN, however often it exits. */
static struct pmc_probe run_probes[] = {
	{ "kvm_fpu", pmc_cpu_kvm_run },
	{ }
};

/* Exit first, so that no entry goes without one. */
static struct pmc_probe entry_exit_probes[] = {
	{ "kvm_exit", on_exit },
	{ "kvm_entry", on_entry },
	{ }
};

static struct pmc_probe exit_probes[] = {
	{ "kvm_exit", on_exit },
	{ }
};

static struct pmc_probe *guest_probes(void)
{
	return pmc_vmx_needs_entry_hook() ? exit_probes : entry_exit_probes;
}

bool pmc_x86_kvm_is_hooked(void)
{
	return pmc_probes_complete(guest_probes());
}

static int hook(struct module *kvm, unsigned int hooks)
{
	bool entry_exit = hooks & PMC_KVM_HOOK_ENTRY_EXIT;

	return pmc_probes_set(run_probes, kvm, hooks & PMC_KVM_HOOK_RUN) ?:
	       pmc_svm_hook(entry_exit) ?: pmc_vmx_hook(entry_exit) ?:
	       pmc_probes_set(guest_probes(), kvm, entry_exit);
}

#ifdef PMC_HAVE_INTR_FROM_GUEST	/* from 5.17 */
/* KVM's enum kvm_intr_type, which is private in Linux 6.1. */
#define FROM_GUEST_IRQ	1
#define FROM_GUEST_NMI	2

/* The other value is set too while an NMI comes upon a host interrupt's handler. */
static bool was_interrupted(const struct kvm_vcpu *vcpu)
{
	return READ_ONCE(vcpu->arch.handling_intr_from_guest) ==
	       (in_nmi() ? FROM_GUEST_NMI : FROM_GUEST_IRQ);
}
#else
/* While a task has PF_VCPU, KVM lets only those interrupts in that the guest's run held up. */
static bool was_interrupted(const struct kvm_vcpu *vcpu)
{
	if (!in_nmi())
		return true;
	/* Not upon a host interrupt's handler. An NMI itself counts as one hard interrupt. */
	if (hardirq_count() > HARDIRQ_OFFSET || in_serving_softirq())
		return false;
	return boot_cpu_has(X86_FEATURE_SVM) ? pmc_svm_exited_for_nmi(vcpu) :
					       pmc_vmx_exited_for_nmi(vcpu);
}
#endif

static bool locate(const struct kvm_vcpu *vcpu, struct pmc_sample_data *sdata)
{
	if (pmc_state_is_protected(vcpu))
		return false;
	return boot_cpu_has(X86_FEATURE_SVM) ? pmc_svm_locate(vcpu, sdata) :
					       pmc_vmx_locate(vcpu, sdata);
}

/* An encrypted guest under VMX has no VMCS of the host's. */
static void exit_reason(const struct kvm_vcpu *vcpu, struct pmc_exit *exit)
{
	if (boot_cpu_has(X86_FEATURE_SVM))
		pmc_svm_exit_reason(vcpu, exit);
	else if (!pmc_state_is_protected(vcpu))
		pmc_vmx_exit_reason(exit);
	if (exit->subject == PMC_EXIT_ABOUT_MSR)
		exit->value = (u32)vcpu->arch.regs[VCPU_REGS_RCX];
}

static u32 exits(const struct kvm_vcpu *vcpu)
{
	return vcpu->stat.exits;
}

#ifdef PMC_HAVE_FAULT_STATS	/* from 5.19 */
#define LACKING_STATS	0

/* A fault that ends in emulation is the guest's first touch of a device's page. */
static u64 fault_exits(const struct kvm_vcpu_stat *stat)
{
	u64 emulated = READ_ONCE(stat->pf_emulate);

	return max(READ_ONCE(stat->pf_taken), emulated) - emulated;
}
#else
#define LACKING_STATS	BIT(PMC_VM_STAT_EXITS_FAULT)

static u64 fault_exits(const struct kvm_vcpu_stat *stat)
{
	return 0;
}
#endif

static void add_stats(const struct kvm_vcpu *vcpu, u64 *stats)
{
	const struct kvm_vcpu_stat *stat = &vcpu->stat;

	stats[PMC_VM_STAT_EXITS_IO] += READ_ONCE(stat->io_exits);
	stats[PMC_VM_STAT_EXITS_MMIO] += READ_ONCE(stat->mmio_exits);
	stats[PMC_VM_STAT_EXITS_HALT] += READ_ONCE(stat->halt_exits);
	stats[PMC_VM_STAT_EXITS_INTERRUPT] += READ_ONCE(stat->irq_exits);
	stats[PMC_VM_STAT_EXITS_WINDOW] += READ_ONCE(stat->irq_window_exits) +
					   READ_ONCE(stat->nmi_window_exits);
	stats[PMC_VM_STAT_EXITS_FAULT] += fault_exits(stat);
	stats[PMC_VM_STAT_EXITS_HYPERCALL] += READ_ONCE(stat->hypercalls);
	stats[PMC_VM_STAT_EXITS] += READ_ONCE(stat->exits);
}

const struct pmc_kvm_ops pmc_arch_kvm = {
	.built_in = IS_BUILTIN(CONFIG_KVM),
	.hook = hook,
	.was_interrupted = was_interrupted,
	.locate = locate,
	.exit_reason = exit_reason,
	.exits = exits,
	.stats = GENMASK(PMC_VM_STAT_EXITS_HYPERCALL, PMC_VM_STAT_EXITS) & ~LACKING_STATS,
	.add_stats = add_stats,
	.mediates = pmc_x86_kvm_mediates,
};
