/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMC_PERF_DEMAND_H
#define PMC_PERF_DEMAND_H

#include <linux/types.h>

struct pmc_perf_set;

/* Of perf's users, on a CPU. It is one word, to be read and compared at once. */
union pmc_demand {
	struct {
		u32 number;	/* of counters */
		u32 counters;	/* a bit for each that some event cannot do without */
	};
	u64 any;
};

/* These may sleep. The last two are called under the engine's lock. */
bool pmc_demand_exists(void);
void pmc_demand_watch(void);
void pmc_demand_unwatch(void);

/* In any context. */
union pmc_demand pmc_demand_on(unsigned int cpu);
bool pmc_demand_has_changed(const struct pmc_perf_set *set);

#endif /* PMC_PERF_DEMAND_H */
