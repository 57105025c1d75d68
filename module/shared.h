/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMC_SHARED_H
#define PMC_SHARED_H

#include "pmu.h"

struct pmc_session;

/* Only those that run on a CPU, and release(). */
extern const struct pmc_pmu_ops pmc_shared_ops;

/* Under the engine's lock, with a schedule. They may sleep. */
int pmc_shared_claim(struct pmc_session *session, struct pmc_error *err);
bool pmc_shared_open_trial(const struct pmc_plan *plan, unsigned int cpu);

/* Around @cpu's counting, while it cannot come or go. They may sleep. */
void pmc_shared_open(unsigned int cpu);
void pmc_shared_close(unsigned int cpu);

/* With interrupts off. This CPU will soon move on to the next turn. */
void pmc_shared_next_turn(void);

#endif /* PMC_SHARED_H */
