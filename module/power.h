/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMC_POWER_H
#define PMC_POWER_H

int pmc_power_init(void);
void pmc_power_exit(void);
void pmc_power_start_cpus(void);
void pmc_power_stop_cpus(void);

#endif /* PMC_POWER_H */
