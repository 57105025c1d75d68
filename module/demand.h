/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMC_DEMAND_H
#define PMC_DEMAND_H

#include <linux/types.h>

/* These may sleep. The last two are called under the engine's lock. */
unsigned int pmc_demand_survey(void);
void pmc_demand_watch(void);
void pmc_demand_unwatch(void);

/* In any context. */
unsigned int pmc_demand_on(unsigned int cpu);

#endif /* PMC_DEMAND_H */
