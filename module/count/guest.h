/* SPDX-License-Identifier: GPL-2.0-only */
/* A slice's vCPU, for this folder and for apart.h's users. These steps come too often for a call. */
#ifndef PMC_COUNT_GUEST_H
#define PMC_COUNT_GUEST_H

#include <linux/math64.h>
#include <linux/sched/clock.h>

#include "module/core/vcpu.h"
#include "module/sample/batch.h"
#include "inline.h"
#include "slice.h"

/* guest.c */
void pmc_register_slice_vm(struct pmc_cpu *c, const struct kvm *kvm);
void pmc_resume_vcpu(struct pmc_cpu *c);
void pmc_trace_exit(const struct pmc_owner *owner, u32 number, const struct kvm_vcpu *vcpu);
void pmc_end_guest_mode(struct pmc_cpu *c);
void pmc_split_off_guest(struct pmc_cpu *c);
void pmc_charge_runs(struct pmc_cpu *c);
void pmc_charge_run(const struct pmc_subscriber *subs, struct pmc_delta delta,
		    const struct pmc_guest_run *run, bool of_slice);

/* kvm-run.c */
void pmc_change_vcpu(struct pmc_cpu *c, const struct kvm_vcpu *vcpu);

static __always_inline void pmc_note_vcpu(struct pmc_cpu *c, const struct kvm_vcpu *vcpu)
{
	c->vcpu = vcpu;
	c->running = vcpu;
	c->owner.vcpu = vcpu->vcpu_id;
	c->exits_seen = pmc_arch_exits(vcpu);
	c->path = c->vcpu_path;
}

static __always_inline void pmc_name_vcpu(struct pmc_cpu *c, const struct kvm_vcpu *vcpu)
{
	pmc_note_vcpu(c, vcpu);
	if (unlikely(pmc_arch_stops_cycles(vcpu))) {
		c->path = PMC_PATH_FULL;
		c->stops_cycles = true;
		c->hidden = pmc_arch_is_hidden(vcpu);
	}
	if (unlikely(vcpu->kvm != c->kvm))
		pmc_register_slice_vm(c, vcpu->kvm);
}

/* The same address may be another vCPU's, after a VM has died. */
static __always_inline void pmc_set_vcpu(struct pmc_cpu *c, const struct kvm_vcpu *vcpu)
{
	if (c->vcpu != vcpu || c->vm_generation != READ_ONCE(pmc_vm_generation))
		pmc_change_vcpu(c, vcpu);
}

/* The counters last, to keep our own work out of the guest's. */
static __always_inline void pmc_enter_guest(struct pmc_cpu *c)
{
	if (c->in_guest)
		return;
	c->in_guest = true;
	c->entered_at = local_clock();
	if (c->plan->constraints.split == PMC_SPLIT_BRACKETED)
		c->ops->read_deltas(c->plan, c->entered, c->scratch);
}

/* The counters first, to keep our own work out of the guest's. */
static __always_inline void pmc_leave_guest(struct pmc_cpu *c, const struct kvm_vcpu *vcpu)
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
		pmc_trace_exit(&c->owner, c->entry_number, vcpu ?: pmc_entered_vcpu());
		c->traced = false;
	}
	if (c->batches)
		pmc_batch_leave_guest();
}

static __always_inline void pmc_take_exits(struct pmc_cpu *c, const struct kvm_vcpu *vcpu)
{
	c->values[PMC_SW_EXITS] += pmc_arch_exits(vcpu) - c->exits_seen;
}

/* As a slice ends, which may be inside KVM_RUN. */
static __always_inline void pmc_take_last_exits(struct pmc_cpu *c)
{
	const struct kvm_vcpu *vcpu = c->running;

	if (vcpu && vcpu == pmc_notifier_vcpu(c->delta.task) && pmc_ran_vcpu(c->delta.task, vcpu))
		pmc_take_exits(c, vcpu);
	c->running = NULL;
}

/* Moves that much of the slice's time to the guest. */
static __always_inline void pmc_set_guest_time(struct pmc_cpu *c, u64 ns)
{
	c->values[PMC_SW_TIME] -= ns;
	c->values[PMC_GUEST_TIME_SLOT] = ns;
	c->values[PMC_COUNTED_TIME_SLOT] = ns;
}

/* Both run at the same clock rate. Twins may disagree by an event in flight. */
static __always_inline u64 pmc_time_by_cycles(const struct pmc_cpu *c)
{
	const u64 *counts = &c->values[PMC_COUNTER_SLOT(0)];
	struct pmc_twins cycles = c->plan->twins[0];
	u64 guest = counts[cycles.guest], both = counts[cycles.both];

	if (unlikely(guest >= both))
		return guest ? c->values[PMC_SW_TIME] : 0;
	return mul_u64_u64_div_u64(c->values[PMC_SW_TIME], guest, both);
}

/* Leaves the host's counts in the place of those of both. They never go negative. */
static __always_inline void pmc_subtract_twins(struct pmc_cpu *c)
{
	u64 *counts = &c->values[PMC_COUNTER_SLOT(0)];
	const struct pmc_plan *plan = c->plan;
	long i = plan->nr_twins;

	while (--i >= 0) {
		u64 *both = &counts[plan->twins[i].both];

		*both -= counts[plan->twins[i].guest];
		if (unlikely((s64)*both < 0))
			*both = 0;
	}
}

/* After the host's charge. */
static __always_inline void pmc_forget_vcpu(struct pmc_cpu *c)
{
	c->vcpu = NULL;
	c->owner.vcpu = PMC_NO_VCPU;
	c->values[PMC_SW_EXITS] = 0;
}

#endif /* PMC_COUNT_GUEST_H */
