/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMC_ENGINE_H
#define PMC_ENGINE_H

#include <linux/cpumask.h>
#include <linux/list.h>

#include "schedule.h"
#include "uapi/pmcmod_stream.h"

struct pmc_session;

/* Constant while any CPU counts, but for the subscribers, which are under RCU. */
struct pmc_engine {
	struct list_head subscribers;
	const struct pmc_pmu_ops *ops;	/* NULL unless the PMU is claimed */
	const struct pmc_pmu *pmu;
	bool shared;			/* those are perf's counters */
	bool samples;
	bool batches;			/* some samplers write to a buffer */
	u32 side_band;
	bool cgroups;			/* owners are named with theirs */
	u64 counter_mask;
	u64 wrap_guard_ns;	/* 0 without counters */
	struct cpumask cpus;
	struct pmc_schedule schedule;	/* one empty plan without counters */
};

extern struct pmc_engine pmc_engine;

int pmc_engine_get(struct pmc_session *session, struct pmc_error *err);
void pmc_engine_put(struct pmc_session *session);
void pmc_engine_subscribe(struct pmc_session *session);
void pmc_engine_unsubscribe(struct pmc_session *session);

u32 pmc_engine_marker_flags(unsigned int cpu);
void pmc_engine_broadcast(const struct pmc_record *record);

#endif /* PMC_ENGINE_H */
