/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMC_PERF_READ_H
#define PMC_PERF_READ_H

#include <linux/perf_event.h>

#include "module/core/pmu.h"

/* Only those that run on a CPU. */
extern const struct pmc_pmu_ops pmc_perf_ops;

/* The one of them that a switch calls. */
u64 pmc_perf_read_deltas(const struct pmc_plan *plan, u64 *last, u64 *deltas);

/* For samplers that have a frequency; with interrupts off or in NMI context. */
struct perf_event *pmc_perf_sampler(const struct pmc_plan *plan, unsigned int i);
u64 pmc_perf_count(const struct pmc_plan *plan, unsigned int i);
u64 pmc_perf_load(struct perf_event *event, u32 left, bool in_handler);

/* By perf's private mark. */
static inline bool pmc_perf_is_throttled(const struct perf_event *event)
{
	return event->hw.interrupts == ~0ULL;
}

#endif /* PMC_PERF_READ_H */
