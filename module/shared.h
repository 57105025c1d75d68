/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMC_SHARED_H
#define PMC_SHARED_H

#include <linux/perf_event.h>

#include "pmu.h"

/* Only those that run on a CPU. */
extern const struct pmc_pmu_ops pmc_shared_ops;

/* Under the engine's lock, for a roster that has been planned. They may sleep. */
int pmc_shared_claim(const struct pmc_roster *roster, struct pmc_error *err);
int pmc_shared_check(const struct pmc_roster *roster, struct pmc_error *err);
bool pmc_shared_open_trial(const struct pmc_plan *plan, unsigned int cpu);
void pmc_shared_release(void);

/* In this order around @cpu's counting, while it cannot come or go. They may sleep. */
void pmc_shared_create(const struct pmc_roster *roster, unsigned int cpu);
void pmc_shared_enable(const struct pmc_roster *roster, unsigned int cpu);
void pmc_shared_end_turns(const struct pmc_roster *roster, unsigned int cpu);	/* optional */
void pmc_shared_disable(const struct pmc_roster *roster, unsigned int cpu);	/* optional */
void pmc_shared_destroy(const struct pmc_roster *roster, unsigned int cpu);

/* With interrupts off. After the first two, this CPU will soon move on to the next turn. */
void pmc_shared_next_turn(void);
void pmc_shared_restart(const struct pmc_roster *roster);
bool pmc_shared_is_ready(const struct pmc_plan *plan, unsigned int cpu);
bool pmc_shared_all_active(void);

/* In any context but NMI, and not under a runqueue's lock. */
void pmc_shared_make_room(void);
bool pmc_shared_owns(const struct perf_event *event);

/* For shared.c, with the claim. */
int pmc_shared_read_init(void);
void pmc_shared_read_exit(void);

/* For samplers that have a frequency; with interrupts off or in NMI context. */
struct perf_event *pmc_shared_sampler(const struct pmc_plan *plan, unsigned int i);
u64 pmc_shared_count(const struct pmc_plan *plan, unsigned int i);
u64 pmc_shared_load(struct perf_event *event, u32 left, bool in_handler);

/* By perf's private mark. */
static inline bool pmc_shared_is_throttled(const struct perf_event *event)
{
	return event->hw.interrupts == ~0ULL;
}

/* The one of pmc_shared_ops that a switch calls. */
u64 pmc_shared_advance(const struct pmc_plan *plan, u64 *last, u64 *gains);

/* For shared-read.c. A turn's counters and then the samplers; NULL where there is none. */
struct perf_event *pmc_shared_event(const struct pmc_plan *plan, unsigned int cpu, unsigned int i);

#endif /* PMC_SHARED_H */
