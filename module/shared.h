/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMC_SHARED_H
#define PMC_SHARED_H

#include "pmu.h"

/* Only those that run on a CPU, and release(). */
extern const struct pmc_pmu_ops pmc_shared_ops;

/* Under the engine's lock, for a roster that has been planned. They may sleep. */
int pmc_shared_claim(const struct pmc_roster *roster, struct pmc_error *err);
int pmc_shared_check(const struct pmc_roster *roster, struct pmc_error *err);
bool pmc_shared_open_trial(const struct pmc_plan *plan, unsigned int cpu);

/* In this order around @cpu's counting, while it cannot come or go. They may sleep. */
void pmc_shared_create(const struct pmc_roster *roster, unsigned int cpu);
void pmc_shared_enable(const struct pmc_roster *roster, unsigned int cpu);
void pmc_shared_end_turns(const struct pmc_roster *roster, unsigned int cpu);	/* optional */
void pmc_shared_disable(const struct pmc_roster *roster, unsigned int cpu);	/* optional */
void pmc_shared_destroy(const struct pmc_roster *roster, unsigned int cpu);

/* With interrupts off. After the first two, this CPU will soon move on to the next turn. */
void pmc_shared_next_turn(void);
void pmc_shared_resume(void);
bool pmc_shared_has_counters(const struct pmc_plan *plan, unsigned int cpu);

#endif /* PMC_SHARED_H */
