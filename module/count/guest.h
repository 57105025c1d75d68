/* SPDX-License-Identifier: GPL-2.0-only */
/* The steps of guest.c that a switch takes without a call. */
#ifndef PMC_COUNT_GUEST_H
#define PMC_COUNT_GUEST_H

#include <linux/math64.h>

#include "inline.h"
#include "module/core/percpu.h"
#include "module/core/vcpu.h"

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
