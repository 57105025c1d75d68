/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMC_PERF_ENABLE_H
#define PMC_PERF_ENABLE_H

#include "events.h"

/* All may sleep. These three are called while @cpu cannot come or go. */
void pmc_perf_enable(const struct pmc_active_config *active, unsigned int cpu);
void pmc_perf_disable(const struct pmc_active_config *active, unsigned int cpu);
bool pmc_perf_open_selftest(const struct pmc_plan *plan, unsigned int cpu);

/* For a CPU's worker. */
bool pmc_perf_plan_on(const struct pmc_plan *plan, struct pmc_perf_set *set);
void pmc_perf_plan_off(const struct pmc_plan *plan, unsigned int cpu, bool samplers_too);

#endif /* PMC_PERF_ENABLE_H */
