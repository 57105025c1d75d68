// SPDX-License-Identifier: GPL-2.0-only
/* Sampling by a timer. It needs no PMU, so each session can have its own. */
#include <asm/irq_regs.h>

#include "module/core/alloc.h"
#include "module/core/compat.h"
#include "cpu-clock.h"
#include "state.h"

struct pmc_cpu_clock {
	struct hrtimer timer;
	struct pmc_period period;
	struct pmc_throttle_window window;
	struct pmc_ksession *session;
	unsigned int event;
};

/* A timer that comes late stands for every period that it has missed. */
static enum hrtimer_restart timer_expired(struct hrtimer *timer)
{
	struct pmc_cpu_clock *clock = container_of(timer, struct pmc_cpu_clock, timer);
	struct pmc_period *p = &clock->period;
	u64 now = ktime_get_mono_fast_ns(), period = p->weight;

	period *= hrtimer_forward_now(timer, period);
	pmc_output_sample(&(struct pmc_overflow) {
		clock->session, clock->event, period, now, get_irq_regs()
	});
	if (pmc_period_throttle(p, &clock->window, 1, now, pmc_time_since(now)))
		pmc_output_throttle(clock->session, clock->event, p->factor);
	pmc_period_next(p, 0, now);
	return HRTIMER_RESTART;
}

int pmc_cpu_clocks_init(struct pmc_ksession *session, struct pmc_error *err)
{
	const struct pmc_config *config = &session->config;
	unsigned int event = 0, cpu;

	while (event < config->nr_events && !pmc_event_is_timer(&config->events[event]))
		event++;
	if (event == config->nr_events)
		return 0;
	session->clocks = pmc_alloc_percpu(struct pmc_cpu_clock);
	if (!session->clocks)
		return pmc_fail(err, -ENOMEM, "no memory for the timers");

	for_each_possible_cpu(cpu) {
		struct pmc_cpu_clock *clock = per_cpu_ptr(session->clocks, cpu);

		hrtimer_setup(&clock->timer, timer_expired, CLOCK_MONOTONIC,
			      HRTIMER_MODE_REL_PINNED_HARD);
		pmc_period_init(&clock->period, &config->events[event], 0);
		clock->session = session;
		clock->event = event;
	}
	return 0;
}

void pmc_cpu_clocks_exit(struct pmc_ksession *session)
{
	free_percpu(session->clocks);
	session->clocks = NULL;
}

void pmc_cpu_clock_start(struct pmc_ksession *session, unsigned int nr_sampling)
{
	struct pmc_cpu_clock *clock;

	if (!session->clocks)
		return;
	clock = this_cpu_ptr(session->clocks);
	clock->window.others = nr_sampling - 1;
	if (!hrtimer_active(&clock->timer))
		hrtimer_start(&clock->timer, clock->period.weight, HRTIMER_MODE_REL_PINNED_HARD);
}

/* The timer is pinned here, so its handler is not running. */
void pmc_cpu_clock_stop(struct pmc_ksession *session)
{
	if (session->clocks)
		hrtimer_try_to_cancel(&this_cpu_ptr(session->clocks)->timer);
}
