/* SPDX-License-Identifier: GPL-2.0-only */
/* arch/x86/inline.h says what these are for. */
#ifndef PMC_POWERPC_INLINE_H
#define PMC_POWERPC_INLINE_H

#include <linux/kvm_host.h>
#include <linux/perf_event.h>

#include "power8.h"

#define PMC_ARCH_BREAKPOINT_IS_NMI false

static inline void *pmc_arch_first_argument(struct pt_regs *regs)
{
	return (void *)regs->gpr[3];
}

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
static inline u32 pmc_arch_perf_insists_on(const struct perf_event *event)
{
	u64 code = event->attr.type == PERF_TYPE_RAW ? event->attr.config : event->hw.config;

	return code ? BIT(POWER8_PMC(code)) >> 1 : GENMASK(3, 0);
}

#define pmc_arch_advance pmc_power8_advance

static inline u64 pmc_arch_perf_count(struct perf_event *event, u64 mask)
{
	event->pmu->read(event);
	return local64_read(&event->count);
}

#endif /* PMC_POWERPC_INLINE_H */
