/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMC_SESSION_CLAIM_H
#define PMC_SESSION_CLAIM_H

#include "module/core/error.h"

struct pmc_config;
struct pmc_roster;
struct pmc_session;

/* All under the engine's lock. They may sleep. These three plan @roster. */
int pmc_claim_for(struct pmc_session *session, struct pmc_roster *roster, struct pmc_error *err);
void pmc_claim_keep(struct pmc_roster *roster);
void pmc_claim_anew(struct pmc_roster *roster);

bool pmc_claim_is_reserved(void);
bool pmc_claim_is_outdated(const struct pmc_roster *roster);
bool pmc_claim_hinders(const struct pmc_config *config);
/* Once the CPUs follow a roster that has the present claim. */
void pmc_claim_tidy(void);
/* Once no CPU has counters. */
void pmc_claim_release(void);

#endif /* PMC_SESSION_CLAIM_H */
