/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMC_SAMPLE_BATCH_H
#define PMC_SAMPLE_BATCH_H

#include "module/core/pmu.h"

struct pmc_periods;
struct pmc_ksession;

/* While no CPU samples, or for the second not that one. They may sleep. */
int pmc_batches_init(struct pmc_ksession *session, const struct pmc_plan *plan,
		     struct pmc_error *err);
int pmc_batches_add_cpu(unsigned int cpu);
void pmc_batches_exit(void);

/* On the CPU concerned, with interrupts off, and only if pmc_engine.batches. */
void pmc_batch_attach(const struct pmc_plan *plan, struct pmc_periods *periods);
bool pmc_batch_detach(bool intact);
void pmc_batch_set_target(bool target);
void pmc_batch_enter_guest(void);
void pmc_batch_leave_guest(void);

/* In NMI context, while they are attached. Was it their interrupt? */
bool pmc_batch_interrupt(struct pt_regs *regs);

#endif /* PMC_SAMPLE_BATCH_H */
