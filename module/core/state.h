/* SPDX-License-Identifier: GPL-2.0-only */
/* What exists once for all sessions, and is read on every layer. */
#ifndef PMC_CORE_STATE_H
#define PMC_CORE_STATE_H

#include <linux/list.h>
#include <linux/workqueue.h>

#include "uapi/pmcmod_stream.h"
#include "pmu.h"

struct pmc_ksession;
struct task_struct;

/*
 * Changes under the engine's lock, except that @mediated has mediation_lock and @kvm_unseen
 * has none. A CPU that counts goes by its active configuration.
 */
struct pmc_engine {
	struct list_head sessions;	/* under RCU */
	const struct pmc_pmu *pmu;
	struct workqueue_struct *workqueue;
	bool batches;			/* some samplers write to a buffer */

	/* Hooks read the rest without a lock. These two are what any session wants. */
	u32 side_band;
	bool cgroups;			/* owners are named with theirs */

	bool entry_exit_hooked;		/* as the CPUs are to believe */
	bool kvm_unseen;		/* some guest runs unnoticed; any CPU sets it */
	bool mediated;			/* KVM gives the PMU's registers to guests */
};

extern struct pmc_engine pmc_engine;

/* @side_band has bits of PMC_SIDE_*. */
static inline bool pmc_anyone_wants(u32 side_band)
{
	return READ_ONCE(pmc_engine.side_band) & side_band;
}

/* If so, a CPU that starts has to leave its PMU alone. */
static inline bool pmc_pmu_mediated(void)
{
	return READ_ONCE(pmc_engine.mediated);
}

static inline bool pmc_kvm_unseen(void)
{
	return READ_ONCE(pmc_engine.kvm_unseen);
}

/* No figure can be trusted from here on. */
static inline void pmc_kvm_set_unseen(void)
{
	WRITE_ONCE(pmc_engine.kvm_unseen, true);
}

static inline u32 pmc_kvm_marker_flags(void)
{
	return (pmc_kvm_unseen() ? PMC_MARKER_KVM_UNSEEN : 0) |
	       (pmc_pmu_mediated() ? PMC_MARKER_MEDIATED : 0);
}

int pmc_worker_init(work_func_t reconfigure);
void pmc_worker_exit(void);

/* In any context but NMI. */
void pmc_worker_kick(void);
void pmc_worker_schedule(unsigned long delay);
void pmc_need_entry_exit(void);
bool pmc_entry_exit_needed(void);
void pmc_forget_entry_exit(void);
bool pmc_anyone_targets(const struct task_struct *task);

#endif /* PMC_CORE_STATE_H */
