/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMC_CORE_ACTIVE_CONFIG_H
#define PMC_CORE_ACTIVE_CONFIG_H

#include <linux/cpumask.h>

#include "multiplex.h"

struct pmc_config;
struct pmc_ksession;

/* The one in use, and the one that is prepared to replace it. */
#define PMC_NR_ACTIVE 2

/* The turn of an active configuration's @pause. */
#define PMC_PAUSE PMC_MAX_TURNS

/* What a context switch has to do. */
enum pmc_switch_path {
	PMC_PATH_FULL,
	PMC_PATH_OWNERS,	/* give time and counts to one session */
	PMC_PATH_VCPU,		/* the same for both domains, which cycles tell apart */
	PMC_PATH_SUMS,		/* as for owners, but it tells neither tasks nor guests apart */
};

/* The counters that the module has got. */
struct pmc_claim {
	const struct pmc_pmu_ops *ops;	/* NULL without any */
	u64 counters;
	enum pmc_split split;
	bool yields;	/* they are idle ones, to be left as soon as perf comes */
};

/* Who counts, and with what. Constant while any CPU or vCPU uses it. */
struct pmc_active_config {
	unsigned int index;		/* below PMC_NR_ACTIVE */
	unsigned int nr_sessions;
	struct pmc_ksession *sessions[PMC_MAX_SESSIONS];	/* the oldest first */
	struct pmc_claim claim;
	u64 counter_mask;
	u64 wrap_guard_ns;
	bool shared;			/* the counters are perf's */
	unsigned int nr_sampling;	/* sessions that sample, by whatever */
	bool splits_guests;		/* some session wants them apart from the host */
	unsigned int nr_hit_slots;
	enum pmc_switch_path path;
	struct cpumask cpus;
	struct cpumask sampled_cpus;	/* those on which some session samples by the PMU */
	struct pmc_plan pause;		/* has no counters */
	struct pmc_mux mux;	/* one empty plan without counters */

	/* The hardware events of all sessions, in their order. */
	struct pmc_event events[PMC_MAX_EVENTS];
};

#define pmc_for_each_session(session, active)					\
	for (struct pmc_ksession *const *__at = (active)->sessions;		\
	     __at < (active)->sessions + (active)->nr_sessions && ((session) = *__at, true); \
	     __at++)

/* @active may be NULL. */
static inline bool pmc_active_has_cpu(const struct pmc_active_config *active, unsigned int cpu)
{
	return active && cpumask_test_cpu(cpu, &active->cpus);
}

/* Likewise. */
static inline bool pmc_active_has_session(const struct pmc_active_config *active,
					  const struct pmc_ksession *session)
{
	unsigned int i;

	for (i = 0; active && i < active->nr_sessions; i++)
		if (active->sessions[i] == session)
			return true;
	return false;
}

#endif /* PMC_CORE_ACTIVE_CONFIG_H */
