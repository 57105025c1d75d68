/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMC_SESSION_SESSION_H
#define PMC_SESSION_SESSION_H

#include "module/core/session.h"

struct pmc_ksession *pmc_session_create(void);
void pmc_session_destroy(struct pmc_ksession *session);

/* Commands; the caller holds the session's lock. */
int pmc_session_start(struct pmc_ksession *session, struct pmc_error *err);
void pmc_session_stop(struct pmc_ksession *session);

#endif /* PMC_SESSION_SESSION_H */
