// SPDX-License-Identifier: GPL-2.0-only
/*
 * Guests that one task enters for others, as KVM-HV does for a whole virtual core. They
 * have counters of their own, so each run is charged by itself.
 */
#include "module/core/kvm.h"
#include "module/sample/sampling.h"
#include "guest.h"
#include "kvm-hooks.h"

/* What the current task does on the host is for @vcpu. */
void pmc_cpu_set_vcpu(struct kvm_vcpu *vcpu)
{
	struct pmc_cpu *c = this_cpu_ptr(pmc_cpus);

	if (c->plan)
		pmc_set_vcpu(c, vcpu);
}

/* @vcpu need not run on this CPU, or under current. */
static void name_guest(struct pmc_owner *owner, struct kvm_vcpu *vcpu, struct task_struct *task)
{
	*owner = (struct pmc_owner) { };
	pmc_name_owner(owner, task);
	owner->vm_id = pmc_vm_register(vcpu->kvm, task, true);
	owner->vcpu = vcpu->vcpu_id;
	owner->domain = PMC_GUEST;
	if (!owner->vm_id)
		owner->kind = PMC_OWNER_UNATTRIBUTED;
}

/* Until pmc_cpu_guest_exit(), the CPU's time is not the current task's. */
void pmc_cpu_enter_for(struct kvm_vcpu *vcpu, struct task_struct *task, bool asleep)
{
	struct pmc_cpu *c = this_cpu_ptr(pmc_cpus);
	struct pmc_owner owner;

	if (!c->plan)
		return;
	c->path = PMC_PATH_FULL;
	if (pmc_anyone_wants(PMC_SIDE_EXITS) && !asleep) {
		name_guest(&owner, vcpu, task);
		pmc_sideband_entry(&owner, pmc_arch_kvm.exits(vcpu));
	}
	pmc_enter_guest(c);
}

/*
 * Starting a CPU interrupts its guests, so a run that began before that also
 * ended before the session.
 */
void pmc_cpu_guest_ran(struct kvm_vcpu *vcpu, struct task_struct *task,
		       const struct pmc_guest_run *run)
{
	struct pmc_cpu *c = this_cpu_ptr(pmc_cpus);
	struct pmc_owner owner;
	struct pmc_delta delta = { .owner = &owner, .task = task, .values = run->values };
	const struct pmc_subscriber *subs = c->subs;

	if (!c->plan || run->since < c->counting_since)
		return;
	if (run->plan != c->plan) {
		pmc_set_subscribers(c->other_subs, run->plan);
		subs = c->other_subs;
	}
	name_guest(&owner, vcpu, task);
	delta.time = local_clock();
	if (task == current)
		pmc_charge_switch_record(run->plan, &delta);
	pmc_charge_subscribers(subs, &delta, PMC_GUEST);
	if (pmc_anyone_wants(PMC_SIDE_EXITS) && run->values[PMC_SW_EXITS])
		pmc_trace_exit(&owner, pmc_arch_kvm.exits(vcpu), vcpu);
	if (pmc_samples_here(run->plan->active))
		pmc_sample_guest_ran(&owner, run);
}

/* A guest's run has gone uncounted, which spoils the present interval. */
void pmc_cpu_missed_run(void)
{
	const struct pmc_cpu *c = this_cpu_ptr(pmc_cpus);
	const struct pmc_subscriber *sub;

	for (sub = c->subs; c->plan && sub->table; sub++)
		container_of(sub->table, struct pmc_session_cpu, accounts)->passing_flags |=
			PMC_MARKER_KVM_UNSEEN;
}
