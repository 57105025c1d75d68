/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMC_SAMPLE_TRACE_EVENTS_H
#define PMC_SAMPLE_TRACE_EVENTS_H

#include "module/core/session.h"

/* Under the engine's lock, and without the CPUs' hotplug lock. */
int pmc_trace_events_init(struct pmc_ksession *session, struct pmc_error *err);
void pmc_trace_events_renew(struct pmc_ksession *session);
void pmc_trace_events_exit(struct pmc_ksession *session);

/* As @cpu comes online. */
void pmc_trace_events_lost(struct pmc_ksession *session, unsigned int cpu);
/* On the CPU concerned, with interrupts off: whether they sample there. */
void pmc_trace_events_switch(struct pmc_ksession *session, bool on);

#endif /* PMC_SAMPLE_TRACE_EVENTS_H */
