// SPDX-License-Identifier: GPL-2.0-only
/*
 * A session's targets, as a bit for each possible pid.
 *
 * That costs a megabyte, and in return a fork allocates nothing, cannot fail and
 * takes no lock. Nothing is removed at exit either: each new task sets the bits
 * of its pid afresh.
 */
#include <linux/pid_namespace.h>
#include <linux/sched.h>
#include <linux/vmalloc.h>

#include "alloc.h"
#include "targets.h"

struct pmc_targets *pmc_targets_create(void)
{
	return __vmalloc(sizeof(struct pmc_targets), PMC_GFP_VMALLOC);
}

void pmc_targets_destroy(struct pmc_targets *targets)
{
	vfree(targets);
}

/* 0 if there is no such thread. */
static pid_t process_of(u32 tid)
{
	struct task_struct *task;
	pid_t pid;

	if (tid >= PID_MAX_LIMIT)
		return 0;
	rcu_read_lock();
	task = pid_task(find_pid_ns(tid, &init_pid_ns), PIDTYPE_PID);
	pid = task ? task->tgid : 0;
	rcu_read_unlock();
	return pid;
}

int pmc_targets_add(struct pmc_targets *targets, enum pmc_target_kind kind,
		    u32 id, struct pmc_error *err)
{
	bool thread = kind == PMC_TARGET_THREAD;
	pid_t pid = process_of(id);

	if (!pid)
		return pmc_fail(err, -ESRCH, "there is no %s %u; see ps%s",
				thread ? "thread" : "process", id, thread ? " -eL" : " -e");
	if (!thread && pid != id)
		return pmc_fail(err, -ESRCH,
				"%u is a thread of process %d; name that process, or ask for a thread",
				id, pid);

	if (kind == PMC_TARGET_AT_EXEC)
		targets->at_exec = id;
	else
		set_bit(id, thread ? targets->threads : targets->processes);
	return 0;
}

void pmc_targets_fork(struct pmc_targets *targets, const struct task_struct *child)
{
	clear_bit(child->pid, targets->processes);
	assign_bit(child->pid, targets->threads,
		   pmc_targets_contain(targets, current->tgid, current->pid));
	if (child->pid == READ_ONCE(targets->at_exec))
		WRITE_ONCE(targets->at_exec, 0);
}

bool pmc_targets_await_exec(const struct pmc_targets *targets)
{
	return current->tgid == READ_ONCE(targets->at_exec);
}

void pmc_targets_begin_exec(struct pmc_targets *targets)
{
	WRITE_ONCE(targets->at_exec, 0);
	set_bit(current->tgid, targets->processes);
}

/* A thread that was not the leader now has the leader's id. */
void pmc_targets_end_exec(struct pmc_targets *targets, pid_t old_tid)
{
	assign_bit(current->pid, targets->threads, test_bit(old_tid, targets->threads));
}
