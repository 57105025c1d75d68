// SPDX-License-Identifier: GPL-2.0-only
/*
 * The guest's part of a stretch. VM entries and exits do not end a stretch. They
 * only set that part aside, and the rest is the host's.
 */
#include <linux/kvm_host.h>
#include <linux/sched/clock.h>

#include "batch.h"
#include "kvm.h"
#include "sample.h"
#include "stretch.h"

static void make_guest(struct pmc_owner *owner)
{
	owner->domain = PMC_GUEST;
	if (!owner->vm_id)
		owner->kind = PMC_OWNER_UNATTRIBUTED;
}

/* Without @vcpu, the reason is not known. */
static noinline void trace_exit(const struct pmc_owner *owner, u32 number,
				const struct kvm_vcpu *vcpu)
{
	u32 reason = 0;
	enum pmc_exit_kind kind = vcpu ? pmc_arch_kvm.exit_reason(vcpu, &reason) :
					 PMC_EXIT_UNKNOWN;

	pmc_side_exit(owner, number, kind, reason);
}

/* The counters first, to keep our own work out of the guest's. */
static __always_inline void leave_guest(struct pmc_cpu *c, const struct kvm_vcpu *vcpu)
{
	const struct pmc_plan *plan = c->plan;
	size_t i;

	if (plan->split == PMC_SPLIT_BRACKETED) {
		c->ops->advance(plan, c->entered, c->gains);
		for (i = plan->nr_counters; i--;)
			c->guest[PMC_COUNTER_SLOT(i)] += c->gains[i];
	}
	c->guest[PMC_SW_TIME] += local_clock() - c->entered_at;
	c->in_guest = false;
	if (c->traced) {
		trace_exit(&c->owner, c->entry_number, vcpu ?: pmc_cpu_vcpu());
		c->traced = false;
	}
	if (c->batches)
		pmc_batch_leave_guest();
}

/* For a boundary that comes before KVM has reported the exit. */
void pmc_cut_guest_short(struct pmc_cpu *c)
{
	leave_guest(c, NULL);
}

static u64 filtered_guest_count(const struct pmc_plan *plan, const u64 *counts,
				unsigned int counter)
{
	unsigned int twin = plan->counters[counter].guest_twin;

	/* Twins may disagree by an event in flight; the host never goes negative. */
	return twin == PMC_NO_TWIN ? 0 : min(counts[twin], counts[counter]);
}

/* Charges the guest's part of the stretch, and leaves the host's in @c->host. */
void pmc_split_off_guest(struct pmc_cpu *c)
{
	u64 *counts = &c->host[PMC_COUNTER_SLOT(0)];
	u64 *guest = &c->guest[PMC_COUNTER_SLOT(0)];
	const struct pmc_plan *plan = c->plan;
	struct pmc_charge bill = c->bill;
	struct pmc_owner owner = c->owner;
	size_t n = plan->nr_counters, i;

	if (plan->split == PMC_SPLIT_FILTERED)
		for (i = 0; i < n; i++)
			guest[i] = filtered_guest_count(plan, counts, i);

	/* No entry was counted if the CPU was only lent. */
	if (c->guest[PMC_SW_EXITS]) {
		make_guest(&owner);
		c->guest[PMC_COUNTED_TIME_SLOT] = c->guest[PMC_SW_TIME];
		bill.owner = &owner;
		bill.values = c->guest;
		pmc_charge_stint(plan, &bill);
		pmc_charge_taps(c->taps, &bill, PMC_GUEST);
	}

	for (i = 0; i < n; i++) {
		counts[i] -= guest[i];
		guest[i] = 0;
	}
	c->host[PMC_SW_TIME] -= c->guest[PMC_SW_TIME];
	c->guest[PMC_SW_TIME] = 0;
	c->guest[PMC_SW_EXITS] = 0;
}

/*
 * The first vCPU of a stretch takes the host work that led up to it. Another
 * one, or the same address after a VM has died, needs a stretch of its own.
 */
static noinline void change_vcpu(struct pmc_cpu *c, struct kvm_vcpu *vcpu)
{
	if (c->vcpu)
		pmc_boundary(c);
	c->needs = PMC_NEEDS_ALL;
	/* A short switch may have left it out, and a later session may need it. */
	c->owner.start_time = current->start_boottime;
	/* In this order for an NMI; see pmc_cpu_vcpu(). */
	WRITE_ONCE(c->vcpu, vcpu);
	WRITE_ONCE(c->vm_generation, READ_ONCE(pmc_vm_generation));
	c->owner.vm_id = pmc_vm_register(vcpu->kvm, current);
	c->owner.vcpu = vcpu->vcpu_id;
}

static void work_for(struct pmc_cpu *c, struct kvm_vcpu *vcpu)
{
	if (c->vcpu != vcpu || c->vm_generation != READ_ONCE(pmc_vm_generation))
		change_vcpu(c, vcpu);
}

/* The counters last, to keep our own work out of the guest's. */
static __always_inline void enter_guest(struct pmc_cpu *c)
{
	if (c->in_guest)
		return;
	c->in_guest = true;
	c->entered_at = local_clock();
	if (c->plan->split == PMC_SPLIT_BRACKETED)
		c->ops->advance(c->plan, c->entered, c->gains);
}

/* An exit that KVM has not reported seems to take no time. */
static noinline void trace_entry(struct pmc_cpu *c, const struct kvm_vcpu *vcpu)
{
	if (c->traced)
		trace_exit(&c->owner, c->entry_number, vcpu);
	c->traced = true;
	c->entry_number = pmc_arch_kvm.exits(vcpu);
	pmc_side_entry(&c->owner, c->entry_number);
}

/* Entries and exits do not pair: KVM's fast path enters again with no exit. */
void pmc_cpu_guest_enter(struct kvm_vcpu *vcpu)
{
	struct pmc_cpu *c = this_cpu_ptr(&pmc_cpus);

	if (!c->plan)
		return;
	work_for(c, vcpu);
	c->guest[PMC_SW_EXITS]++;
	if (pmc_anyone_wants(PMC_SIDE_EXITS))
		trace_entry(c, vcpu);
	if (c->batches)
		pmc_batch_enter_guest();
	enter_guest(c);
}

/* What the current task does on the host is for @vcpu. */
void pmc_cpu_work_for(struct kvm_vcpu *vcpu)
{
	struct pmc_cpu *c = this_cpu_ptr(&pmc_cpus);

	if (c->plan)
		work_for(c, vcpu);
}

/* @vcpu need not run on this CPU, or under current. */
static void name_guest(struct pmc_owner *owner, struct kvm_vcpu *vcpu, struct task_struct *task)
{
	*owner = (struct pmc_owner) { };
	pmc_name_owner(owner, task);
	owner->vm_id = pmc_vm_register(vcpu->kvm, task);
	owner->vcpu = vcpu->vcpu_id;
	make_guest(owner);
}

/* Until pmc_cpu_guest_exit(), the CPU's time is not the current task's. */
void pmc_cpu_lend(struct kvm_vcpu *vcpu, struct task_struct *task)
{
	struct pmc_cpu *c = this_cpu_ptr(&pmc_cpus);
	struct pmc_owner owner;

	if (!c->plan)
		return;
	c->needs = PMC_NEEDS_ALL;
	if (pmc_anyone_wants(PMC_SIDE_EXITS)) {
		name_guest(&owner, vcpu, task);
		pmc_side_entry(&owner, pmc_arch_kvm.exits(vcpu));
	}
	enter_guest(c);
}

/*
 * Starting a CPU interrupts its guests, so a run that began before that also
 * ended before the session.
 */
void pmc_cpu_guest_ran(struct kvm_vcpu *vcpu, struct task_struct *task,
		       const struct pmc_run *run)
{
	struct pmc_cpu *c = this_cpu_ptr(&pmc_cpus);
	struct pmc_owner owner;
	struct pmc_charge bill = { .owner = &owner, .task = task, .values = run->values };
	const struct pmc_tap *taps = c->taps;

	if (!c->plan || run->since < c->counting_since)
		return;
	if (run->plan != c->plan) {
		pmc_set_taps(c->other_taps, run->plan);
		taps = c->other_taps;
	}
	name_guest(&owner, vcpu, task);
	bill.time = local_clock();
	pmc_charge_stint(run->plan, &bill);
	pmc_charge_taps(taps, &bill, PMC_GUEST);
	if (pmc_anyone_wants(PMC_SIDE_EXITS))
		trace_exit(&owner, pmc_arch_kvm.exits(vcpu), vcpu);
	if (pmc_samples_here(run->plan->roster))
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
	c = this_cpu_ptr(&pmc_cpus);
	if (c->in_guest)
		leave_guest(c, vcpu);
	local_irq_restore(flags);
}

/* The vCPU whose run loop the current task is in, which keeps it alive; or NULL. */
const struct kvm_vcpu *pmc_cpu_vcpu(void)
{
	const struct pmc_cpu *c = this_cpu_ptr(&pmc_cpus);

	/* Until the entry hook has run, it may be that of a VM since destroyed. */
	if (!(current->flags & PF_VCPU) || c->vm_generation != READ_ONCE(pmc_vm_generation))
		return NULL;
	return READ_ONCE(c->vcpu);
}

/* KVM sets PF_VCPU a little before the first entry, while it is still the host that runs. */
bool pmc_cpu_has_entered(void)
{
	const struct pmc_cpu *c = this_cpu_ptr(&pmc_cpus);

	return current->flags & PF_VCPU &&
	       (READ_ONCE(c->vcpu) || READ_ONCE(c->in_guest) || READ_ONCE(c->guest[PMC_SW_TIME]));
}
