/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMC_CLAIM_H
#define PMC_CLAIM_H

#include "error.h"

struct pmc_roster;
struct pmc_session;

/* All under the engine's lock. They may sleep. These three plan @roster. */
int pmc_claim_for(struct pmc_session *session, struct pmc_roster *roster, struct pmc_error *err);
void pmc_claim_keep(struct pmc_roster *roster);
void pmc_claim_share(struct pmc_roster *roster);

bool pmc_claim_should_share(const struct pmc_roster *roster);
/* Once no CPU has counters. */
void pmc_claim_release(void);

#endif /* PMC_CLAIM_H */
