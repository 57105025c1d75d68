/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMC_COUNT_TIMER_H
#define PMC_COUNT_TIMER_H

#include <linux/hrtimer.h>

void pmc_timers_init(enum hrtimer_restart (*expired)(struct hrtimer *timer));

/* On the CPU concerned, with interrupts off, while it has counters. */
void pmc_timer_start(void);
void pmc_timer_restart(u64 cost_ns);
void pmc_timer_stop(void);
bool pmc_timer_rotates(void);
u64 pmc_timer_period(void);

#endif /* PMC_COUNT_TIMER_H */
