/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMC_PERF_CORE_PMUS_H
#define PMC_PERF_CORE_PMUS_H

#include <linux/types.h>

struct perf_event;

/* Arrow Lake H has three. */
#define PMC_MAX_CORE_PMUS 4

/* While @cpu cannot come or go. They may sleep. */
struct perf_event *pmc_perf_open_idle_on(unsigned int cpu);
int pmc_core_pmu_find(unsigned int cpu);

/* In any context. The first two give an index, which is 0 for PERF_TYPE_RAW's. */
unsigned int pmc_core_pmu_of_cpu(unsigned int cpu);
unsigned int pmc_core_pmu_of_event(const struct perf_event *event);
u32 pmc_core_pmu_type(unsigned int index);

#endif /* PMC_PERF_CORE_PMUS_H */
