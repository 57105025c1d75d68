// SPDX-License-Identifier: GPL-2.0-only
/*
 * The scheduler's tracepoints.
 *
 * Newer kernels call a probe with preemption on and outside RCU. Unless its
 * tracepoint has interrupts off, a probe must see to both itself.
 */
#include <linux/binfmts.h>
#include <linux/sched/signal.h>
#include <linux/smp.h>
#include <linux/tracepoint.h>

#include "module/core/compat.h"
#include "module/core/percpu.h"
#include "module/core/tracepoint.h"
#include "module/core/vm-registry.h"
#include "module/sideband/sideband.h"
#include "module/sideband/stats.h"
#include "sched-hooks.h"
#include "switch.h"

/* For every kind of new task, before it can run. */
static void on_new_task(void *data, struct task_struct *task)
{
	struct pmc_ksession *session;

	rcu_read_lock();
	list_for_each_entry_rcu(session, &pmc_engine.sessions, node)
		if (session->config.targets)
			pmc_targets_fork(session->config.targets, task);
	rcu_read_unlock();
	pmc_sideband_task(PMC_RECORD_FORK, task, task->comm);
}

/* One boundary keeps out what led up to the exec, and one starts the samplers. */
static void begin_exec(struct pmc_targets *targets)
{
	pmc_cpu_update_owner();
	pmc_targets_begin_exec(targets);
	pmc_cpu_update_owner();
}

/*
 * An exec renames its task just where perf starts to count a command: after the
 * old mappings have gone, and before the new ones come.
 */
static void on_rename(void *data, struct task_struct *task, const char *comm)
{
	struct pmc_ksession *session;

	if (task != current || !task->in_execve) {
		pmc_sideband_task(PMC_RECORD_COMM, task, comm);
		return;
	}
	rcu_read_lock();
	list_for_each_entry_rcu(session, &pmc_engine.sessions, node)
		if (session->config.targets && pmc_targets_await_exec(session->config.targets))
			begin_exec(session->config.targets);
	rcu_read_unlock();
	pmc_sideband_task(PMC_RECORD_EXEC, task, comm);
}

/* A thread that was not the leader now has the leader's pid. */
static void on_exec(void *data, struct task_struct *task, pid_t old_pid,
		    struct linux_binprm *bprm)
{
	struct pmc_ksession *session;

	pmc_vm_retire_process(task);
	rcu_read_lock();
	list_for_each_entry_rcu(session, &pmc_engine.sessions, node)
		if (session->config.targets)
			pmc_targets_end_exec(session->config.targets, old_pid);
	rcu_read_unlock();
	pmc_cpu_update_owner();
}

/* A VM cannot run without its process, even if a descriptor keeps it alive. */
static void on_exit(void *data, struct task_struct *task)
{
	bool last = !atomic_read(&task->signal->live);

	pmc_sideband_task(PMC_RECORD_EXIT, task, task->comm);
	pmc_stats_task_exits(last);
	if (last)
		pmc_vm_retire_process(task);
}

/* Interrupts are off, under the task's pi_lock or a runqueue lock. */
static void on_migrate(void *data, struct task_struct *task, int dest_cpu)
{
	if (task_cpu(task) != dest_cpu)
		pmc_cpu_migration(task);
}

static atomic_t moves_pending;

static void update_owner(void *unused)
{
	pmc_cpu_update_owner();
	atomic_dec_return_release(&moves_pending);
}

/* Not by a worker, which might have to wait for the very task that has moved. */
static void tell_of_move(unsigned int cpu)
{
	call_single_data_t *call = &per_cpu_ptr(pmc_cpus, cpu)->move_call;

	if (!call->func)
		call->func = update_owner;
	atomic_inc(&moves_pending);
	/* One that is still queued will see this move too. */
	if (smp_call_function_single_async(cpu, call))
		atomic_dec(&moves_pending);
}

/* Interrupts may be off. cgroup_mutex keeps two from queuing one call. */
static void on_cgroup_move(void *data, struct cgroup *cgroup, const char *path,
			   struct task_struct *task, bool whole_process)
{
	struct task_struct *thread;

	rcu_read_lock();
	for_each_thread(task, thread) {
		unsigned int cpu = task_cpu(thread);

		if ((whole_process || thread == task) && task_is_running(thread) &&
		    pmc_cpu_counts(cpu))
			tell_of_move(cpu);
	}
	rcu_read_unlock();
}

static struct pmc_probe task_probes[] = {
	{ "sched_switch", pmc_cpu_switch },
	{ "sched_process_exec", on_exec },
	{ "sched_process_exit", on_exit },
	{ }
};

static struct pmc_probe migration_probes[] = {
	{ "sched_migrate_task", on_migrate },
	{ }
};

static struct pmc_probe fork_probes[] = {
	{ "task_newtask", on_new_task },
	{ "task_rename", on_rename },
	{ }
};

static struct pmc_probe cgroup_probes[] = {
	{ "cgroup_attach_task", on_cgroup_move },
	{ }
};

static const struct {
	struct pmc_probe *probes;
	unsigned int only_for;
} tables[] = {
	{ task_probes },
	{ migration_probes, PMC_HOOK_MIGRATIONS },
	{ fork_probes, PMC_HOOK_FORKS },
	{ cgroup_probes, PMC_HOOK_CGROUPS },
};

/* Also detaches those that are not among the @optional. A failure may leave some. */
int pmc_hooks_attach(unsigned int optional)
{
	unsigned int i;
	int ret = 0;

	for (i = 0; !ret && i < ARRAY_SIZE(tables); i++)
		ret = pmc_probes_set(tables[i].probes, NULL, !(tables[i].only_for & ~optional));
	return ret;
}

/*
 * Also waits for every probe that was detached before, KVM's among them. Only a probe
 * tells a CPU of a move, so those calls are waited for last.
 */
void pmc_hooks_detach(void)
{
	unsigned int i = ARRAY_SIZE(tables);

	while (i--)
		pmc_probes_detach(tables[i].probes, NULL);
	tracepoint_synchronize_unregister();
	atomic_cond_read_acquire(&moves_pending, !VAL);
}
