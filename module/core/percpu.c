// SPDX-License-Identifier: GPL-2.0-only
/* The CPUs' state exists only while sessions do. */
#include "alloc.h"
#include "percpu.h"

struct pmc_cpu __percpu *pmc_cpus __read_mostly;

/*
 * Those of @plan's sessions that count on this CPU, and then one without a table.
 *
 * A session's stop pauses the others. It has ended by then, or its counts would be scaled up.
 */
void pmc_set_subscribers(struct pmc_subscriber *sub, const struct pmc_plan *plan)
{
	struct pmc_ksession *session;

	pmc_for_each_session(session, plan->active) {
		struct pmc_session_cpu *scpu = pmc_session_here(session);

		if (!scpu || (plan->turn == PMC_PAUSE && READ_ONCE(session->stopping)))
			continue;
		sub->table = &scpu->accounts;
		sub->layout = pmc_session_layout(session, plan);
		sub->nr_values = sub->layout->nr_values;
		sub++;
	}
	sub->table = NULL;
}

/* CPUs start at different turns, so that even a short interval sees them all. */
int pmc_cpus_init(void)
{
	unsigned int cpu;

	pmc_cpus = pmc_alloc_percpu(struct pmc_cpu);
	if (!pmc_cpus)
		return -ENOMEM;
	for_each_possible_cpu(cpu)
		per_cpu_ptr(pmc_cpus, cpu)->turns = cpu;
	return 0;
}

/*
 * No CPU has a plan, so the timers are off, and no session runs that could flush.
 * hooks_exit() has waited for the probes, its notifiers and the calls at cgroup moves,
 * pmc_sampling_exit() for the NMI handler and the notifier of other hypervisors, and
 * pmc_claim_release() for the kprobes on perf and each CPU's worker.
 */
void pmc_cpus_exit(void)
{
	free_percpu(pmc_cpus);
	pmc_cpus = NULL;
}
