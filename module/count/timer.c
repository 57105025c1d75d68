// SPDX-License-Identifier: GPL-2.0-only
/*
 * Each CPU's timer. It rotates multiplexed events; or, if there are
 * none, reads the counters before they can wrap.
 *
 * In the second case each flush pushes it back. So with 48-bit counters it fires
 * only after the reader has been silent for minutes. nohz_full CPUs stay that
 * quiet in both cases, and move to the next turn at each flush instead.
 */
#include <linux/hash.h>
#include <linux/percpu.h>
#include <linux/sched/clock.h>
#include <linux/tick.h>

#include "module/core/compat.h"
#include "module/core/percpu.h"
#include "module/sample/period.h"
#include "timer.h"

/* 3 to 5 ms, lest turns fall into step with the tick or with a workload. */
#define SHORTEST_TURN_NS	(3 * NSEC_PER_MSEC)
#define TURN_JITTER_BITS	21
/* In shared mode a change of turns preempts a task, so it comes less often. */
#define SHARED_TURN_FACTOR	3
#define LONGEST_TURN_NS		NSEC_PER_SEC

static DEFINE_PER_CPU(struct hrtimer, timers);

bool pmc_timer_rotates(void)
{
	return pmc_cpu_active()->mux.nr_turns > 1 &&
	       !tick_nohz_full_cpu(smp_processor_id());
}

u64 pmc_timer_period(void)
{
	if (!pmc_timer_rotates())
		return pmc_cpu_active()->wrap_guard_ns;
	return (SHORTEST_TURN_NS + hash_64(local_clock(), TURN_JITTER_BITS)) *
	       (pmc_cpu_active()->shared ? SHARED_TURN_FACTOR : 1);
}

/* After a change of turns that took @cost_ns, which must not come to be all that the CPU does. */
void pmc_timer_restart(u64 cost_ns)
{
	u64 rest = min_t(u64, (PMC_CPU_SHARE - 1) * cost_ns, LONGEST_TURN_NS);

	hrtimer_start(this_cpu_ptr(&timers), max(pmc_timer_period(), rest),
		      HRTIMER_MODE_REL_PINNED_HARD);
}

void pmc_timer_start(void)
{
	pmc_timer_restart(0);
}

/* It is pinned here, where interrupts are off: its handler is not running. */
void pmc_timer_stop(void)
{
	hrtimer_try_to_cancel(this_cpu_ptr(&timers));
}

/* While no CPU counts. */
void pmc_timers_init(enum hrtimer_restart (*expired)(struct hrtimer *timer))
{
	unsigned int cpu;

	for_each_possible_cpu(cpu)
		hrtimer_setup(per_cpu_ptr(&timers, cpu), expired, CLOCK_MONOTONIC,
			      HRTIMER_MODE_REL_PINNED_HARD);
}
