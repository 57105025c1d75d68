/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMC_COUNT_TIMER_H
#define PMC_COUNT_TIMER_H

#include <linux/types.h>

void pmc_timers_reset(void);

/* On the CPU concerned, with interrupts off, while it has counters. */
void pmc_timer_start(void);
void pmc_timer_restart(u64 cost_ns);
void pmc_timer_flushed(void);
void pmc_timer_stop(void);

#endif /* PMC_COUNT_TIMER_H */
