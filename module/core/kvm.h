/* SPDX-License-Identifier: GPL-2.0-only */
/* What the portable core asks of arch/ about KVM. */
#ifndef PMC_CORE_KVM_H
#define PMC_CORE_KVM_H

#include "sample-data.h"

struct kvm_vcpu;
struct module;
struct pmc_active_config;

/* Hooks that cost a guest something, and are there only while they are needed. */
#define PMC_KVM_HOOK_RUN	BIT(0)	/* at both ends of KVM_RUN */
#define PMC_KVM_HOOK_ENTRY_EXIT	BIT(1)	/* at each VM entry and exit */

/* What is not known stays 0. */
struct pmc_exit {
	enum pmc_exit_kind kind;
	u32 reason;
	enum pmc_exit_subject subject;
	u64 value;
};

/**
 * struct pmc_kvm_ops - how an architecture's KVM is hooked
 * @built_in: KVM is part of the kernel, not the module "kvm".
 * @hook: Have just these PMC_KVM_HOOK_* in KVM's module, which is NULL if it is built in.
 * @attach: In place of @hook, where no guest can be counted without all hooks: attach
 *	those that are in the given module. Called for the kernel itself (NULL) first,
 *	and for each module with tracepoints.
 * @detach: Undo @attach; for the kernel itself last.
 * @apply: Optional. Count guests by this configuration from now on, once all that is
 *	pending has been charged by the old one, which the CPUs still have. If
 *	it is NULL, leave nothing behind in any guest. May sleep.
 * @adopt: Optional. Called after @apply for each vCPU that exists, under
 *	spinlocks that keep it alive.
 * @end_run: Where guests are counted apart. At a boundary, end the run that the CPU
 *	is in_guest for, though KVM has yet to report it.
 * @was_interrupted: Did the present interrupt, or NMI, make this vCPU exit?
 *	The vCPU is current's.
 * @locate: Give the ip, mode, flags and address space of where it was then, if they
 *	can be had.
 * @exit_reason: Why it exited last. Only between that exit and its handling.
 * @exits: KVM's count of its exits.
 * @stats: A bit for each enum pmc_vm_stat that @add_stats has.
 * @add_stats: Add those of a vCPU, which may be running, to an array of all.
 * @mediates: Optional. Is KVM set to give guests the PMU's registers? May sleep.
 */
struct pmc_kvm_ops {
	bool built_in;
	int (*hook)(struct module *kvm, unsigned int hooks);
	int (*attach)(struct module *module);
	void (*detach)(struct module *module);
	void (*apply)(const struct pmc_active_config *active);
	void (*adopt)(struct kvm_vcpu *vcpu);
	void (*end_run)(void);
	bool (*was_interrupted)(const struct kvm_vcpu *vcpu);
	bool (*locate)(const struct kvm_vcpu *vcpu, struct pmc_sample_data *sdata);
	void (*exit_reason)(const struct kvm_vcpu *vcpu, struct pmc_exit *exit);
	u32 (*exits)(const struct kvm_vcpu *vcpu);
	u32 stats;
	void (*add_stats)(const struct kvm_vcpu *vcpu, u64 *stats);
	bool (*mediates)(void);
};

extern const struct pmc_kvm_ops pmc_arch_kvm;

/* Asks KVM. May sleep. */
static inline bool pmc_kvm_mediates(void)
{
	return pmc_arch_kvm.mediates && pmc_arch_kvm.mediates();
}

#endif /* PMC_CORE_KVM_H */
