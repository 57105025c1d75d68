// SPDX-License-Identifier: GPL-2.0-only
/*
 * Counts a known loop before anything else is believed. Hypervisors offer PMUs
 * that stand still, that return nonsense, or that ignore the guest filter.
 */
#include <linux/bits.h>
#include <linux/cpu.h>
#include <linux/sched/clock.h>
#include <linux/smp.h>

#include "module/perf/enable.h"
#include "module/perf/yield.h"
#include "selftest.h"

#define ROUNDS			20000
#define MAX_ROUND_INSTRUCTIONS	8
#define MAX_INSTRUCTION_CYCLES	1000	/* allows for a trap on every access */
#define ATTEMPTS		3	/* an NMI or SMI may spoil one */

struct selftest {
	const struct pmc_claim *claim;
	struct pmc_plan plan;
	bool ran;	/* with all its counters */
	u64 counts[PMC_MAX_COUNTERS];
};

static void count_loop(void *data)
{
	struct selftest *test = data;
	const struct pmc_pmu_ops *ops = test->claim->ops;
	u64 first[PMC_MAX_COUNTERS], last[PMC_MAX_COUNTERS], waits[PMC_MAX_COUNTERS] = { };
	unsigned int i;

	if (test->claim->yields && !pmc_yield_check(test->claim))
		return;
	ops->start(&test->plan, first);
	for (i = 0; i < ROUNDS; i++)
		OPTIMIZER_HIDE_VAR(i);
	ops->stop(&test->plan, last);
	/* A little later, for a clock that has not moved. */
	if (ops->waits)
		ops->waits(&test->plan, local_clock() + TICK_NSEC, waits);

	test->ran = !memchr_inv(waits, 0, sizeof(waits));
	for (i = 0; i < test->plan.nr_counters; i++)
		test->counts[i] = (last[i] - first[i]) & test->plan.hardware_mask;
}

static void run_test(struct selftest *test, const struct cpumask *cpus)
{
	const struct pmc_active_config *active = test->plan.active;
	unsigned int cpu;

	cpus_read_lock();
	cpu = cpumask_first_and(cpus, cpu_online_mask);
	if (cpu < nr_cpu_ids && (!active->shared || pmc_perf_open_selftest(&test->plan, cpu)))
		smp_call_function_single(cpu, count_loop, test, true);
	if (cpu < nr_cpu_ids && active->shared)
		pmc_perf_destroy(active, cpu);
	cpus_read_unlock();
}

/* Nothing is held against a PMU whose counters others are using. */
static bool passes(const struct pmc_active_config *active, const struct pmc_claim *claim,
		   const struct cpumask *cpus)
{
	const struct pmc_pmu *pmu = pmc_engine.pmu;
	struct pmc_event events[] = {
		{ .config = pmu->instructions, .domains = BIT(PMC_HOST) },
		{ .config = pmu->cycles, .domains = PMC_DOMAIN_ALL, .flags = PMC_EVENT_F_MERGED },
	};
	static struct selftest test;	/* too large for the stack */
	u64 instructions, cycles;
	struct pmc_error unused;
	unsigned int i;

	test.claim = claim;
	test.ran = false;
	test.plan.constraints = (struct pmc_constraints) { claim->counters, claim->split };
	for (i = 0; i < ARRAY_SIZE(events); i++) {
		events[i].type = PMC_EVENT_HARDWARE;
		events[i].counters = pmu->counters;
		events[i].modes = PMC_MODE_ALL;
	}
	if (pmu->ops->plan(&test.plan, events, ARRAY_SIZE(events), &unused))
		return true;
	test.plan.active = active;
	test.plan.hardware_mask = pmc_hardware_mask(pmu);
	run_test(&test, cpus);
	if (!test.ran)
		return true;

	for (i = 0; i < test.plan.nr_counters; i++)
		if (test.plan.counters[i].guest_only && test.counts[i])
			return false;
	instructions = test.counts[events[0].slot - PMC_COUNTER_SLOT(0)];
	cycles = test.counts[events[1].slot - PMC_COUNTER_SLOT(0)];
	return instructions >= ROUNDS && instructions <= ROUNDS * MAX_ROUND_INSTRUCTIONS &&
	       cycles && cycles <= instructions * MAX_INSTRUCTION_CYCLES;
}

/* On one of @cpus. @claim is for @active, which no CPU uses yet. */
bool pmc_selftest(const struct pmc_active_config *active, const struct pmc_claim *claim,
		  const struct cpumask *cpus)
{
	unsigned int i;

	for (i = 0; i < ATTEMPTS; i++)
		if (passes(active, claim, cpus))
			return true;
	return false;
}
