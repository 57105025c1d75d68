// SPDX-License-Identifier: GPL-2.0-only
/*
 * The guest's part of a slice, at a cost that does not depend on its exits.
 *
 * The counters tell its events from the host's, and its cycles tell its time. KVM counts
 * the exits. Where that is not enough, entry-exit.c has set the guest's part aside.
 */
#include "module/core/kvm.h"
#include "guest.h"

/* More than a change of mode or configuration leaves without counters. */
#define MOST_UNTIMED_NS (10 * NSEC_PER_MSEC)

noinline void pmc_register_slice_vm(struct pmc_cpu *c, const struct kvm *kvm)
{
	c->kvm = kvm;
	c->vm_generation = READ_ONCE(pmc_vm_generation);
	c->owner.vm_id = pmc_vm_register(kvm, c->delta.task, true);
}

/* As a slice begins, for a task that may be inside KVM_RUN. */
void pmc_resume_vcpu(struct pmc_cpu *c)
{
	const struct kvm_vcpu *vcpu = pmc_running_vcpu(c->delta.task);

	if (vcpu)
		pmc_name_vcpu(c, vcpu);
}

/* Without @vcpu, the reason is not known. */
noinline void pmc_trace_exit(const struct pmc_owner *owner, u32 number,
			     const struct kvm_vcpu *vcpu)
{
	struct pmc_exit exit = { };

	if (vcpu)
		pmc_arch_kvm.exit_reason(vcpu, &exit);
	pmc_sideband_exit(owner, number, &exit);
}

/* For a boundary that comes before KVM has reported the exit. */
void pmc_end_guest_mode(struct pmc_cpu *c)
{
	if (pmc_arch_kvm.end_run)
		pmc_arch_kvm.end_run();
	else
		pmc_leave_guest(c, NULL);
}

static bool cycles_tell_time(const struct pmc_cpu *c)
{
	struct pmc_twins cycles = c->plan->twins[0];

	return c->plan->timed && !c->stops_cycles && !c->values[PMC_WAIT_SLOT(cycles.both)] &&
	       !c->values[PMC_WAIT_SLOT(cycles.guest)];
}

/* These two set the guest's time, and return whether it has run. */
static bool time_by_cycles(struct pmc_cpu *c)
{
	pmc_set_guest_time(c, pmc_time_by_cycles(c));
	return c->values[PMC_COUNTER_SLOT(c->plan->twins[0].guest)] || c->values[PMC_SW_EXITS];
}

/* KVM counts an exit only after the interrupt that caused it, in which this may be. */
static bool time_otherwise(struct pmc_cpu *c)
{
	bool ran = c->values[PMC_SW_EXITS] || c->has_entered;
	u64 ns = min(c->guest_ns, c->values[PMC_SW_TIME]);

	if (!c->hooked && (ran || c->delta.task->flags & PF_VCPU)) {
		ran = true;
		ns = c->values[PMC_SW_TIME];
		c->owner.flags |= PMC_OWNER_F_UNTIMED;
	}
	if (ran && c->plan->constraints.split == PMC_SPLIT_BRACKETED && c->plan->nr_counters)
		c->owner.flags |= PMC_OWNER_F_BRACKETED;
	if (ran && c->hidden)
		c->owner.flags |= PMC_OWNER_F_HIDDEN;
	pmc_set_guest_time(c, ns);

	if (c->plan->timed || !c->hooked)
		c->untimed_ns += ns;
	if (c->untimed_ns > MOST_UNTIMED_NS) {
		c->untimed_ns = 0;
		pmc_need_entry_exit();
	}
	return ran;
}

/* Puts what the hooks have counted in the place of the slice's counts, and keeps the rest. */
static void bring_out_guest(struct pmc_cpu *c)
{
	u64 *counts = &c->values[PMC_COUNTER_SLOT(0)];
	unsigned int i;

	for (i = 0; i < c->plan->nr_counters; i++) {
		u64 guest = min(c->guest[i], counts[i]);

		c->guest[i] = counts[i] - guest;
		counts[i] = guest;
	}
}

static void put_back_host(struct pmc_cpu *c)
{
	unsigned int i;

	for (i = 0; i < c->plan->nr_counters; i++) {
		c->values[PMC_COUNTER_SLOT(i)] = c->guest[i];
		c->guest[i] = 0;
	}
}

static void charge_guest(struct pmc_cpu *c)
{
	bool filtered = c->plan->constraints.split == PMC_SPLIT_FILTERED;

	if (c->waited)
		pmc_guest_waits(c);
	if (!filtered)
		bring_out_guest(c);

	c->owner.domain = PMC_GUEST;
	if (!c->owner.vm_id)
		c->owner.kind = PMC_OWNER_UNATTRIBUTED;
	pmc_charge_switch_record(c->plan, &c->delta);
	pmc_charge_subscribers(c->subs, &c->delta, PMC_GUEST);
	c->owner.kind = PMC_OWNER_TASK;
	c->owner.domain = PMC_HOST;

	if (filtered)
		pmc_subtract_twins(c);
	else
		put_back_host(c);
	if (c->waited)
		pmc_host_waits(c);
}

/* Of a guest that has counters of its own. */
void pmc_charge_run(const struct pmc_subscriber *subs, struct pmc_delta delta,
		    const struct pmc_guest_run *run, bool of_slice)
{
	const struct pmc_plan *plan = run->plan;
	u64 values[PMC_MAX_SLOTS] = { };
	unsigned int i;

	values[PMC_SW_EXITS] = run->exits;
	values[PMC_GUEST_TIME_SLOT] = run->ns;
	values[run->time_slot] = run->ns;
	for (i = 0; run->time_slot == PMC_COUNTED_TIME_SLOT && i < plan->nr_counters; i++)
		values[PMC_COUNTER_SLOT(i)] = run->counts[plan->counters[i].index];
	delta.values = values;
	if (of_slice)
		pmc_charge_switch_record(plan, &delta);
	pmc_charge_subscribers(subs, &delta, PMC_GUEST);
}

/* They are the slice's own, under its plan. */
void pmc_charge_runs(struct pmc_cpu *c)
{
	struct pmc_owner owner = c->owner;
	struct pmc_delta delta = c->delta;

	owner.domain = PMC_GUEST;
	if (!owner.vm_id)
		owner.kind = PMC_OWNER_UNATTRIBUTED;
	delta.owner = &owner;
	pmc_charge_run(c->subs, delta, &c->runs, true);
	c->runs.plan = NULL;
}

/* Charges the guest's part of the slice, and leaves the host's in its values. */
void pmc_split_off_guest(struct pmc_cpu *c)
{
	if (c->runs.plan)
		pmc_charge_runs(c);
	pmc_take_last_exits(c);
	if (cycles_tell_time(c) ? time_by_cycles(c) : time_otherwise(c))
		charge_guest(c);
	c->guest_ns = 0;
	c->has_entered = false;
	c->stops_cycles = false;
	c->hidden = false;
}
