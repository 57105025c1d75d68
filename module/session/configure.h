/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMC_SESSION_CONFIGURE_H
#define PMC_SESSION_CONFIGURE_H

#include "module/core/active-config.h"

bool pmc_splits_guests(const struct pmc_config *config);

void pmc_active_begin(struct pmc_active_config *active, const struct pmc_active_config *from,
		      const struct pmc_ksession *but);
void pmc_active_add(struct pmc_active_config *active, struct pmc_ksession *session);
int pmc_active_plan(struct pmc_active_config *active, const struct pmc_claim *claim,
		    struct pmc_error *err);

#endif /* PMC_SESSION_CONFIGURE_H */
