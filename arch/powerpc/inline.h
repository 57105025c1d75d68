/* SPDX-License-Identifier: GPL-2.0-only */
/* arch/x86/inline.h says what these are for. */
#ifndef PMC_POWERPC_INLINE_H
#define PMC_POWERPC_INLINE_H

#include <linux/kvm_host.h>
#include <linux/perf_event.h>

#include "power.h"

#define PMC_ARCH_BREAKPOINT_IS_NMI false
#define PMC_ARCH_STEPS_POINTERS true

static inline unsigned long pmc_arch_argument(struct pt_regs *regs, unsigned int n)
{
	return regs->gpr[3 + n];
}

/* kvm.c charges each run by itself, with its exit and its time. */
static inline u64 pmc_arch_exits(const struct kvm_vcpu *vcpu)
{
	return 0;
}

static inline bool pmc_arch_is_hidden(const struct kvm_vcpu *vcpu)
{
	return false;
}

static inline bool pmc_arch_stops_cycles(const struct kvm_vcpu *vcpu)
{
	return false;
}

/* Until the driver has translated a generic event, it may need any of the first four. */
static inline u32 pmc_arch_perf_constraint(const struct perf_event *event)
{
	u64 code = event->attr.type == PERF_TYPE_RAW ? event->attr.config : event->hw.config;

	return code ? BIT(POWER_PMC(code)) >> 1 : GENMASK(3, 0);
}

static inline bool pmc_arch_perf_uses_unit(const struct perf_event *event)
{
	return false;
}

/* An SPR's number is part of the instruction. */
static __always_inline unsigned long power_read_pmc(unsigned int index)
{
	switch (index) {
	case 0:
		return mfspr(SPRN_PMC1);
	case 1:
		return mfspr(SPRN_PMC2);
	case 2:
		return mfspr(SPRN_PMC3);
	case 3:
		return mfspr(SPRN_PMC4);
	case 4:
		return mfspr(SPRN_PMC5);
	default:
		return mfspr(SPRN_PMC6);
	}
}

static __always_inline void power_read_delta(const struct pmc_plan *plan, unsigned int index,
					     u64 mask, u64 *last, u64 *deltas)
{
	size_t at = plan->read_indices[index];
	u64 now;

	if (!at)
		return;
	now = power_read_pmc(index);
	deltas[at] = (now - last[at]) & mask;
	last[at] = now;
}

/* No delta of 32 bits can be told from one that someone has written. */
static __always_inline u64 pmc_arch_read_deltas(const struct pmc_plan *plan, u64 *last, u64 *deltas)
{
	u64 mask = plan->counter_mask;

	last--;
	deltas--;
	power_read_delta(plan, 0, mask, last, deltas);
	power_read_delta(plan, 1, mask, last, deltas);
	power_read_delta(plan, 2, mask, last, deltas);
	power_read_delta(plan, 3, mask, last, deltas);
	power_read_delta(plan, 4, mask, last, deltas);
	power_read_delta(plan, 5, mask, last, deltas);
	return 0;
}

static inline u64 pmc_arch_perf_count(struct perf_event *event, u64 mask)
{
	event->pmu->read(event);
	return local64_read(&event->count);
}

#endif /* PMC_POWERPC_INLINE_H */
