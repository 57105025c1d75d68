/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMC_PERF_YIELD_H
#define PMC_PERF_YIELD_H

#include "module/core/active-config.h"

/*
 * Under the engine's lock, around the time in which CPUs have a yielding claim. @leave is
 * called on a CPU whose registers perf is about to write.
 */
int pmc_yield_watch(const struct pmc_active_config *active, void (*leave)(void),
		    struct pmc_error *err);
void pmc_yield_unwatch(void);

/* With interrupts off, on a CPU that has none of our counters running. */
bool pmc_yield_check(const struct pmc_claim *claim);

/* In any context but NMI. */
void pmc_yield_request(void);
bool pmc_yield_is_due(void);
bool pmc_yield_was_missed(void);

#endif /* PMC_PERF_YIELD_H */
