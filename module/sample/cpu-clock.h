/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMC_SAMPLE_CPU_CLOCK_H
#define PMC_SAMPLE_CPU_CLOCK_H

#include "module/core/session.h"

/* These may sleep, and are called while no CPU has the session. */
int pmc_cpu_clocks_init(struct pmc_ksession *session, struct pmc_error *err);
void pmc_cpu_clocks_exit(struct pmc_ksession *session);

/* On the CPU concerned, with interrupts off. @nr_sampling sessions share its allowance. */
void pmc_cpu_clock_start(struct pmc_ksession *session, unsigned int nr_sampling);
void pmc_cpu_clock_stop(struct pmc_ksession *session);

#endif /* PMC_SAMPLE_CPU_CLOCK_H */
