/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMC_CORE_MULTIPLEX_H
#define PMC_CORE_MULTIPLEX_H

#include "pmu.h"

/* The multiplexing schedule: plans that take turns on the counters, the same on every CPU. */
struct pmc_mux {
	unsigned int nr_turns;
	struct pmc_plan plans[PMC_MAX_TURNS];
	/* Where each hardware event's value is; PMC_ZERO_SLOT out of its turns. */
	u8 slots[PMC_MAX_TURNS][PMC_MAX_EVENTS];

	struct pmc_event scratch[PMC_MAX_EVENTS];	/* too large for the stack */
};

int pmc_mux_schedule(struct pmc_mux *mux, const struct pmc_pmu_ops *ops,
		     const struct pmc_constraints *constraints, struct pmc_event *events,
		     unsigned int nr_events, struct pmc_error *err);

#endif /* PMC_CORE_MULTIPLEX_H */
