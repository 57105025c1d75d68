/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMC_CORE_TARGETS_H
#define PMC_CORE_TARGETS_H

#include <linux/bitops.h>
#include <linux/threads.h>

#include "error.h"

struct task_struct;

enum pmc_target_kind {
	PMC_TARGET_THREAD,
	PMC_TARGET_PROCESS,
	PMC_TARGET_AT_EXEC,
};

/* Any CPU changes them, by atomic bit operations. */
struct pmc_targets {
	DECLARE_BITMAP(threads, PID_MAX_LIMIT);
	DECLARE_BITMAP(processes, PID_MAX_LIMIT);
	pid_t at_exec;
};

struct pmc_targets *pmc_targets_create(void);
void pmc_targets_destroy(struct pmc_targets *targets);
int pmc_targets_add(struct pmc_targets *targets, enum pmc_target_kind kind,
		    u32 id, struct pmc_error *err);

/* On the parent, and on the task that calls exec. None sleeps. */
void pmc_targets_fork(struct pmc_targets *targets, const struct task_struct *child);
bool pmc_targets_await_exec(const struct pmc_targets *targets);
void pmc_targets_begin_exec(struct pmc_targets *targets);
void pmc_targets_end_exec(struct pmc_targets *targets, pid_t old_tid);

static inline bool pmc_targets_contain(const struct pmc_targets *targets, u32 pid,
				       u32 tid)
{
	return test_bit(tid, targets->threads) || test_bit(pid, targets->processes);
}

#endif /* PMC_CORE_TARGETS_H */
