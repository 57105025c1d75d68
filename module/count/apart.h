/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * For arch/, where guests have counters of their own. All of it needs interrupts off.
 * The runs of the slice's own vCPU are added up, and charged as it ends.
 */
#ifndef PMC_COUNT_APART_H
#define PMC_COUNT_APART_H

#include "guest.h"

/* apart.c. @task is the vCPU's own thread, which need not be the one that enters it. */
void pmc_trace_run(const struct kvm_vcpu *vcpu, struct task_struct *task);
void pmc_guest_ran(struct pmc_cpu *c, const struct kvm_vcpu *vcpu, struct task_struct *task,
		   const struct pmc_guest_run *run);
void pmc_missed_run(const struct pmc_cpu *c);

/* Does a session follow the slice's task on this CPU? */
static __always_inline bool pmc_slice_is_followed(const struct pmc_cpu *c)
{
	const struct pmc_subscriber *sub;

	for (sub = c->subs; c->plan && sub->table; sub++)
		if (pmc_kind_in(sub->table, &c->owner) != PMC_OWNER_OTHER)
			return true;
	return false;
}

/* The plan of @cpu's turn. A guest's counters need not pause when the host's do. */
static inline const struct pmc_plan *pmc_guest_plan(const struct pmc_active_config *active,
						    unsigned int cpu)
{
	const struct pmc_mux *mux = &active->mux;

	return mux->nr_turns > 1 ? &mux->plans[pmc_cpu_turn(cpu, active)] : mux->plans;
}

/* If so, it is followed and named, and nothing is to be told of its single runs. */
static __always_inline bool pmc_adds_up_runs(const struct pmc_cpu *c, const struct kvm_vcpu *vcpu)
{
	return c->runs.plan && c->vcpu == vcpu && c->vm_generation == READ_ONCE(pmc_vm_generation);
}

#endif /* PMC_COUNT_APART_H */
