/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMC_SESSION_MEDIATED_PMU_H
#define PMC_SESSION_MEDIATED_PMU_H

void pmc_mediation_watch(void);
void pmc_mediation_unwatch(void);

#endif /* PMC_SESSION_MEDIATED_PMU_H */
