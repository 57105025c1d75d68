/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMC_SIDEBAND_SIDEBAND_H
#define PMC_SIDEBAND_SIDEBAND_H

#include "module/core/account.h"

#define PMC_SIDE_ANY_SWITCHES	(PMC_SIDE_SWITCHES | PMC_SIDE_ALL_SWITCHES)
#define PMC_SIDE_ALL		(2 * PMC_SIDE_INTERRUPTS - 1)

struct pmc_exit;
struct pmc_ksession;

/* In any context but NMI. */
void pmc_sideband_post(u32 wanted_by, const struct task_struct *task,
		       const struct pmc_record *record);
void pmc_sideband_task(enum pmc_record_type type, struct task_struct *task, const char *comm);

/* With interrupts off. */
void pmc_sideband_charge(const struct pmc_plan *plan, const struct pmc_delta *delta);
void pmc_sideband_switch(const struct task_struct *next, bool preempted);
void pmc_sideband_trace(u32 wanted_by, const struct task_struct *task,
			const struct pmc_record *record);
void pmc_sideband_entry(const struct pmc_owner *owner, u32 number);
void pmc_sideband_exit(const struct pmc_owner *owner, u32 number, const struct pmc_exit *exit);

/* Under the session's lock, before it is in the engine's list. */
void pmc_sideband_program(struct pmc_ksession *session, const struct pmc_active_config *active);

#endif /* PMC_SIDEBAND_SIDEBAND_H */
