/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMC_CLAIM_H
#define PMC_CLAIM_H

#include "error.h"

struct pmc_session;

/* Under the engine's lock. The first may succeed without a PMU, and say why not. */
int pmc_claim_pmu(struct pmc_session *session, struct pmc_error *err);
void pmc_release_pmu(void);

#endif /* PMC_CLAIM_H */
