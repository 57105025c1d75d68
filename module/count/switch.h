/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMC_COUNT_SWITCH_H
#define PMC_COUNT_SWITCH_H

#include <linux/types.h>

struct task_struct;

/* On the CPU concerned, with interrupts off. */
void pmc_cpu_switch(void *unused, bool preempt, struct task_struct *prev,
		    struct task_struct *next, unsigned int prev_state);
void pmc_cpu_migration(struct task_struct *task);

/* In any context but NMI. */
void pmc_cpu_update_owner(void);

#endif /* PMC_COUNT_SWITCH_H */
