// SPDX-License-Identifier: GPL-2.0-only
/* Chooses the back end by what CPUID offers, whoever the vendor is. */
#include <linux/string.h>

#include <asm/cpufeature.h>

#include "module/core/compat.h"
#include "inline.h"
#include "x86.h"

struct pmc_x86 pmc_x86 __read_mostly;

static u32 batch_period(const struct pmc_event *event)
{
	return min_t(u32, pmc_x86_limit_period(event->config, false, event->period),
		     PMC_MAX_PERIOD);
}

static const struct pmc_pmu_ops ops = {
	.plan = pmc_x86_plan,
	.batch_period = batch_period,
	.describe = pmc_x86_describe,
	.perf_attr = pmc_x86_perf_attr,
	.perf_honours = pmc_x86_perf_honours,
	.perf_locate = pmc_x86_perf_locate,
	.perf_load = pmc_x86_perf_load,
	.perf_counters = pmc_x86_perf_counters,
	.perf_intact = pmc_x86_perf_intact,
	.find_users = pmc_x86_find_users,
	.reserve = pmc_x86_reserve,
	.unreserve = pmc_x86_unreserve,
	.verify = pmc_x86_verify,
	.start = pmc_x86_start,
	.read_deltas = pmc_arch_read_deltas,
	.rewind = pmc_x86_rewind,
	.intact = pmc_x86_intact,
	.stop = pmc_x86_stop,
};

static bool registers_exist(const struct pmc_x86 *x86)
{
	unsigned int last = x86->nr_general - 1;

	return pmc_msr_exists(pmc_x86_select(last)) &&
	       pmc_msr_exists(pmc_x86_counter(last)) &&
	       (!x86->fixed_ctrl || pmc_msr_exists(x86->fixed_ctrl)) &&
	       (!x86->global_ctrl || pmc_msr_exists(x86->global_ctrl));
}

/*
 * Where programs may use RDPMC, perf zeroes the counters that it has used before at the
 * next switch of address spaces, whoever has them by then.
 */
static void describe_driver(struct pmc_pmu *pmu)
{
	pmu->perf_init = "x86_pmu_event_init";
	pmu->perf_writers[0] = "x86_pmu_disable";
#ifdef PMC_HAVE_DIRTY_COUNTERS	/* from 5.14 */
	pmu->perf_writers[1] = "perf_clear_dirty_counters";
#endif
	pmu->perf_no_room = "x86_pmu_cancel_txn";
}

static void fill_in(struct pmc_pmu *pmu)
{
	pmu->ops = &ops;
	pmu->sampler_ops = &pmc_x86_sampler_ops;
	pmu->flags |= PMC_PMU_F_SAMPLES;
	pmu->samples_unreserved = true;
	pmu->general = lower_32_bits(pmu->counters);
	pmu->split = pmu->flags & PMC_PMU_F_GUEST_FILTER ? PMC_SPLIT_FILTERED : PMC_SPLIT_BRACKETED;
	/* For perf's events, KVM has VMX load the global control at each entry and exit. */
	pmu->shared_split = pmu->kind == PMC_PMU_INTEL && boot_cpu_has(X86_FEATURE_VMX) ?
			    PMC_SPLIT_FILTERED : pmu->split;
	describe_driver(pmu);
}

static void detect(struct pmc_x86 *x86)
{
	if ((pmc_intel_detect(x86) || pmc_amd_detect(x86)) &&
	    registers_exist(x86)) {
		fill_in(&x86->pmu);
	} else {
		memset(x86, 0, sizeof(*x86));
		strscpy(x86->pmu.name,
			boot_cpu_has(X86_FEATURE_HYPERVISOR) ?
			"this host is itself a VM, and its hypervisor gives it no PMU" :
			"this CPU has no PMU that pmcmod knows",
			sizeof(x86->pmu.name));
	}
	x86->pmu.stack_ops = &pmc_x86_stack_ops;
	x86->pmu.flags |= PMC_PMU_F_STACKS;
	x86->pmu.cpu_family = boot_cpu_data.x86;
	x86->pmu.cpu_model = boot_cpu_data.x86_model;
	x86->pmu.cpu_stepping = boot_cpu_data.x86_stepping;
}

const struct pmc_pmu *pmc_arch_pmu(void)
{
	DO_ONCE_SLEEPABLE(detect, &pmc_x86);
	return &pmc_x86.pmu;
}
