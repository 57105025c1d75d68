/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMC_SESSION_GRANT_H
#define PMC_SESSION_GRANT_H

#include "module/core/session.h"

unsigned int pmc_count_hardware(const struct pmc_config *config, u32 with_flags);

/* The first two plan @active, whose newest session has @config. */
int pmc_grant_hardware(struct pmc_config *config, const struct pmc_claim *claim,
		       struct pmc_active_config *active, struct pmc_error *err);
int pmc_withhold_hardware(struct pmc_config *config, enum pmc_reason reason,
			  const struct pmc_claim *claim, struct pmc_active_config *active,
			  struct pmc_error *err);
void pmc_grant_software(struct pmc_config *config);

#endif /* PMC_SESSION_GRANT_H */
