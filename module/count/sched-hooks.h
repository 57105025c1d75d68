/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMC_COUNT_SCHED_HOOKS_H
#define PMC_COUNT_SCHED_HOOKS_H

#include <linux/bits.h>

/* Those that not every session needs. */
#define PMC_HOOK_MIGRATIONS	BIT(0)
#define PMC_HOOK_FORKS		BIT(1)
#define PMC_HOOK_CGROUPS	BIT(2)

int pmc_hooks_attach(unsigned int optional);
void pmc_hooks_detach(void);

#endif /* PMC_COUNT_SCHED_HOOKS_H */
