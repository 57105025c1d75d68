// SPDX-License-Identifier: GPL-2.0-only
/*
 * perf's PMUs for the cores. A hybrid CPU has one for each type of core, and only one of
 * those is PERF_TYPE_RAW. The others' types are given out at boot, and no function tells
 * them. But perf finds a CPU's own PMU for a generic event, and that event then does.
 *
 * These PMUs are never unregistered, so what has been found stays true.
 */
#include <linux/mutex.h>
#include <linux/perf_event.h>

#include "module/core/state.h"
#include "core-pmus.h"

static struct {
	const struct pmu *pmu;	/* NULL for the first, which is all but the others */
	u32 type;
} core_pmus[PMC_MAX_CORE_PMUS] = { { .type = PERF_TYPE_RAW } };

static DEFINE_PER_CPU(u8, core_pmu_index);
static struct cpumask found;
static DEFINE_MUTEX(find_lock);	/* for writing those three */

/* One for cycles that is never enabled, but has perf reserve the PMU. */
struct perf_event *pmc_perf_open_idle_on(unsigned int cpu)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_HARDWARE,
		.config = PERF_COUNT_HW_CPU_CYCLES,
		.size = sizeof(attr),
		.pinned = 1,
		.disabled = 1,
	};

	return perf_event_create_kernel_counter(&attr, cpu, NULL, NULL, NULL);
}

/* Returns its index. */
static int note(const struct pmu *pmu)
{
	unsigned int i;

	if (pmu->type == PERF_TYPE_RAW)
		return 0;
	for (i = 1; i < PMC_MAX_CORE_PMUS; i++) {
		if (!core_pmus[i].pmu) {
			core_pmus[i].type = pmu->type;
			/* Pairs with the load in pmc_core_pmu_of_event(). */
			smp_store_release(&core_pmus[i].pmu, pmu);
		}
		if (core_pmus[i].pmu == pmu)
			return i;
	}
	return -E2BIG;
}

static int ask_perf(unsigned int cpu)
{
	struct perf_event *event = pmc_perf_open_idle_on(cpu);
	int index;

	if (IS_ERR(event))
		return PTR_ERR(event);
	index = note(event->pmu);
	perf_event_release_kernel(event);
	if (index < 0)
		return index;
	WRITE_ONCE(per_cpu(core_pmu_index, cpu), index);
	cpumask_set_cpu(cpu, &found);
	return 0;
}

int pmc_core_pmu_find(unsigned int cpu)
{
	int ret = 0;

	if (!(pmc_engine.pmu->flags & PMC_PMU_F_HYBRID))
		return 0;
	mutex_lock(&find_lock);
	if (!cpumask_test_cpu(cpu, &found))
		ret = ask_perf(cpu);
	mutex_unlock(&find_lock);
	return ret;
}

unsigned int pmc_core_pmu_of_cpu(unsigned int cpu)
{
	return READ_ONCE(per_cpu(core_pmu_index, cpu));
}

/* Also 0 for an event of no core PMU, whose pointer is not followed. */
unsigned int pmc_core_pmu_of_event(const struct perf_event *event)
{
	unsigned int i;

	for (i = 1; i < PMC_MAX_CORE_PMUS; i++)
		/* Its type is there by then; see note(). */
		if (event->pmu == smp_load_acquire(&core_pmus[i].pmu))
			return i;
	return 0;
}

u32 pmc_core_pmu_type(unsigned int index)
{
	return core_pmus[index].type;
}
