/* SPDX-License-Identifier: GPL-2.0-only */
/* What the core asks of arch/ too often for a call. Each architecture has this file. */
#ifndef PMC_X86_INLINE_H
#define PMC_X86_INLINE_H

#include <linux/kvm_host.h>
#include <linux/perf_event.h>

#include "module/core/pmu.h"
#include "compat.h"
#include "msr.h"

/* Does in_nmi() hold in the handler of a kprobe that is a breakpoint? */
#define PMC_ARCH_BREAKPOINT_IS_NMI true

/* Is a loop cheaper by pointers than by an index? */
#define PMC_ARCH_STEPS_POINTERS false

/* Of the function that a kprobe is on. */
static inline unsigned long pmc_arch_argument(struct pt_regs *regs, unsigned int n)
{
	return regs_get_kernel_argument(regs, n);
}

/* KVM's count of those that are charged at a boundary. */
static __always_inline u64 pmc_arch_exits(const struct kvm_vcpu *vcpu)
{
	return vcpu->stat.exits;
}

/* Does the CPU stop the host's counters while this guest runs? */
static __always_inline bool pmc_arch_is_hidden(const struct kvm_vcpu *vcpu)
{
#ifdef KVM_X86_TDX_VM
	return vcpu->kvm->arch.vm_type == KVM_X86_TDX_VM;
#else
	return false;
#endif
}

/* May time pass in this guest in which no cycles are counted? */
static __always_inline bool pmc_arch_stops_cycles(const struct kvm_vcpu *vcpu)
{
	return pmc_idles_in_guest(vcpu->kvm) || pmc_arch_is_hidden(vcpu);
}

/* A bit for the counter, if it can use only one, and perf's driver tells which. */
static inline u32 pmc_arch_perf_constraint(const struct perf_event *event)
{
	return 0;
}

/* Is it one for &pmc_pmu.unit? Not before its driver has taken it. */
static inline bool pmc_arch_perf_uses_unit(const struct perf_event *event)
{
	return event->attr.type >= PERF_TYPE_MAX && event->hw.config_base == MSR_AMD64_IBSOPCTL;
}

/* The back end's &pmc_pmu_ops.read_deltas. */
static __always_inline u64 pmc_arch_read_deltas(const struct pmc_plan *plan, u64 *last, u64 *deltas)
{
	long i = plan->nr_counters;
	u64 bits = 0;

	while (--i >= 0) {
		u64 delta = pmc_rdpmc(plan->read_indices[i]) - last[i];

		/* Or gcc keeps the old value in a register, which takes two more moves. */
		barrier();
		last[i] += delta;
		deltas[i] = delta;
		bits |= delta;
	}
	return bits;
}

/*
 * Of an event that is on this CPU's PMU, whose registers have the bits of @mask. perf's
 * NMI may move what the register has gained into the count.
 */
static __always_inline u64 pmc_arch_perf_count(struct perf_event *event, u64 mask)
{
	u64 last, count;

	do {
		last = local64_read(&event->hw.prev_count);
		count = local64_read(&event->count);
		count += (pmc_rdpmc(event->hw.event_base_rdpmc) - last) & mask;
		OPTIMIZER_HIDE_VAR(count);
	} while (unlikely(local64_read(&event->hw.prev_count) != last));
	return count;
}

#endif /* PMC_X86_INLINE_H */
