/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMC_SESSION_ENGINE_H
#define PMC_SESSION_ENGINE_H

#include "module/core/session.h"

int pmc_engine_init(void);
void pmc_engine_exit(void);

/* The caller holds the session's lock. */
int pmc_engine_join(struct pmc_ksession *session, struct pmc_error *err);
u64 pmc_engine_leave(struct pmc_ksession *session);

#endif /* PMC_SESSION_ENGINE_H */
