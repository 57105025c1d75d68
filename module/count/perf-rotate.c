// SPDX-License-Identifier: GPL-2.0-only
/*
 * Multiplexing while the PMU is shared. Turning a perf event on or off may sleep, so a
 * worker on each CPU does that. Other tasks may run meanwhile, so the CPU pauses.
 */
#include "module/perf/enable.h"
#include "rotate.h"
#include "timer.h"

/* How often a turn's events change places, while others leave too few counters for all. */
#define SHORTAGE_PERIOD	(HZ / 20)

static void pause_turns(const struct pmc_active_config *active)
{
	local_irq_disable();
	if (pmc_cpu_active() == active) {
		pmc_timer_stop();
		pmc_cpu_pause();
	}
	local_irq_enable();
}

static void resume_turns(const struct pmc_active_config *active, u64 paused_ns)
{
	local_irq_disable();
	if (pmc_cpu_active() == active) {
		pmc_cpu_rotate();
		pmc_timer_restart(paused_ns);
	}
	local_irq_enable();
}

/*
 * With a single turn, this tries again after a pause.
 *
 * The worker outranks most tasks, and a sampler's NMIs can make it very slow: perf
 * ends their throttling whenever it moves an event. So the timer waits for it.
 */
static void rotate(struct pmc_perf_set *set, const struct pmc_active_config *active)
{
	u64 began = ktime_get_ns();

	pause_turns(active);
	pmc_perf_plan_off(pmc_perf_plan(active, set->cpu, 0), set->cpu,
			  test_and_clear_bit(PMC_PERF_RESTART, &set->requests));
	pmc_perf_plan_on(pmc_perf_plan(active, set->cpu, 1), set);
	resume_turns(active, ktime_get_ns() - began);
}

void pmc_perf_work(struct work_struct *work)
{
	struct pmc_perf_set *set = container_of(work, struct pmc_perf_set, work.work);
	const struct pmc_active_config *active = READ_ONCE(set->active);
	bool settled;

	if (!active)
		return;
	set->first++;
	if (test_and_clear_bit(PMC_PERF_ROTATE, &set->requests) && !pmc_cpu_taken())
		rotate(set, active);
	do {
		settled = pmc_perf_plan_on(pmc_perf_plan(active, set->cpu, 0), set);
		/* As in pmc_perf_enable(). */
		smp_mb();
	} while (pmc_demand_has_changed(set));
	if (!settled)
		queue_delayed_work_on(set->cpu, system_highpri_wq, &set->work, SHORTAGE_PERIOD);
}
