// SPDX-License-Identifier: GPL-2.0-only
/* Sampling by a timer, which needs no PMU. */
#include <asm/irq_regs.h>

#include "module/core/compat.h"
#include "state.h"

/* A timer that comes late stands for every period that it has missed. */
static enum hrtimer_restart timer_expired(struct hrtimer *timer)
{
	struct pmc_sampling_cpu *c = container_of(timer, struct pmc_sampling_cpu, timer);
	struct pmc_period *p = &c->timer_period;
	u64 now = ktime_get_mono_fast_ns(), period = p->weight;

	period *= hrtimer_forward_now(timer, period);
	pmc_output_sample(&(struct pmc_overflow) {
		pmc_sampling.session, pmc_sampling.timer_event, period, now, get_irq_regs()
	});
	if (pmc_period_throttle(p, &c->timer_window, 1, now, pmc_time_since(now)))
		pmc_output_throttle(pmc_sampling.session, pmc_sampling.timer_event, p->factor);
	pmc_period_next(p, 0, now);
	return HRTIMER_RESTART;
}

void pmc_cpu_clock_init(struct pmc_sampling_cpu *c, const struct pmc_event *events)
{
	hrtimer_setup(&c->timer, timer_expired, CLOCK_MONOTONIC, HRTIMER_MODE_REL_PINNED_HARD);
	if (pmc_sampling.timer_event != PMC_NO_TIMER)
		pmc_period_init(&c->timer_period, &events[pmc_sampling.timer_event], 0);
}
