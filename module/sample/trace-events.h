/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMC_SAMPLE_TRACE_EVENTS_H
#define PMC_SAMPLE_TRACE_EVENTS_H

#include "module/core/session.h"

/*
 * Under the engine's lock. Not in a callback of CPU hotplug: opening an event takes a lock
 * that others hold while they wait for hotplug to end.
 */
int pmc_trace_events_init(struct pmc_ksession *session, struct pmc_error *err);
void pmc_trace_events_renew(struct pmc_ksession *session);
void pmc_trace_events_exit(struct pmc_ksession *session);

/* After that, and without the lock: perf waits for a grace period for each tracepoint. */
void pmc_trace_events_free(struct pmc_ksession *session);

/* On the CPU concerned, with interrupts off: whether its configuration has the session. */
void pmc_trace_events_switch(struct pmc_ksession *session, bool on);

#endif /* PMC_SAMPLE_TRACE_EVENTS_H */
