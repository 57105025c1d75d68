// SPDX-License-Identifier: GPL-2.0-only
/*
 * The sideband: what a reader needs to make sense of samples, and a trace of
 * switches, VM exits and the like.
 *
 * Without a task's records its samples have no names, so the traces, which can
 * come far faster, leave a quarter of the ring to those.
 */
#include <linux/ktime.h>
#include <linux/rculist.h>
#include <linux/sched/signal.h>

#include "module/core/kvm.h"
#include "module/core/lifetime.h"
#include "module/core/percpu.h"
#include "sideband.h"

/* NULL if the session leaves this CPU out. */
static struct pmc_sideband_ring *this_ring(struct pmc_ksession *session)
{
	struct pmc_session_cpu *scpu = pmc_session_here(session);

	return scpu ? &scpu->sideband : NULL;
}

static unsigned int nr_values(const struct pmc_sideband_ring *out)
{
	return container_of(out, struct pmc_session_cpu, sideband)->accounts.nr_values;
}

/* A task may start or map its code on any CPU, and then run on the session's. */
void pmc_sideband_post(u32 wanted_by, const struct task_struct *task,
		       const struct pmc_record *record)
{
	struct pmc_ksession *session;
	struct pmc_sideband_ring *out;
	unsigned long flags;

	local_irq_save(flags);
	list_for_each_entry_rcu(session, &pmc_engine.sessions, node) {
		if (!(session->config.side_band & wanted_by) ||
		    (task && !pmc_session_targets(session, task)))
			continue;
		out = task ? this_ring(session) : NULL;
		if (!out)
			pmc_lifetime_post(session, record);
		else if (!pmc_ring_post(&out->ring, record, 0))
			WRITE_ONCE(out->tasks_lost, out->tasks_lost + 1);
	}
	local_irq_restore(flags);
}

void pmc_sideband_task(enum pmc_record_type type, struct task_struct *task, const char *comm)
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
	pmc_sideband_post(PMC_SIDE_TASKS, task, &record.header);
}

static void *reserve_trace(struct pmc_sideband_ring *out, u32 size, u64 *lost)
{
	void *place = pmc_ring_reserve_or_drop(&out->ring, size, out->ring.size / 4);

	if (!place)
		WRITE_ONCE(*lost, *lost + 1);
	return place;
}

static void post_trace(struct pmc_sideband_ring *out, const struct pmc_record *record, u64 *lost)
{
	void *place = reserve_trace(out, record->size, lost);

	if (!place)
		return;
	memcpy(place, record, record->size);
	pmc_ring_commit(&out->ring, record->size);
}

/* @task is NULL for a record that is of no task. */
void pmc_sideband_trace(u32 wanted_by, const struct task_struct *task,
			const struct pmc_record *record)
{
	struct pmc_ksession *session;
	struct pmc_sideband_ring *out;

	list_for_each_entry_rcu(session, &pmc_engine.sessions, node) {
		out = this_ring(session);
		if (out && session->config.side_band & wanted_by &&
		    (!task || pmc_session_targets(session, task)))
			post_trace(out, record, &out->switches_lost);
	}
}

static void add_since_switch(struct pmc_sideband_ring *out, const struct pmc_layout *layout,
			     const struct pmc_delta *delta)
{
	enum pmc_domain domain = delta->owner->domain;
	unsigned int i;

	out->guest_since_switch |= domain == PMC_GUEST;
	for (i = 0; i < nr_values(out); i++)
		out->since_switch[domain][i] += delta->values[layout->slots[domain][i]];
}

/* For the task that has this CPU. */
void pmc_sideband_charge(const struct pmc_plan *plan, const struct pmc_delta *delta)
{
	struct pmc_ksession *session;

	pmc_for_each_session(session, plan->active)
		if (this_ring(session) && session->config.side_band & PMC_SIDE_ANY_SWITCHES)
			add_since_switch(this_ring(session), pmc_session_layout(session, plan),
					 delta);
}

static void write_switch(struct pmc_sideband_ring *out, const struct task_struct *next,
			 bool preempted)
{
	unsigned int n = nr_values(out), nr_domains = 1 + out->guest_since_switch, i;
	const struct pmc_record header = {
		.type = PMC_RECORD_SWITCH,
		.size = sizeof(struct pmc_record_switch) + nr_domains * n * sizeof(u64),
		.nr_values = nr_domains * n,
		.misc = preempted ? PMC_SWITCH_PREEMPTED : 0,
	};
	struct pmc_record_switch *record;

	record = reserve_trace(out, header.size, &out->switches_lost);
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
		memcpy((u64 *)(record + 1) + i * n, out->since_switch[i], n * sizeof(u64));
	pmc_ring_commit(&out->ring, header.size);
}

/* After the outgoing task, which is still current, has been charged. */
void pmc_sideband_switch(const struct task_struct *next, bool preempted)
{
	const struct pmc_active_config *active = pmc_cpu_active();
	struct pmc_ksession *session;
	struct pmc_sideband_ring *out;
	unsigned int i;

	if (!active)
		return;
	pmc_for_each_session(session, active) {
		out = this_ring(session);
		if (!out || !(session->config.side_band & PMC_SIDE_ANY_SWITCHES))
			continue;
		if (session->config.side_band & PMC_SIDE_ALL_SWITCHES ||
		    pmc_session_targets(session, current) || pmc_session_targets(session, next))
			write_switch(out, next, preempted);
		for (i = 0; i <= out->guest_since_switch; i++)
			memset(out->since_switch[i], 0, nr_values(out) * sizeof(u64));
		out->guest_since_switch = false;
	}
}

static void post_entry_or_exit(const struct pmc_owner *owner, struct pmc_record_crossing *record)
{
	struct pmc_ksession *session;
	struct pmc_sideband_ring *out;

	record->header.size = sizeof(*record) + record->header.nr_values * sizeof(u64);
	record->time = ktime_get_mono_fast_ns();
	record->vm_id = owner->vm_id;
	record->vcpu = owner->vcpu;
	record->tid = owner->tid;

	list_for_each_entry_rcu(session, &pmc_engine.sessions, node) {
		out = this_ring(session);
		if (out && session->config.side_band & PMC_SIDE_EXITS &&
		    pmc_session_targets_ids(session, owner->pid, owner->tid))
			post_trace(out, &record->header, &out->exits_lost);
	}
}

void pmc_sideband_entry(const struct pmc_owner *owner, u32 number)
{
	post_entry_or_exit(owner, &(struct pmc_record_crossing) {
		.header.type = PMC_RECORD_VM_ENTRY, .number = number,
	});
}

void pmc_sideband_exit(const struct pmc_owner *owner, u32 number, const struct pmc_exit *exit)
{
	struct {
		struct pmc_record_crossing record;
		u64 subject, value;
	} buf = {
		.record.header.type = PMC_RECORD_VM_EXIT,
		.record.header.nr_values = exit->subject ? 2 : 0,
		.record.header.misc = exit->kind,
		.record.number = number,
		.record.reason = exit->reason,
		.subject = exit->subject,
		.value = exit->value,
	};

	post_entry_or_exit(owner, &buf.record);
}

void pmc_sideband_program(struct pmc_ksession *session, const struct pmc_active_config *active)
{
	const struct pmc_mux *mux = &active->mux;
	struct {
		struct pmc_record_program record;
		struct pmc_reg_value settings[PMC_MAX_REG_VALUES];
	} buf;
	unsigned int turn, n;

	for (turn = 0; active->claim.ops && !active->shared && turn < mux->nr_turns; turn++) {
		n = active->claim.ops->describe(&mux->plans[turn], buf.settings);
		buf.record = (struct pmc_record_program) {
			.header.type = PMC_RECORD_PROGRAM,
			.header.size = sizeof(buf.record) + n * sizeof(*buf.settings),
			.header.nr_values = 2 * n,
			.time = ktime_get_ns(),
			.turn = turn,
		};
		pmc_lifetime_post(session, &buf.record.header);
	}
}
