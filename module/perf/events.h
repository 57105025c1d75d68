/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMC_PERF_EVENTS_H
#define PMC_PERF_EVENTS_H

#include <linux/perf_event.h>

#include "module/core/pmu.h"

/* Only those that run on a CPU. */
extern const struct pmc_pmu_ops pmc_perf_ops;

/* Under the engine's lock, for a configuration that has been planned. They may sleep. */
int pmc_perf_claim(const struct pmc_active_config *active, struct pmc_error *err);
int pmc_perf_check(const struct pmc_active_config *active, struct pmc_error *err);
bool pmc_perf_open_trial(const struct pmc_plan *plan, unsigned int cpu);
void pmc_perf_release(void);

/* In this order around @cpu's counting, while it cannot come or go. They may sleep. */
void pmc_perf_create(const struct pmc_active_config *active, unsigned int cpu);
void pmc_perf_enable(const struct pmc_active_config *active, unsigned int cpu);
void pmc_perf_stop_worker(const struct pmc_active_config *active, unsigned int cpu);	/* optional */
void pmc_perf_disable(const struct pmc_active_config *active, unsigned int cpu);	/* optional */
void pmc_perf_destroy(const struct pmc_active_config *active, unsigned int cpu);

/* With interrupts off. After the first two, this CPU will soon move on to the next turn. */
void pmc_perf_request_rotation(void);
void pmc_perf_restart(const struct pmc_active_config *active);
bool pmc_perf_is_ready(const struct pmc_plan *plan, unsigned int cpu);
bool pmc_perf_all_active(void);

/* In any context but NMI, and not under a runqueue's lock. */
void pmc_perf_make_room(void);
bool pmc_perf_owns(const struct perf_event *event);

/* For events.c, with the claim. */
int pmc_perf_read_init(void);
void pmc_perf_read_exit(void);

/* For samplers that have a frequency; with interrupts off or in NMI context. */
struct perf_event *pmc_perf_sampler(const struct pmc_plan *plan, unsigned int i);
u64 pmc_perf_count(const struct pmc_plan *plan, unsigned int i);
u64 pmc_perf_load(struct perf_event *event, u32 left);

/* By perf's private mark. */
static inline bool pmc_perf_is_throttled(const struct perf_event *event)
{
	return event->hw.interrupts == ~0ULL;
}

/* The one of pmc_perf_ops that a switch calls. */
u64 pmc_perf_read_deltas(const struct pmc_plan *plan, u64 *last, u64 *deltas);

/* For read.c. A turn's counters and then the samplers; NULL where there is none. */
struct perf_event *pmc_perf_event(const struct pmc_plan *plan, unsigned int cpu, unsigned int i);

#endif /* PMC_PERF_EVENTS_H */
