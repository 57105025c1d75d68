/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMC_CORE_STATE_H
#define PMC_CORE_STATE_H

#include <linux/list.h>

#include "pmu.h"
#include "uapi/pmcmod_stream.h"

struct pmc_ksession;
struct task_struct;

/* Changes under the engine's lock, while CPUs count. They go by their configurations. */
struct pmc_engine {
	struct list_head sessions;	/* under RCU */
	const struct pmc_pmu *pmu;
	struct workqueue_struct *workqueue;
	bool batches;			/* some samplers write to a buffer */
	/* What any session wants. Hooks read these without the lock. */
	u32 side_band;
	bool cgroups;			/* owners are named with theirs */
};

extern struct pmc_engine pmc_engine;

/* @side_band has bits of PMC_SIDE_*. */
static inline bool pmc_anyone_wants(u32 side_band)
{
	return READ_ONCE(pmc_engine.side_band) & side_band;
}

int pmc_engine_init(void);
void pmc_engine_exit(void);

int pmc_engine_join(struct pmc_ksession *session, struct pmc_error *err);
u64 pmc_engine_leave(struct pmc_ksession *session);

/* In any context but NMI. */
void pmc_engine_kick(void);
void pmc_need_entry_exit(void);
bool pmc_anyone_targets(const struct task_struct *task);
void pmc_engine_broadcast(const struct pmc_record *record);

#endif /* PMC_CORE_STATE_H */
