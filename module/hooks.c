// SPDX-License-Identifier: GPL-2.0-only
/* The scheduler's tracepoints. */
#include <linux/binfmts.h>
#include <linux/sched/signal.h>
#include <linux/tracepoint.h>

#include "cpu.h"
#include "hooks.h"
#include "probe.h"
#include "vm.h"

/* Interrupts are off and the runqueue is locked. */
static void on_switch(void *data, bool preempt, struct task_struct *prev,
		      struct task_struct *next, unsigned int prev_state)
{
	pmc_cpu_switch(next, prev_state == TASK_DEAD);
}

/* A thread that was not the leader now has the leader's pid. */
static void on_exec(void *data, struct task_struct *task, pid_t old_pid,
		    struct linux_binprm *bprm)
{
	pmc_vm_retire_process(task);
	pmc_cpu_reidentify();
}

/* A VM cannot run without its process, even if a descriptor keeps it alive. */
static void on_exit(void *data, struct task_struct *task)
{
	if (!atomic_read(&task->signal->live))
		pmc_vm_retire_process(task);
}

/* Interrupts are off, under the task's pi_lock or a runqueue lock. */
static void on_migrate(void *data, struct task_struct *task, int dest_cpu)
{
	if (task_cpu(task) != dest_cpu)
		pmc_cpu_migration(task);
}

static struct pmc_probe task_probes[] = {
	{ "sched_switch", on_switch },
	{ "sched_process_exec", on_exec },
	{ "sched_process_exit", on_exit },
	{ }
};

static struct pmc_probe migration_probes[] = {
	{ "sched_migrate_task", on_migrate },
	{ }
};

static int attach_all(struct pmc_probe *probes)
{
	return pmc_probes_attach(probes, NULL) ?:
	       pmc_probes_complete(probes) ? 0 : -ENOENT;
}

int pmc_hooks_attach(bool migrations)
{
	int ret = attach_all(task_probes);

	if (!ret && migrations)
		ret = attach_all(migration_probes);
	if (ret)
		pmc_hooks_detach();
	return ret;
}

/* Also waits for every probe that was detached before. */
void pmc_hooks_detach(void)
{
	pmc_probes_detach(migration_probes, NULL);
	pmc_probes_detach(task_probes, NULL);
	tracepoint_synchronize_unregister();
}
