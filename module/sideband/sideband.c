// SPDX-License-Identifier: GPL-2.0-only
/*
 * The side band: what a reader needs to make sense of samples, and a trace of
 * switches and VM exits.
 *
 * Without a task's records its samples have no names, so the traces, which can
 * come far faster, leave a quarter of the ring to those.
 */
#include <linux/ktime.h>
#include <linux/rculist.h>
#include <linux/sched/signal.h>

#include "module/core/session.h"
#include "module/core/state.h"
#include "module/count/switch.h"
#include "sideband.h"

static struct pmc_ledger *this_ledger(struct pmc_session *session)
{
	return pmc_session_ledger(session, smp_processor_id());
}

/* A task may start or map its code on any CPU, and then run on the session's. */
void pmc_side_post(u32 wanted_by, const struct task_struct *task,
		   const struct pmc_record *record)
{
	struct pmc_session *session;
	struct pmc_ledger *ledger;
	unsigned long flags;

	local_irq_save(flags);
	list_for_each_entry_rcu(session, &pmc_engine.subscribers, node) {
		if (!(session->config.side_band & wanted_by) ||
		    (task && !pmc_session_follows(session, task)))
			continue;
		ledger = task ? this_ledger(session) : NULL;
		if (!ledger)
			pmc_session_post_lifetime(session, record);
		else if (!pmc_ring_post(&ledger->side, record))
			WRITE_ONCE(ledger->tasks_lost, ledger->tasks_lost + 1);
	}
	local_irq_restore(flags);
}

void pmc_side_task(enum pmc_record_type type, struct task_struct *task, const char *comm)
{
	struct pmc_record_task record;
	struct task_struct *parent;

	if (!pmc_anyone_wants(PMC_SIDE_TASKS))
		return;

	rcu_read_lock();
	parent = type == PMC_RECORD_FORK ? current : rcu_dereference(task->real_parent);
	record = (struct pmc_record_task) {
		.header = { type, sizeof(record) },
		.time = ktime_get_mono_fast_ns(),
		.start_time = task->start_boottime,
		.pid = task->tgid,
		.tid = task->pid,
		.parent_pid = parent->tgid,
		.parent_tid = parent->pid,
	};
	rcu_read_unlock();

	if (type == PMC_RECORD_EXIT && !atomic_read(&task->signal->live))
		record.header.misc = PMC_TASK_LAST;
	strscpy_pad(record.comm, comm, sizeof(record.comm));
	pmc_side_post(PMC_SIDE_TASKS, task, &record.header);
}

static void *reserve_trace(struct pmc_ledger *ledger, u32 size, u64 *lost)
{
	void *place = pmc_ring_reserve_or_drop(&ledger->side, size, ledger->side.size / 4);

	if (!place)
		WRITE_ONCE(*lost, *lost + 1);
	return place;
}

static void add_to_stint(struct pmc_tap tap, const struct pmc_charge *bill)
{
	const u8 *slots = tap.layout->slots[bill->owner->domain];
	unsigned int i;

	tap.ledger->stint_has_guest |= bill->owner->domain == PMC_GUEST;
	for (i = 0; i < tap.ledger->nr_values; i++)
		tap.ledger->stint[bill->owner->domain][i] += bill->values[slots[i]];
}

/* For the task that has this CPU. */
void pmc_side_charge(const struct pmc_plan *plan, const struct pmc_charge *bill)
{
	struct pmc_session *session;

	pmc_for_each_session(session, plan->roster)
		if (this_ledger(session) && session->config.side_band & PMC_SIDE_ANY_SWITCHES)
			add_to_stint(pmc_session_tap(session, plan), bill);
}

static void write_switch(struct pmc_ledger *ledger, const struct task_struct *next,
			 bool preempted)
{
	unsigned int n = ledger->nr_values, nr_domains = 1 + ledger->stint_has_guest, i;
	const struct pmc_record header = {
		.type = PMC_RECORD_SWITCH,
		.size = sizeof(struct pmc_record_switch) + nr_domains * n * sizeof(u64),
		.nr_values = nr_domains * n,
		.misc = preempted ? PMC_SWITCH_PREEMPTED : 0,
	};
	struct pmc_record_switch *record;

	record = reserve_trace(ledger, header.size, &ledger->switches_lost);
	if (!record)
		return;
	record->header = header;
	record->time = ktime_get_mono_fast_ns();
	record->pid = current->tgid;
	record->tid = current->pid;
	record->next_pid = next->tgid;
	record->next_tid = next->pid;
	memcpy(record->comm, current->comm, sizeof(record->comm));
	memcpy(record->next_comm, next->comm, sizeof(record->next_comm));
	for (i = 0; i < nr_domains; i++)
		memcpy((u64 *)(record + 1) + i * n, ledger->stint[i], n * sizeof(u64));
	pmc_ring_commit(&ledger->side, header.size);
}

/* After the outgoing task, which is still current, has been charged. */
void pmc_side_switch(const struct task_struct *next, bool preempted)
{
	const struct pmc_roster *roster = pmc_cpu_roster();
	struct pmc_session *session;
	struct pmc_ledger *ledger;
	unsigned int i;

	if (!roster)
		return;
	pmc_for_each_session(session, roster) {
		ledger = this_ledger(session);
		if (!ledger || !(session->config.side_band & PMC_SIDE_ANY_SWITCHES))
			continue;
		if (session->config.side_band & PMC_SIDE_ALL_SWITCHES ||
		    pmc_session_follows(session, current) || pmc_session_follows(session, next))
			write_switch(ledger, next, preempted);
		for (i = 0; i <= ledger->stint_has_guest; i++)
			memset(ledger->stint[i], 0, ledger->nr_values * sizeof(u64));
		ledger->stint_has_guest = false;
	}
}

static void cross(const struct pmc_owner *owner, struct pmc_record_crossing *record)
{
	struct pmc_session *session;
	struct pmc_ledger *ledger;
	void *place;

	record->header.size = sizeof(*record);
	record->time = ktime_get_mono_fast_ns();
	record->vm_id = owner->vm_id;
	record->vcpu = owner->vcpu;
	record->tid = owner->tid;

	list_for_each_entry_rcu(session, &pmc_engine.subscribers, node) {
		ledger = this_ledger(session);
		if (!ledger || !(session->config.side_band & PMC_SIDE_EXITS) ||
		    !pmc_session_follows_ids(session, owner->pid, owner->tid))
			continue;
		place = reserve_trace(ledger, sizeof(*record), &ledger->exits_lost);
		if (!place)
			continue;
		memcpy(place, record, sizeof(*record));
		pmc_ring_commit(&ledger->side, sizeof(*record));
	}
}

void pmc_side_entry(const struct pmc_owner *owner, u32 number)
{
	cross(owner, &(struct pmc_record_crossing) {
		.header.type = PMC_RECORD_VM_ENTRY, .number = number,
	});
}

void pmc_side_exit(const struct pmc_owner *owner, u32 number, enum pmc_exit_kind kind,
		   u32 reason)
{
	cross(owner, &(struct pmc_record_crossing) {
		.header = { .type = PMC_RECORD_VM_EXIT, .misc = kind },
		.number = number,
		.reason = reason,
	});
}

void pmc_side_program(struct pmc_session *session, const struct pmc_roster *roster)
{
	const struct pmc_schedule *schedule = &roster->schedule;
	struct {
		struct pmc_record_program record;
		struct pmc_setting settings[PMC_MAX_SETTINGS];
	} draft;
	unsigned int turn, n;

	for (turn = 0; roster->claim.ops && !roster->shared && turn < schedule->nr_turns; turn++) {
		n = roster->claim.ops->describe(&schedule->plans[turn], draft.settings);
		draft.record = (struct pmc_record_program) {
			.header.type = PMC_RECORD_PROGRAM,
			.header.size = sizeof(draft.record) + n * sizeof(*draft.settings),
			.header.nr_values = 2 * n,
			.time = ktime_get_ns(),
			.turn = turn,
		};
		pmc_session_post_lifetime(session, &draft.record.header);
	}
}
