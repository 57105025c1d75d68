/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMC_SESSION_HOTPLUG_H
#define PMC_SESSION_HOTPLUG_H

#include <linux/types.h>

struct pmc_active_config;

int pmc_hotplug_init(void);
void pmc_hotplug_exit(void);
u64 pmc_cpus_apply(const struct pmc_active_config *active);
void pmc_cpus_restart(void);

#endif /* PMC_SESSION_HOTPLUG_H */
