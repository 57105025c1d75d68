/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMC_CORE_LIFETIME_H
#define PMC_CORE_LIFETIME_H

#include "uapi/pmcmod_stream.h"

struct pmc_ksession;

/* In any context but NMI; the second with interrupts off. */
void pmc_lifetime_post(struct pmc_ksession *session, const struct pmc_record *record);
void pmc_lifetime_broadcast(const struct pmc_record *record);

#endif /* PMC_CORE_LIFETIME_H */
