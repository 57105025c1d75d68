/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMC_SESSION_FLUSH_H
#define PMC_SESSION_FLUSH_H

#include "module/core/session.h"

/* The caller holds the session's lock. */
int pmc_session_flush(struct pmc_ksession *session, struct pmc_error *err);

/* With interrupts off, on @cpu or while nothing charges @scpu. */
bool pmc_flush_cpu(struct pmc_session_cpu *scpu, unsigned int cpu, u64 sequence, u64 time,
		   u32 flags);

#endif /* PMC_SESSION_FLUSH_H */
