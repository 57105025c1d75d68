/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMC_SAMPLE_SAMPLING_H
#define PMC_SAMPLE_SAMPLING_H

#include "module/core/pmu.h"

struct pmc_owner;
struct pmc_guest_run;
struct task_struct;

/* These may sleep. The first and last are called while no CPU has the session. */
int pmc_sampling_init(struct pmc_ksession *session, const struct pmc_active_config *active,
		      struct pmc_error *err);
void pmc_sampling_free_pmi(void);
void pmc_sampling_exit(struct pmc_ksession *session);

/* On the CPU concerned, with interrupts off. The others only while the first has said true. */
bool pmc_sample_apply(const struct pmc_active_config *old, const struct pmc_active_config *active);
void pmc_sample_begin_turn(const struct pmc_plan *plan);
void pmc_sample_end_turn(void);
bool pmc_sample_intact(bool taken);
void pmc_sample_switch_to(const struct task_struct *next);
void pmc_sample_checkpoint(void);
void pmc_sample_guest_ran(const struct pmc_owner *owner, const struct pmc_guest_run *run,
			  const struct pmc_sample_data *end);

/* For arch/, in NMI context. Returns the overflows that the interrupt was for. */
unsigned int pmc_sample_interrupt(struct pt_regs *regs);

/* The overflow handler of our perf events. */
void pmc_sample_perf_overflow(struct perf_event *event, struct perf_sample_data *data,
			      struct pt_regs *regs);

#endif /* PMC_SAMPLE_SAMPLING_H */
