// SPDX-License-Identifier: GPL-2.0-only
/*
 * The guest's part of a slice, at a cost that does not depend on its exits.
 *
 * The counters tell its events from the host's, and its cycles tell its time. KVM counts
 * the exits. The vCPU is that of the task's preempt notifier, which is looked at as a
 * slice begins and ends, and as KVM_RUN does. Where that is not enough, entry-exit.c
 * has set the guest's part aside.
 */
#include "guest.h"
#include "module/core/kvm.h"

/* More than a change of mode or configuration leaves without counters. */
#define MOST_UNTIMED_NS (10 * NSEC_PER_MSEC)

static noinline void register_vm(struct pmc_cpu *c, const struct kvm *kvm)
{
	c->kvm = kvm;
	c->vm_generation = READ_ONCE(pmc_vm_generation);
	c->owner.vm_id = pmc_vm_register(kvm, c->delta.task, true);
}

static __always_inline void note_vcpu(struct pmc_cpu *c, const struct kvm_vcpu *vcpu)
{
	c->vcpu = vcpu;
	c->running = vcpu;
	c->owner.vcpu = vcpu->vcpu_id;
	c->exits_seen = pmc_arch_exits(vcpu);
	c->path = c->vcpu_path;
}

static __always_inline void name_vcpu(struct pmc_cpu *c, const struct kvm_vcpu *vcpu)
{
	note_vcpu(c, vcpu);
	if (unlikely(pmc_arch_stops_cycles(vcpu))) {
		c->path = PMC_PATH_FULL;
		c->stops_cycles = true;
		c->hidden = pmc_arch_is_hidden(vcpu);
	}
	if (unlikely(vcpu->kvm != c->kvm))
		register_vm(c, vcpu->kvm);
}

/* As a slice begins, for a task that may be inside KVM_RUN. */
void pmc_resume_vcpu(struct pmc_cpu *c)
{
	const struct kvm_vcpu *vcpu = pmc_running_vcpu(c->delta.task);

	if (vcpu)
		name_vcpu(c, vcpu);
}

/* The first vCPU of a slice takes the host work that led up to it. Another needs its own. */
static __always_inline void change_vcpu(struct pmc_cpu *c, const struct kvm_vcpu *vcpu)
{
	if (unlikely(c->vcpu)) {
		c->running = NULL;
		pmc_boundary(c);
	}
	if (unlikely(c->vm_generation != READ_ONCE(pmc_vm_generation)))
		c->kvm = NULL;
	name_vcpu(c, vcpu);
}

/* From a hook, after which the slice ends by the full path. */
void pmc_change_vcpu(struct pmc_cpu *c, const struct kvm_vcpu *vcpu)
{
	/* The fastest path leaves these out, and a later session may need them. */
	if (c->path == PMC_PATH_SUMS) {
		c->owner.start_time = current->start_boottime;
		c->kvm = NULL;
	}
	change_vcpu(c, vcpu);
	c->path = PMC_PATH_FULL;
}

/*
 * Other threads may have run the vCPU since the last time. And this one may only be
 * reading its state, for which some ioctls load its FPU too.
 */
static void begin_any_run(struct pmc_cpu *c)
{
	const struct kvm_vcpu *vcpu = pmc_loaded_vcpu(current);

	if (!vcpu)
		pmc_kvm_set_unseen();
	if (!vcpu || !pmc_ran_vcpu(current, vcpu))
		return;
	if (c->vcpu == vcpu && c->vm_generation == READ_ONCE(pmc_vm_generation)) {
		c->running = vcpu;
		c->exits_seen = pmc_arch_exits(vcpu);
	} else if (c->splits_guests) {
		change_vcpu(c, vcpu);
	}
}

/* Apart, so that the common path saves no register. */
static noinline void begin_run_and_enable(struct pmc_cpu *c)
{
	begin_any_run(c);
	local_irq_enable();
}

/* As mostly: the slice's first, and of the VM that its task was known to work for. */
static __always_inline bool is_expected(const struct pmc_cpu *c, const struct kvm_vcpu *vcpu)
{
	return !c->vcpu && c->splits_guests && vcpu->kvm == c->kvm && pmc_ran_vcpu(current, vcpu) &&
	       c->vm_generation == READ_ONCE(pmc_vm_generation) && !pmc_arch_stops_cycles(vcpu);
}

/*
 * A probe, with interrupts on. The current task has just loaded a vCPU for KVM_RUN; or
 * it is about to let go of that, which may then be gone by the end of the slice.
 */
void pmc_cpu_kvm_run(void *unused, int begins)
{
	const struct kvm_vcpu *vcpu = pmc_notifier_vcpu(current);
	struct pmc_cpu *c;

	local_irq_disable();
	c = this_cpu_ptr(pmc_cpus);
	if (!begins) {
		if (likely(c->running == vcpu))
			pmc_take_exits(c, vcpu);
		c->running = NULL;
	} else if (likely(!hlist_empty(&current->preempt_notifiers) && is_expected(c, vcpu))) {
		note_vcpu(c, vcpu);
	} else {
		begin_run_and_enable(c);
		return;
	}
	local_irq_enable();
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

/* Charges the guest's part of the slice, and leaves the host's in its values. */
void pmc_split_off_guest(struct pmc_cpu *c)
{
	pmc_take_last_exits(c);
	if (cycles_tell_time(c) ? time_by_cycles(c) : time_otherwise(c))
		charge_guest(c);
	c->guest_ns = 0;
	c->has_entered = false;
	c->stops_cycles = false;
	c->hidden = false;
}
