/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMC_PERF_EVENTS_H
#define PMC_PERF_EVENTS_H

#include <linux/perf_event.h>
#include <linux/workqueue.h>

#include "module/core/percpu.h"
#include "demand.h"

/* What a CPU's worker is to do, besides making room. */
enum { PMC_PERF_ROTATE, PMC_PERF_RESTART };

/* One configuration's events on one CPU. One that could not be made is NULL. */
struct pmc_perf_set {
	struct perf_event *counters[PMC_MAX_TURNS][PMC_MAX_COUNTERS];
	struct perf_event *samplers[PMC_MAX_SAMPLERS];
	struct delayed_work work;
	unsigned long requests;
	unsigned int cpu;
	union pmc_demand demand;	/* that the events now leave room for */
	unsigned int first;	/* only grows; the counter that is first in line in a shortage */
	const struct pmc_active_config *active;	/* for as long as turns go on */
};

/* Of the turn that a CPU has started. */
struct pmc_perf_reading {
	struct perf_event *event;
	u64 stamp;	/* its tstamp, as of the next */
	u64 off_ns;	/* since an arbitrary time */
};

struct pmc_perf_cpu {
	struct pmc_perf_reading readings[PMC_MAX_COUNTERS];
	struct pmc_perf_set sets[PMC_NR_ACTIVE];
};

/* While the PMU is shared. */
extern struct pmc_perf_cpu __percpu *pmc_perf_cpus;

/* Under the engine's lock, for a configuration that has been planned. They may sleep. */
int pmc_perf_init(const struct pmc_active_config *active, perf_overflow_handler_t on_overflow,
		  work_func_t worker, struct pmc_error *err);
int pmc_perf_check(const struct pmc_active_config *active, struct pmc_error *err);
void pmc_perf_exit(void);
struct perf_event *pmc_perf_open_idle(void);

/* While @cpu cannot come or go. They may sleep. */
int pmc_perf_create(const struct pmc_active_config *active, unsigned int cpu);
int pmc_perf_create_counters(const struct pmc_plan *plan, unsigned int cpu);
void pmc_perf_stop_worker(const struct pmc_active_config *active, unsigned int cpu);
void pmc_perf_destroy(const struct pmc_active_config *active, unsigned int cpu);

/* With interrupts off. After the first two, this CPU will soon move on to the next turn. */
void pmc_perf_request_rotation(void);
void pmc_perf_restart(const struct pmc_active_config *active);
bool pmc_perf_is_ready(const struct pmc_plan *plan, unsigned int cpu);

/* In any context but NMI. The first is not for a caller with a runqueue's lock. */
void pmc_perf_wake(struct pmc_perf_set *set);
bool pmc_perf_owns(const struct perf_event *event);

static inline struct pmc_perf_set *pmc_perf_set_at(unsigned int cpu, unsigned int index)
{
	return &per_cpu_ptr(pmc_perf_cpus, cpu)->sets[index];
}

static inline struct pmc_perf_set *pmc_perf_set(const struct pmc_active_config *active,
						unsigned int cpu)
{
	return pmc_perf_set_at(cpu, active->index);
}

static inline unsigned int pmc_perf_nr_samplers(const struct pmc_plan *plan, unsigned int cpu)
{
	return cpumask_test_cpu(cpu, &plan->active->sampled_cpus) ? pmc_nr_all_samplers(plan) : 0;
}

static inline unsigned int pmc_perf_nr_events(const struct pmc_plan *plan, unsigned int cpu)
{
	return plan->nr_counters + pmc_perf_nr_samplers(plan, cpu);
}

/* A turn's counters and then the samplers; NULL where there is none. */
static inline struct perf_event *pmc_perf_event(const struct pmc_plan *plan, unsigned int cpu,
						unsigned int i)
{
	struct pmc_perf_set *set = pmc_perf_set(plan->active, cpu);

	return i < plan->nr_counters ? set->counters[plan->turn][i] :
				       set->samplers[i - plan->nr_counters];
}

/* The plan that @cpu will have after so many rotations. */
static inline const struct pmc_plan *pmc_perf_plan(const struct pmc_active_config *active,
						   unsigned int cpu, unsigned int rotations)
{
	const struct pmc_mux *mux = &active->mux;

	return &mux->plans[(pmc_cpu_turn(cpu, active) + rotations) % mux->nr_turns];
}

#endif /* PMC_PERF_EVENTS_H */
