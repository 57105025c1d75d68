// SPDX-License-Identifier: GPL-2.0-only
/*
 * VM entries and exits, for as long as something needs them hooked. They do not end
 * a slice. They only set the guest's part aside, for guest.c.
 */
#include <linux/sched/clock.h>

#include "module/core/kvm.h"
#include "module/core/percpu.h"
#include "module/core/vcpu.h"
#include "module/sample/batch.h"
#include "module/sample/sampling.h"

/* Without @vcpu, the reason is not known. */
static noinline void trace_exit(const struct pmc_owner *owner, u32 number,
				const struct kvm_vcpu *vcpu)
{
	u32 reason = 0;
	enum pmc_exit_kind kind = vcpu ? pmc_arch_kvm.exit_reason(vcpu, &reason) :
					 PMC_EXIT_UNKNOWN;

	pmc_sideband_exit(owner, number, kind, reason);
}

/* The counters first, to keep our own work out of the guest's. */
static __always_inline void leave_guest(struct pmc_cpu *c, const struct kvm_vcpu *vcpu)
{
	const struct pmc_plan *plan = c->plan;
	size_t i;

	if (plan->constraints.split == PMC_SPLIT_BRACKETED) {
		c->ops->read_deltas(plan, c->entered, c->scratch);
		for (i = plan->nr_counters; i--;)
			c->guest[i] += c->scratch[i] & plan->counter_mask;
	}
	c->guest_ns += local_clock() - c->entered_at;
	c->in_guest = false;
	if (c->traced) {
		trace_exit(&c->owner, c->entry_number, vcpu ?: pmc_entered_vcpu());
		c->traced = false;
	}
	if (c->batches)
		pmc_batch_leave_guest();
}

/* For a boundary that comes before KVM has reported the exit. */
void pmc_end_guest_mode(struct pmc_cpu *c)
{
	leave_guest(c, NULL);
}

/* The counters last, to keep our own work out of the guest's. */
static __always_inline void enter_guest(struct pmc_cpu *c)
{
	if (c->in_guest)
		return;
	c->in_guest = true;
	c->entered_at = local_clock();
	if (c->plan->constraints.split == PMC_SPLIT_BRACKETED)
		c->ops->read_deltas(c->plan, c->entered, c->scratch);
}

/* An exit that KVM has not reported seems to take no time. */
static noinline void trace_entry(struct pmc_cpu *c, const struct kvm_vcpu *vcpu)
{
	if (c->traced)
		trace_exit(&c->owner, c->entry_number, vcpu);
	c->traced = true;
	c->entry_number = pmc_arch_kvm.exits(vcpu);
	pmc_sideband_entry(&c->owner, c->entry_number);
}

/* Entries and exits do not pair: KVM's fast path enters again with no exit. */
void pmc_cpu_guest_enter(struct kvm_vcpu *vcpu)
{
	struct pmc_cpu *c = this_cpu_ptr(pmc_cpus);

	if (!c->hooked)
		return;
	pmc_set_vcpu(c, vcpu);
	c->path = PMC_PATH_FULL;
	c->has_entered = true;
	if (pmc_anyone_wants(PMC_SIDE_EXITS))
		trace_entry(c, vcpu);
	if (c->batches)
		pmc_batch_enter_guest();
	enter_guest(c);
}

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
	enter_guest(c);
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
		trace_exit(&owner, pmc_arch_kvm.exits(vcpu), vcpu);
	if (pmc_samples_here(run->plan->active))
		pmc_sample_guest_ran(&owner, run);
}

/*
 * Does nothing if a switch or an interrupt has ended the guest's run already.
 * @vcpu is NULL where the caller does not know it.
 */
void pmc_cpu_guest_exit(const struct kvm_vcpu *vcpu)
{
	struct pmc_cpu *c;
	unsigned long flags;

	local_irq_save(flags);
	c = this_cpu_ptr(pmc_cpus);
	if (c->in_guest)
		leave_guest(c, vcpu);
	local_irq_restore(flags);
}
