/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMC_CORE_ACTIVE_CONFIG_H
#define PMC_CORE_ACTIVE_CONFIG_H

#include <linux/cpumask.h>

#include "multiplex.h"

struct pmc_config;
struct pmc_session;

/* The one that is followed, and the one that is drawn up to replace it. */
#define PMC_NR_ROSTERS 2

/* The turn of a roster's @pause. */
#define PMC_PAUSE PMC_MAX_TURNS

/* What a context switch has to do. */
enum pmc_needs {
	PMC_NEEDS_ALL,
	PMC_NEEDS_OWNERS,	/* give time and counts to one session */
	PMC_NEEDS_VCPU,		/* the same for both domains, which cycles tell apart */
	PMC_NEEDS_SUMS,		/* as for owners, but it tells neither tasks nor guests apart */
};

/* The counters that the module has got. */
struct pmc_claim {
	const struct pmc_pmu_ops *ops;	/* NULL without any */
	u64 counters;
	enum pmc_split split;
	bool yields;	/* they are idle ones, to be left as soon as perf comes */
};

/* Who counts, and with what. Constant while any CPU or vCPU follows it. */
struct pmc_roster {
	unsigned int index;		/* below PMC_NR_ROSTERS */
	unsigned int nr_sessions;
	struct pmc_session *sessions[PMC_MAX_SESSIONS];	/* the oldest first */
	struct pmc_claim claim;
	u64 counter_mask;
	u64 wrap_guard_ns;
	bool shared;			/* the counters are perf's */
	struct pmc_session *sampler;	/* the one that samples, if any */
	bool tells_guests;		/* some session wants them apart from the host */
	enum pmc_needs needs;
	struct cpumask cpus;
	struct pmc_plan pause;		/* has no counters */
	struct pmc_schedule schedule;	/* one empty plan without counters */

	/* The hardware events of all sessions, in their order. */
	struct pmc_event events[PMC_MAX_EVENTS];
};

#define pmc_for_each_session(session, roster)					\
	for (struct pmc_session *const *__at = (roster)->sessions;		\
	     __at < (roster)->sessions + (roster)->nr_sessions && ((session) = *__at, true); \
	     __at++)

/* @roster may be NULL. */
static inline bool pmc_roster_has_cpu(const struct pmc_roster *roster, unsigned int cpu)
{
	return roster && cpumask_test_cpu(cpu, &roster->cpus);
}

bool pmc_tells_guests(const struct pmc_config *config);

void pmc_roster_begin(struct pmc_roster *roster, const struct pmc_roster *from,
		      const struct pmc_session *but);
void pmc_roster_add(struct pmc_roster *roster, struct pmc_session *session);
int pmc_roster_plan(struct pmc_roster *roster, const struct pmc_claim *claim,
		    struct pmc_error *err);

#endif /* PMC_CORE_ACTIVE_CONFIG_H */
