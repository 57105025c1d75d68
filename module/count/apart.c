// SPDX-License-Identifier: GPL-2.0-only
/*
 * Guests that have counters of their own, as under KVM-HV. One task may enter them for
 * others, so each is named by its vCPU and that vCPU's own thread.
 */
#include "module/core/kvm.h"
#include "module/sample/sampling.h"
#include "apart.h"

/* @vcpu need not run on this CPU, or under current. */
static void name_guest(struct pmc_owner *owner, const struct kvm_vcpu *vcpu,
		       struct task_struct *task)
{
	*owner = (struct pmc_owner) { };
	pmc_name_owner(owner, task);
	owner->vm_id = pmc_vm_register(vcpu->kvm, task, true);
	owner->vcpu = vcpu->vcpu_id;
	owner->domain = PMC_GUEST;
	if (!owner->vm_id)
		owner->kind = PMC_OWNER_UNATTRIBUTED;
}

/* As it begins. */
void pmc_trace_run(const struct kvm_vcpu *vcpu, struct task_struct *task)
{
	struct pmc_owner owner;

	name_guest(&owner, vcpu, task);
	pmc_sideband_entry(&owner, pmc_arch_kvm.exits(vcpu));
}

static void report(const struct pmc_owner *owner, const struct kvm_vcpu *vcpu,
		   const struct pmc_guest_run *run)
{
	struct pmc_sample_data end;

	if (pmc_anyone_wants(PMC_SIDE_EXITS) && run->exits)
		pmc_trace_exit(owner, pmc_arch_kvm.exits(vcpu), vcpu);
	if (pmc_samples_here(run->plan->active) && run->time_slot == PMC_COUNTED_TIME_SLOT) {
		end.vcpu = vcpu;
		pmc_arch_kvm.locate(vcpu, &end);
		pmc_sample_guest_ran(owner, run, &end);
	}
}

static bool starts_sum(const struct pmc_cpu *c, const struct kvm_vcpu *vcpu,
		       const struct task_struct *task, const struct pmc_guest_run *run)
{
	return run->plan == c->plan && c->ops && vcpu == c->vcpu && task == c->delta.task &&
	       run->time_slot == PMC_COUNTED_TIME_SLOT && !c->samples &&
	       !pmc_anyone_wants(PMC_SIDE_EXITS);
}

/* For a run that has not been added to @c->runs. It may have begun under another plan. */
void pmc_guest_ran(struct pmc_cpu *c, const struct kvm_vcpu *vcpu, struct task_struct *task,
		   const struct pmc_guest_run *run)
{
	const struct pmc_subscriber *subs = c->subs;
	struct pmc_owner owner;

	if (!c->plan)
		return;
	if (starts_sum(c, vcpu, task, run)) {
		if (c->runs.plan)
			pmc_charge_runs(c);
		c->runs = *run;
		c->path = PMC_PATH_FULL;
		return;
	}
	if (run->plan != c->plan) {
		pmc_set_subscribers(c->other_subs, run->plan);
		subs = c->other_subs;
	}
	name_guest(&owner, vcpu, task);
	pmc_charge_run(subs,
		       (struct pmc_delta) { .owner = &owner, .task = task, .time = local_clock() },
		       run, task == current);
	report(&owner, vcpu, run);
}

/* A guest's run has gone uncounted, which spoils the present interval. */
void pmc_missed_run(const struct pmc_cpu *c)
{
	const struct pmc_subscriber *sub;

	for (sub = c->subs; c->plan && sub->table; sub++)
		container_of(sub->table, struct pmc_session_cpu, accounts)->passing_flags |=
			PMC_MARKER_KVM_UNSEEN;
}
