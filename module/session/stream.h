/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMC_SESSION_STREAM_H
#define PMC_SESSION_STREAM_H

#include "module/core/session.h"

/* All may sleep. This one is called just before the session counts. */
int pmc_session_open_stream(struct pmc_ksession *session, const struct pmc_active_config *active,
			    struct pmc_error *err);
/* Before @cpu counts, and while it cannot come or go. */
void pmc_session_add_cpu(struct pmc_ksession *session, unsigned int cpu);
/* When the CPUs are about to apply a configuration that has it, and none can come or go. */
void pmc_session_mark_start(struct pmc_ksession *session);
void pmc_stream_free(struct pmc_stream *stream);

#endif /* PMC_SESSION_STREAM_H */
