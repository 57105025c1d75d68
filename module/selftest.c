// SPDX-License-Identifier: GPL-2.0-only
/*
 * Counts a known loop before anything else is believed. Hypervisors offer PMUs
 * that stand still, that return nonsense, or that ignore the guest filter.
 */
#include <linux/bits.h>
#include <linux/cpu.h>
#include <linux/smp.h>

#include "engine.h"
#include "roster.h"
#include "selftest.h"
#include "shared.h"

#define ROUNDS			20000
#define MAX_ROUND_INSTRUCTIONS	8
#define MAX_INSTRUCTION_CYCLES	1000	/* allows for a trap on every access */
#define ATTEMPTS		3	/* an NMI or SMI may spoil one */

struct trial {
	struct pmc_plan plan;
	u64 counts[PMC_MAX_COUNTERS];
};

static void count_loop(void *data)
{
	struct trial *trial = data;
	u64 first[PMC_MAX_COUNTERS], last[PMC_MAX_COUNTERS];
	unsigned int i;

	trial->plan.roster->ops->start(&trial->plan, first);
	for (i = 0; i < ROUNDS; i++)
		OPTIMIZER_HIDE_VAR(i);
	trial->plan.roster->ops->stop(&trial->plan, last);

	for (i = 0; i < trial->plan.nr_counters; i++)
		trial->counts[i] = (last[i] - first[i]) &
				   GENMASK_ULL(pmc_engine.pmu->width - 1, 0);
}

static bool run(struct trial *trial, const struct pmc_roster *roster, const struct cpumask *cpus)
{
	unsigned int cpu;
	bool ran;

	trial->plan.roster = roster;
	cpus_read_lock();
	cpu = cpumask_first_and(cpus, cpu_online_mask);
	ran = cpu < nr_cpu_ids &&
	      (!roster->shared || pmc_shared_open_trial(&trial->plan, cpu)) &&
	      !smp_call_function_single(cpu, count_loop, trial, true);
	if (cpu < nr_cpu_ids && roster->shared)
		pmc_shared_destroy(roster, cpu);
	cpus_read_unlock();
	return ran;
}

static bool passes(const struct pmc_roster *roster, const struct cpumask *cpus)
{
	enum pmc_split split = pmc_engine.split;
	const struct pmc_pmu *pmu = pmc_engine.pmu;
	struct pmc_event events[] = {
		{ .config = pmu->instructions },
		{ .config = pmu->cycles },
	};
	static struct trial trial;	/* too large for the stack */
	u64 counts[ARRAY_SIZE(events)];
	struct pmc_error unused;
	unsigned int i, counter;

	trial.plan.split = split;
	for (i = 0; i < ARRAY_SIZE(events); i++) {
		events[i].type = PMC_EVENT_HARDWARE;
		events[i].counters = pmu->counters;
		events[i].modes = PMC_MODE_ALL;
		events[i].domains = BIT(PMC_HOST);
	}
	if (pmu->ops->plan(&trial.plan, events, ARRAY_SIZE(events), &unused) ||
	    !run(&trial, roster, cpus))
		return false;

	for (i = 0; i < ARRAY_SIZE(events); i++) {
		counter = events[i].slot - PMC_COUNTER_SLOT(0);
		counts[i] = trial.counts[counter];
		if (split == PMC_SPLIT_FILTERED &&
		    trial.counts[trial.plan.counters[counter].guest_twin])
			return false;
	}
	return counts[0] >= ROUNDS &&
	       counts[0] <= ROUNDS * MAX_ROUND_INSTRUCTIONS && counts[1] &&
	       counts[1] <= counts[0] * MAX_INSTRUCTION_CYCLES;
}

/* On one of @cpus. The PMU has been claimed for @roster, which nothing follows yet. */
bool pmc_selftest(const struct pmc_roster *roster, const struct cpumask *cpus)
{
	unsigned int i;

	for (i = 0; i < ATTEMPTS; i++)
		if (passes(roster, cpus))
			return true;
	return false;
}
