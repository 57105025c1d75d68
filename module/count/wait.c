// SPDX-License-Identifier: GPL-2.0-only
/*
 * The time in which a counter did not count for a slice: because perf gave it to
 * someone else, or because someone wrote to it. Few slices have any, so the others
 * leave these values out of their charge.
 */
#include <linux/math64.h>

#include "slice.h"

/* The scheduler's clock may be as coarse as the tick. */
#define CLOCK_SLACK_NS (10 * NSEC_PER_MSEC)

/* Until each session's next marker. Those that have waits can be told of a lesser loss. */
void pmc_mark_taken(struct pmc_cpu *c, bool only_without_waits)
{
	struct pmc_ksession *session;
	struct pmc_session_cpu *scpu;

	pmc_for_each_session(session, c->plan->active) {
		scpu = pmc_session_here(session);
		if (scpu && pmc_session_has_counters(session) &&
		    !(only_without_waits && session->config.nr_waits))
			scpu->passing_flags |= PMC_MARKER_PMU_TAKEN;
	}
}

/* The slice's time and deltas are in its values. */
void pmc_find_waits(struct pmc_cpu *c)
{
	u64 *counts = &c->values[PMC_COUNTER_SLOT(0)], *waits = &c->values[PMC_WAIT_SLOT(0)];
	u64 time = c->values[PMC_SW_TIME];
	u64 most = (time + CLOCK_SLACK_NS) * pmc_engine.pmu->max_events_per_ns;
	struct pmc_subscriber *sub;
	unsigned int i;

	if (c->ops->waits)
		c->ops->waits(c->plan, c->delta.time, waits);
	for (i = 0; i < c->plan->nr_counters; i++) {
		counts[i] &= c->plan->counter_mask;
		if (counts[i] <= most)
			continue;
		counts[i] = 0;
		c->guest[i] = 0;
		waits[i] = time;
	}
	for (i = 0; i < pmc_nr_plan_events(c->plan); i++) {
		waits[i] = min(waits[i], time);
		c->waited |= !!waits[i];
	}
	if (!c->waited)
		return;

	pmc_mark_taken(c, true);
	for (sub = c->subs; sub->table; sub++)
		sub->nr_values = sub->table->nr_values;
}

void pmc_forget_waits(struct pmc_cpu *c)
{
	struct pmc_subscriber *sub;

	c->waited = false;
	memset(&c->values[PMC_WAIT_SLOT(0)], 0, PMC_MAX_COUNTERS * sizeof(u64));
	for (sub = c->subs; sub->table; sub++)
		sub->nr_values = sub->layout->nr_values;
}

/* Nothing says when a counter was off, so each domain gets its share, and never none. */
static u64 share_of(u64 wait, u64 part, u64 whole)
{
	return wait && part ? max(mul_u64_u64_div_u64(wait, part, whole), 1ULL) : 0;
}

/* For the guest's charge. The waits of the whole slice are kept in @c->scratch. */
void pmc_guest_waits(struct pmc_cpu *c)
{
	u64 guest_ns = c->values[PMC_GUEST_TIME_SLOT], time = guest_ns + c->values[PMC_SW_TIME];
	u64 *waits = &c->values[PMC_WAIT_SLOT(0)];
	unsigned int i;

	for (i = 0; i < pmc_nr_plan_events(c->plan); i++) {
		c->scratch[i] = waits[i];
		waits[i] = share_of(waits[i], guest_ns, time);
	}
}

/* After that, for the host's. Twins that ran at different times have no difference. */
void pmc_host_waits(struct pmc_cpu *c)
{
	u64 *waits = &c->values[PMC_WAIT_SLOT(0)], host_ns = c->values[PMC_SW_TIME];
	const struct pmc_plan *plan = c->plan;
	unsigned int i;

	for (i = 0; i < pmc_nr_plan_events(plan); i++)
		waits[i] = c->scratch[i] ? min(max(c->scratch[i] - waits[i], 1ULL), host_ns) : 0;
	for (i = 0; i < plan->nr_twins; i++) {
		struct pmc_twins twins = plan->twins[i];

		if (c->scratch[twins.both] || c->scratch[twins.guest]) {
			c->values[PMC_COUNTER_SLOT(twins.both)] = 0;
			waits[twins.both] = host_ns;
		}
	}
}
