/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMC_SESSION_HOTPLUG_H
#define PMC_SESSION_HOTPLUG_H

#include <linux/types.h>

struct pmc_roster;

int pmc_power_init(void);
void pmc_power_exit(void);
u64 pmc_power_follow(const struct pmc_roster *roster);
void pmc_power_restart_cpus(void);

#endif /* PMC_SESSION_HOTPLUG_H */
