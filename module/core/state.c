// SPDX-License-Identifier: GPL-2.0-only
/*
 * The engine's state, and the way by which a hook asks for it to be changed: changes
 * sleep, so a worker makes them.
 */
#include <linux/irq_work.h>
#include <linux/rculist.h>

#include "session.h"
#include "state.h"

/* How long entries and exits stay hooked after a guest's time has last needed them. */
#define ENTRY_EXIT_LEASE	(5 * HZ)

struct pmc_engine pmc_engine __read_mostly = {
	.sessions = LIST_HEAD_INIT(pmc_engine.sessions),
};

static struct delayed_work worker;
static u64 lease_end;	/* in jiffies; any CPU extends it */

void pmc_worker_schedule(unsigned long delay)
{
	queue_delayed_work(pmc_engine.workqueue, &worker, delay);
}

static void run_worker(struct irq_work *work)
{
	mod_delayed_work(pmc_engine.workqueue, &worker, 0);
}

static DEFINE_IRQ_WORK(kick_work, run_worker);

/* Has the worker look at the claim and the hooks. The caller may hold a runqueue's lock. */
void pmc_worker_kick(void)
{
	irq_work_queue(&kick_work);
}

bool pmc_entry_exit_needed(void)
{
	return time_before64(get_jiffies_64(), READ_ONCE(lease_end));
}

/* Some guest's cycles do not tell its time. */
void pmc_need_entry_exit(void)
{
	bool needed = pmc_entry_exit_needed();

	WRITE_ONCE(lease_end, get_jiffies_64() + ENTRY_EXIT_LEASE);
	if (!needed)
		pmc_worker_kick();
}

void pmc_forget_entry_exit(void)
{
	WRITE_ONCE(lease_end, 0);
}

/* Is it any session's target? */
bool pmc_anyone_targets(const struct task_struct *task)
{
	const struct pmc_ksession *session;
	bool targeted = false;

	rcu_read_lock();
	list_for_each_entry_rcu(session, &pmc_engine.sessions, node)
		targeted |= pmc_session_targets(session, task);
	rcu_read_unlock();
	return targeted;
}

/* Unbound, since a real-time vCPU may never leave the CPU that asks for the worker. */
int __init pmc_worker_init(work_func_t reconfigure)
{
	INIT_DELAYED_WORK(&worker, reconfigure);
	pmc_engine.workqueue = alloc_workqueue(KBUILD_MODNAME, WQ_UNBOUND | WQ_HIGHPRI, 0);
	return pmc_engine.workqueue ? 0 : -ENOMEM;
}

/*
 * No session is left, and with the last went every hook that could kick the worker. A
 * kick may still be on its way, and can queue the worker; so it is waited for first.
 * Without sessions, the worker does not queue itself again.
 */
void pmc_worker_exit(void)
{
	irq_work_sync(&kick_work);
	cancel_delayed_work_sync(&worker);
	destroy_workqueue(pmc_engine.workqueue);
}
