/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMC_SESSION_CLAIM_H
#define PMC_SESSION_CLAIM_H

#include "module/core/error.h"

struct pmc_config;
struct pmc_active_config;
struct pmc_ksession;

/* All under the engine's lock. They may sleep. These three plan @active. */
int pmc_claim_for(struct pmc_ksession *session, struct pmc_active_config *active,
		  struct pmc_error *err);
void pmc_claim_keep(struct pmc_active_config *active);
void pmc_claim_renew(struct pmc_active_config *active);

bool pmc_claim_is_reserved(void);
bool pmc_claim_is_outdated(const struct pmc_active_config *active);
bool pmc_claim_hinders(const struct pmc_active_config *active, const struct pmc_config *config);
/* Once the CPUs have a configuration that has the present claim. */
void pmc_claim_drop_unused(void);
/* Once no CPU has counters. */
void pmc_claim_release(void);

#endif /* PMC_SESSION_CLAIM_H */
