// SPDX-License-Identifier: GPL-2.0-only
/* What is the same for KVM-HV's guests on every generation. */
#include <linux/module.h>

#include <asm/kvm_ppc.h>

#include "module/core/kvm.h"
#include "guest-pmu.h"
#include "kvm.h"

static bool runs_whole_cores(void)
{
	return !cpu_has_feature(CPU_FTR_ARCH_300);
}

static struct pmc_probe *probes(void)
{
	return runs_whole_cores() ? pmc_vcore_probes : pmc_thread_probes;
}

static int attach(struct module *module)
{
	if (!module && runs_whole_cores())
		pmc_vcores_init();

	/* KVM-PR's guests would pass for their VMMs. */
	if (module && !strcmp(module->name, "kvm_pr"))
		return -EOPNOTSUPP;
	return pmc_probes_attach(probes(), module);
}

static void detach(struct module *module)
{
	pmc_probes_detach(probes(), module);
}

static void apply_config(const struct pmc_active_config *active)
{
	if (active)
		pmc_lend_to(active);
	if (runs_whole_cores())
		pmc_vcores_apply(active);
}

static void adopt(struct kvm_vcpu *vcpu)
{
	if (runs_whole_cores())
		pmc_vcores_adopt(vcpu);
}

static void end_run(void)
{
	if (runs_whole_cores())
		pmc_vcore_end_run();
	else
		pmc_thread_end_run();
}

/* KVM has stored the guest's registers by the time that the host runs again. */
static bool locate(const struct kvm_vcpu *vcpu, struct pmc_sample_data *sdata)
{
	sdata->ip = vcpu->arch.regs.nip;
	sdata->mode = vcpu->arch.shregs.msr & MSR_PR ? PMC_SAMPLE_GUEST_USER :
						       PMC_SAMPLE_GUEST_KERNEL;
	sdata->flags = 0;
	sdata->address_space = cpu_has_feature(CPU_FTR_HVMODE) && kvm_is_radix(vcpu->kvm) ?
			       vcpu->arch.pid : 0;
	return true;
}

/* The interrupt that ends a run is taken while the task is still marked. */
static bool was_interrupted(const struct kvm_vcpu *vcpu)
{
	return true;
}

/*
 * A vCPU that joined its core too late has not run, and has no vector. From POWER9 on, KVM
 * clears that of the hypercalls that it handles on the spot, such as a cede.
 */
static void exit_reason(const struct kvm_vcpu *vcpu, struct pmc_exit *exit)
{
	exit->reason = vcpu->arch.trap ?: runs_whole_cores() ? 0 : BOOK3S_INTERRUPT_SYSCALL;
	exit->kind = exit->reason ? PMC_EXIT_POWER : PMC_EXIT_UNKNOWN;
}

static u32 exits(const struct kvm_vcpu *vcpu)
{
	return vcpu->stat.sum_exits;
}

static void add_stats(const struct kvm_vcpu *vcpu, u64 *stats)
{
	stats[PMC_VM_STAT_EXITS_INTERRUPT] += READ_ONCE(vcpu->stat.ext_intr_exits);
	stats[PMC_VM_STAT_EXITS_TIMER] += READ_ONCE(vcpu->stat.dec_exits);
	stats[PMC_VM_STAT_EXITS] += READ_ONCE(vcpu->stat.sum_exits);
}

const struct pmc_kvm_ops pmc_arch_kvm = {
	.built_in = IS_BUILTIN(CONFIG_KVM_BOOK3S_64),
	.attach = attach,
	.detach = detach,
	.was_interrupted = was_interrupted,
	.locate = locate,
	.exit_reason = exit_reason,
	.exits = exits,
	.stats = BIT(PMC_VM_STAT_EXITS) | BIT(PMC_VM_STAT_EXITS_INTERRUPT) |
		 BIT(PMC_VM_STAT_EXITS_TIMER),
	.add_stats = add_stats,
	.apply = apply_config,
	.adopt = adopt,
	.end_run = end_run,
};
