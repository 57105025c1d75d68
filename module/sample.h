/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMC_SAMPLE_H
#define PMC_SAMPLE_H

#include "pmu.h"

struct pmc_owner;
struct pmc_run;
struct task_struct;

/* These two may sleep. The first is called while no CPU samples. */
int pmc_sampling_init(const struct pmc_roster *roster, struct pmc_error *err);
void pmc_sampling_exit(void);

/* On the CPU concerned, with interrupts off, and only if it is one of the sampling session's. */
void pmc_sample_begin_turn(const struct pmc_plan *plan);
void pmc_sample_end_turn(void);
bool pmc_sample_intact(void);
void pmc_sample_follow(const struct task_struct *next);
void pmc_sample_checkpoint(void);
void pmc_sample_guest_ran(const struct pmc_owner *owner, const struct pmc_run *run);
void pmc_sample_start_timer(void);
void pmc_sample_stop_timer(void);

/* For arch/, in NMI context. Returns the overflows that the interrupt was for. */
unsigned int pmc_sample_interrupt(struct pt_regs *regs);

#endif /* PMC_SAMPLE_H */
