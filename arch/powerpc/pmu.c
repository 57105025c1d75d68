// SPDX-License-Identifier: GPL-2.0-only
/* Recognizes the processor, and takes its PMU from perf. */
#include <linux/of.h>
#include <linux/perf_event.h>

#include <asm/cpu_has_feature.h>
#include <asm/cputable.h>
#include <asm/opal-api.h>
#include <asm/pmc.h>
#include <asm/reg.h>

#include "module/core/compat.h"
#include "power.h"

/*
 * perf holds the reservation while it has any hardware event. The lockup
 * watchdog runs on a timer here, and guests have registers of their own.
 */
static int reserve(u32 *flags, struct pmc_error *err)
{
	if (!reserve_pmc_hardware(pmc_power_interrupt))
		return 0;
	return pmc_fail(err, -EBUSY,
			"the PMU is held through perf; stop that first, or do without the direct mode");
}

/* The registers act as one. perf has the interrupt enabled, unless that is pending. */
static void find_users(struct pmc_pmu_users *users)
{
	struct power_mmcr mmcr;
	bool running = pmc_power_is_foreign(&mmcr);

	if (mmcr.mmcr0 & (MMCR0_PMXE | MMCR0_PMAO)) {
		users->perf = BIT(POWER_NR_PMCS) - 1;
		users->beyond_watchdog = true;
	} else if (running) {
		users->firmware = BIT(POWER_NR_PMCS) - 1;
	}
}

static u64 perf_counters(u64 firmware)
{
	return BIT(POWER_NR_PMCS) - 1;
}

/* perf's counters freeze from an overflow until its interrupt. */
static bool perf_intact(const struct perf_event *event)
{
	return (mfspr(SPRN_MMCR0) & (MMCR0_FC | MMCR0_PMAO)) != MMCR0_FC;
}

static void perf_attr(const struct pmc_counter *counter, struct perf_event_attr *attr)
{
	unsigned int modes = counter->control >> POWER_MODES_SHIFT;

	attr->config = counter->control & (BIT_ULL(POWER_MODES_SHIFT) - 1);
	attr->exclude_user = !(modes & PMC_MODE_USER);
	attr->exclude_kernel = !(modes & PMC_MODE_KERNEL);
	attr->exclude_hv = modes != PMC_MODE_ALL && !(modes & PMC_MODE_HYPERVISOR);
}

/* perf has yet to let SIAR, SDAR and SIER go. */
static enum pmc_location perf_locate(const struct pmc_counter *sampler,
				     const struct perf_sample_data *data, struct pt_regs *regs,
				     struct pmc_sample_data *sdata)
{
	pmc_power_sampler_ops.locate(sampler, regs, sdata);
	return PMC_LOCATED;
}

static const struct pmc_pmu_ops ops = {
	.plan = pmc_power_plan,
	.describe = pmc_power_describe,
	.perf_attr = perf_attr,
	.perf_locate = perf_locate,
	.perf_load = pmc_power_perf_load,
	.perf_counters = perf_counters,
	.perf_intact = perf_intact,
	.find_users = find_users,
	.reserve = reserve,
	.unreserve = release_pmc_hardware,
	.start = pmc_power_start,
	.read_deltas = pmc_power_read_deltas,
	.intact = pmc_power_intact,
	.stop = pmc_power_stop,
};

static enum pmc_pmu_kind kind_of_architecture(void)
{
	if (cpu_has_feature(CPU_FTR_ARCH_31))
		return PMC_PMU_POWER10;
	return cpu_has_feature(CPU_FTR_ARCH_300) ? PMC_PMU_POWER9 : PMC_PMU_POWER8;
}

/* After a deep stop state, Linux restores neither the counters nor the upper half of MMCR1. */
static u32 lossy_idle_us(void)
{
	struct device_node *node = of_find_node_by_path("/ibm,opal/power-mgt");
	u32 flags, ns, least = 0, i;

	for (i = 0; !of_property_read_u32_index(node, "ibm,cpu-idle-state-flags", i, &flags) &&
	     !of_property_read_u32_index(node, "ibm,cpu-idle-state-latencies-ns", i, &ns); i++)
		if (flags & OPAL_PM_LOSE_FULL_CONTEXT)
			least = min_not_zero(least, ns);
	of_node_put(node);
	return least / NSEC_PER_USEC;
}

static void detect(struct pmc_pmu *pmu)
{
	/* A fault on one of the module's own pages gets there, and would wait for itself. */
	static const char *const in_hash_faults[] = {
		"hash_fault", "hcall_entry", "hcall_exit", "tlbie", NULL
	};

	pmu->cpu_family = PVR_VER(mfspr(SPRN_PVR));
	pmu->cpu_model = PVR_REV(mfspr(SPRN_PVR));
	pmu->stack_ops = &pmc_powerpc_stack_ops;
	pmu->unsampled = radix_enabled() ? NULL : in_hash_faults;
	pmu->flags = PMC_PMU_F_STACKS;
	if (!pmc_power_choose(mfspr(SPRN_PVR))) {
		snprintf(pmu->name, sizeof(pmu->name),
			 "pmcmod knows the PMUs of POWER8 to Power11, and this is a %s",
			 cur_cpu_spec->cpu_name);
		return;
	}
	/* Its events stay its own then, but some of their registers are out of reach. */
	if (pmc_power.kind != kind_of_architecture()) {
		snprintf(pmu->name, sizeof(pmu->name),
			 "this %s runs in the compatibility mode of an older one", pmc_power.name);
		return;
	}

	strscpy(pmu->name, pmc_power.name, sizeof(pmu->name));
	pmu->ops = &ops;
	pmu->kind = pmc_power.kind;
	pmu->sampler_ops = &pmc_power_sampler_ops;
	pmu->precision = PMC_PRECISE_EXACT;
	pmu->flags |= PMC_PMU_F_BORROWS | PMC_PMU_F_SAMPLES;
	if (!cpu_has_feature(CPU_FTR_HVMODE))
		pmu->flags |= PMC_PMU_F_HYPERVISOR_MODE;
	pmu->split = PMC_SPLIT_APART;
	pmu->shared_split = PMC_SPLIT_APART;
	pmu->perf_init = "power_pmu_event_init";
	pmu->perf_writers[0] = "power_pmu_disable";
	pmu->perf_no_room = "power_pmu_cancel_txn";
	pmu->counters = BIT(POWER_NR_PMCS) - 1;
	pmu->general = BIT(POWER_NR_PMCS - 2) - 1;	/* the last two have one event each */
	pmu->width = 32;
	pmu->bits_for_sampling = 1;
	pmu->max_events_per_ns = PMC_USUAL_EVENTS_PER_NS;
	pmu->lossy_idle_us = lossy_idle_us();
	pmu->instructions = 0x2;
	pmu->cycles = 0x1e;
}

const struct pmc_pmu *pmc_arch_pmu(void)
{
	static struct pmc_pmu pmu;

	DO_ONCE_SLEEPABLE(detect, &pmu);
	return &pmu;
}
