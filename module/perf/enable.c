// SPDX-License-Identifier: GPL-2.0-only
/* Which of our perf events are on: those of the present turn that others leave room for. */
#include "enable.h"

static const struct pmc_counter *counter_at(const struct pmc_plan *plan, unsigned int i)
{
	return i < plan->nr_counters ? &plan->counters[i] : &plan->samplers[i - plan->nr_counters];
}

static bool is_general(const struct pmc_counter *counter)
{
	return pmc_engine.pmu->general & BIT_ULL(counter->index);
}

/* These give a bit for each of pmc_perf_event(). */
static unsigned long placed_on(const struct pmc_plan *plan, const struct pmc_perf_set *set,
			       u64 counters)
{
	unsigned long bits = 0;
	unsigned int i;

	for (i = 0; i < pmc_perf_nr_events(plan, set->cpu); i++)
		if (counters & BIT_ULL(counter_at(plan, i)->index))
			bits |= BIT(i);
	return bits;
}

/*
 * Those that others leave room for. Samplers come first, and last the counters that
 * were only spare. A fixed counter is seldom wanted.
 */
static unsigned long choose(const struct pmc_plan *plan, const struct pmc_perf_set *set)
{
	int room = hweight64(plan->constraints.counters & pmc_engine.pmu->general) -
		   set->demand.number;
	unsigned int samplers = pmc_perf_nr_samplers(plan, set->cpu), n = plan->nr_required, i, at;
	unsigned long barred = placed_on(plan, set, set->demand.counters), chosen = 0;

	if (!set->demand.any)
		return ~0UL;
	/* A unit of its own is not among what others are short of. */
	if (room < 0)
		barred |= placed_on(plan, set, ~(u64)pmc_engine.pmu->unit);
	room -= plan->nr_helpers;
	for (i = 0; i < pmc_perf_nr_events(plan, set->cpu); i++) {
		at = i < samplers ? plan->nr_counters + i : i - samplers;
		if (at < n)
			at = (set->first + at) % n;
		if (!(barred & BIT(at)) && (!is_general(counter_at(plan, at)) || room-- > 0))
			chosen |= BIT(at);
	}
	return chosen;
}

static void switch_events(const struct pmc_plan *plan, unsigned int cpu, unsigned long which,
			  void (*fn)(struct perf_event *event))
{
	unsigned int i;

	for_each_set_bit(i, &which, pmc_perf_nr_events(plan, cpu))
		if (pmc_perf_event(plan, cpu, i))
			fn(pmc_perf_event(plan, cpu, i));
}

/* Returns false if the counters that the plan requires have to change places. */
bool pmc_perf_plan_on(const struct pmc_plan *plan, struct pmc_perf_set *set)
{
	unsigned long required, chosen;

	WRITE_ONCE(set->demand.any, pmc_demand_on(set->cpu).any);
	required = (BIT(plan->nr_required) - 1) & ~placed_on(plan, set, set->demand.counters);
	chosen = choose(plan, set);
	switch_events(plan, set->cpu, ~chosen, perf_event_disable);
	switch_events(plan, set->cpu, chosen, perf_event_enable);
	return (chosen & required) == required || !(chosen & required);
}

void pmc_perf_plan_off(const struct pmc_plan *plan, unsigned int cpu, bool samplers_too)
{
	switch_events(plan, cpu, samplers_too ? ~0UL : BIT(plan->nr_counters) - 1,
		      perf_event_disable);
}

void pmc_perf_enable(const struct pmc_active_config *active, unsigned int cpu)
{
	struct pmc_perf_set *set = pmc_perf_set(active, cpu);
	bool settled;

	set->requests = 0;
	settled = pmc_perf_plan_on(pmc_perf_plan(active, cpu, 0), set);
	/* Either demand.c finds the configuration, or this finds the new demand. */
	smp_store_mb(set->active, active);
	if (!settled || pmc_demand_has_changed(set))
		pmc_perf_wake(set);
}

void pmc_perf_disable(const struct pmc_active_config *active, unsigned int cpu)
{
	pmc_perf_plan_off(pmc_perf_plan(active, cpu, 0), cpu, true);
}

/*
 * For the self-test, whose plan is no turn. Returns false if others leave no room for it.
 * pmc_perf_destroy() follows in any case.
 */
bool pmc_perf_open_selftest(const struct pmc_plan *plan, unsigned int cpu)
{
	struct pmc_perf_set *set = pmc_perf_set(plan->active, cpu);
	int ret = pmc_perf_create_counters(plan, cpu);

	set->demand = pmc_demand_on(cpu);
	if (ret || ~choose(plan, set) & (BIT(plan->nr_counters) - 1))
		return false;
	pmc_perf_plan_on(plan, set);
	return true;
}
