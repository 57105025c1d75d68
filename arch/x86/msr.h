/* SPDX-License-Identifier: GPL-2.0-only */
/* Register access, in the terms that all supported kernels share. */
#ifndef PMC_X86_MSR_H
#define PMC_X86_MSR_H

#include <linux/kernel.h>

#include <asm/msr.h>

static inline u64 pmc_rdmsr(u32 msr)
{
	u32 low, high;

	rdmsr(msr, low, high);
	return (u64)high << 32 | low;
}

static inline void pmc_wrmsr(u32 msr, u64 value)
{
	wrmsr(msr, lower_32_bits(value), upper_32_bits(value));
}

static inline bool pmc_try_wrmsr(u32 msr, u64 value)
{
	return !wrmsr_safe(msr, lower_32_bits(value), upper_32_bits(value));
}

/* Without the kernel's tracepoint, for which every caller would save its registers. */
static inline u64 pmc_rdpmc(u32 index)
{
	unsigned long low, high;

	asm volatile("rdpmc" : "=a" (low), "=d" (high) : "c" (index));
	high = high << 32 | low;
	OPTIMIZER_HIDE_VAR(high);
	return high;
}

/* A hypervisor may promise in CPUID what it does not provide. */
static inline bool pmc_msr_exists(u32 msr)
{
	u32 low, high;

	return !rdmsr_safe(msr, &low, &high);
}

#endif /* PMC_X86_MSR_H */
