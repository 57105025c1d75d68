// SPDX-License-Identifier: GPL-2.0-only
/*
 * Boundaries: one read of the counters, shared by all sessions.
 *
 * A slice runs from one boundary to the next and has one owner, who is named
 * as it begins.
 */
#include <linux/sched/clock.h>

#include "module/core/compat.h"
#include "module/perf/read.h"
#include "module/sample/sampling.h"
#include "guest.h"
#include "switch.h"

enum slice_end { GOES_ON, SWITCHED, DIED };

static __always_inline void note_faults(struct pmc_cpu *c, const struct task_struct *task)
{
	c->minor_faults = task->min_flt;
	c->major_faults = task->maj_flt;
}

static __always_inline void name_slice(struct pmc_cpu *c, struct task_struct *task)
{
	c->delta.task = task;
	c->kvm = pmc_name_owner(&c->owner, task);
	c->vm_generation = READ_ONCE(pmc_vm_generation);
	if (unlikely(!hlist_empty(&task->preempt_notifiers)) && c->splits_guests)
		pmc_resume_vcpu(c);
}

static __always_inline void begin_slice(struct pmc_cpu *c, struct task_struct *task)
{
	c->path = c->task_path;
	c->owner.cgroup_id = 0;
	note_faults(c, task);
	name_slice(c, task);
}

void pmc_renew_slice(struct pmc_cpu *c)
{
	c->hooked = READ_ONCE(pmc_engine.entry_exit_hooked);
	begin_slice(c, c->delta.task);
}

static __always_inline void read_clock(struct pmc_cpu *c)
{
	u64 now = local_clock();

	lockdep_assert_irqs_disabled();

	c->values[PMC_SW_TIME] = now - c->delta.time;
	c->delta.time = now;
}

static __always_inline u64 read_deltas(struct pmc_cpu *c)
{
	u64 *deltas = &c->values[PMC_COUNTER_SLOT(0)];

	if (c->shared)
		return pmc_perf_read_deltas(c->plan, c->counters, deltas);
	return pmc_arch_read_deltas(c->plan, c->counters, deltas);
}

/* Returns false if the deltas need a closer look. Few slices count so much. */
static __always_inline bool read_counters(struct pmc_cpu *c)
{
	return !upper_32_bits(read_deltas(c));
}

static noinline void take_hits(struct pmc_cpu *c)
{
	unsigned int i;

	for (i = 0; i < c->nr_hit_slots; i++)
		c->values[PMC_HIT_SLOT(i)] = pmc_take_hits(c, i);
}

/* The clock and the counters have been read. */
static __always_inline void charge_slice(struct pmc_cpu *c, enum slice_end end, bool plain)
{
	const struct task_struct *task = c->delta.task;
	u64 *values = c->values;

	c->delta.last = end == DIED;
	values[PMC_SW_SWITCHES] = end != GOES_ON;
	values[PMC_SW_MINOR_FAULTS] = task->min_flt - c->minor_faults;
	values[PMC_SW_MAJOR_FAULTS] = task->maj_flt - c->major_faults;
	values[PMC_SW_FAULTS] = values[PMC_SW_MINOR_FAULTS] + values[PMC_SW_MAJOR_FAULTS];

	if (unlikely(c->nr_hit_slots))
		take_hits(c);
	if (unlikely(!plain))
		pmc_find_waits(c);
	if (c->vcpu || c->guest_ns)
		pmc_split_off_guest(c);
	pmc_charge_switch_record(c->plan, &c->delta);
	pmc_charge_subscribers(c->subs, &c->delta, PMC_HOST);
	pmc_forget_vcpu(c);
	c->owner.flags = 0;
	if (unlikely(c->waited))
		pmc_forget_waits(c);
}

/* For a caller that has read the counters itself. */
void pmc_charge_slice(struct pmc_cpu *c)
{
	read_clock(c);
	charge_slice(c, GOES_ON, !c->ops);
}

static __always_inline bool measure(struct pmc_cpu *c)
{
	bool plain;

	if (unlikely(c->in_guest))
		pmc_end_guest_mode(c);
	plain = !c->ops || read_counters(c);
	read_clock(c);
	return plain;
}

/* The task keeps the CPU. */
void pmc_boundary(struct pmc_cpu *c)
{
	charge_slice(c, GOES_ON, measure(c));
	pmc_renew_slice(c);
}

static __always_inline void hand_over(struct pmc_cpu *c, struct task_struct *next,
				      unsigned int prev_state, bool plain)
{
	charge_slice(c, prev_state == TASK_DEAD ? DIED : SWITCHED, plain);
	begin_slice(c, next);
}

static noinline void switch_full(struct pmc_cpu *c, bool preempt, struct task_struct *next,
				 unsigned int prev_state)
{
	if (!c->plan)
		return;
	hand_over(c, next, prev_state, measure(c));
	if (c->samples)
		pmc_sample_switch_to(next);
	if (unlikely(pmc_anyone_wants(PMC_SIDE_ANY_SWITCHES)))
		pmc_sideband_switch(next, preempt || prev_state == TASK_RUNNING);
}

/* The rest of a fast path that has read the counters, and cannot go on. */
static noinline void finish_full(struct pmc_cpu *c, struct task_struct *next,
				 unsigned int prev_state, bool plain)
{
	read_clock(c);
	hand_over(c, next, prev_state, plain);
}

/* For a task that lives on. */
static noinline void switch_vcpu(struct pmc_cpu *c, struct task_struct *next)
{
	struct pmc_account *host;

	if (unlikely(!read_counters(c))) {
		finish_full(c, next, TASK_RUNNING, false);
		return;
	}
	host = pmc_find_vcpu_accounts(c->subs->table, &c->owner);
	if (unlikely(!host)) {
		finish_full(c, next, TASK_RUNNING, true);
		return;
	}
	read_clock(c);
	c->values[PMC_SW_SWITCHES] = 1;
	pmc_take_last_exits(c);
	pmc_set_guest_time(c, pmc_time_by_cycles(c));
	pmc_subtract_twins(c);
	pmc_charge_both(c->subs, host, &c->delta, c->values);
	pmc_forget_vcpu(c);
	c->path = PMC_PATH_OWNERS;
	name_slice(c, next);
}

static noinline void switch_owners(struct pmc_cpu *c, struct task_struct *next,
				   unsigned int prev_state)
{
	c->delta.last = prev_state == TASK_DEAD;
	if (unlikely(!read_counters(c))) {
		finish_full(c, next, c->delta.last ? TASK_DEAD : TASK_RUNNING, false);
		return;
	}
	read_clock(c);
	c->values[PMC_SW_SWITCHES] = 1;
	pmc_charge_host(c->subs, &c->delta);
	name_slice(c, next);
}

/* No account of this session ends with its task. */
static noinline notrace void switch_sums(struct pmc_cpu *c, struct task_struct *next)
{
	struct pmc_subscriber sub;

	if (unlikely(!read_counters(c))) {
		finish_full(c, next, TASK_RUNNING, false);
		return;
	}
	read_clock(c);
	c->values[PMC_SW_SWITCHES] = 1;
	sub = c->subs[0];
	pmc_charge_fixed(&sub, pmc_kind_in(sub.table, &c->owner), PMC_HOST, c->values);
	c->delta.task = next;
	pmc_name_task(&c->owner, next);
}

/*
 * The probe of sched_switch: the runqueue is locked, and @prev is still current.
 * The three fast paths are the full one, less what nobody would read.
 */
notrace void pmc_cpu_switch(void *unused, bool preempt, struct task_struct *prev,
		    struct task_struct *next, unsigned int prev_state)
{
	struct pmc_cpu *c = this_cpu_ptr(pmc_cpus);

	prev_state = pmc_switch_state(prev, prev_state);
	if (c->path == PMC_PATH_SUMS)
		switch_sums(c, next);
	else if (c->path == PMC_PATH_VCPU && prev_state != TASK_DEAD)
		switch_vcpu(c, next);
	else if (c->path == PMC_PATH_OWNERS)
		switch_owners(c, next, prev_state);
	else
		switch_full(c, preempt, next, prev_state);
}

/* The current task has changed its identity, or has gained or lost a VM. */
void pmc_cpu_update_owner(void)
{
	struct pmc_cpu *c;
	unsigned long flags;

	local_irq_save(flags);
	c = this_cpu_ptr(pmc_cpus);
	if (c->plan)
		pmc_boundary(c);
	if (c->samples)
		pmc_sample_switch_to(current);
	local_irq_restore(flags);
}

/* @task is not running; the CPU that moves it keeps the count. */
void pmc_cpu_migration(struct task_struct *task)
{
	static const u64 one[PMC_MAX_HOST_SLOTS] = { [PMC_SW_MIGRATIONS] = 1 };
	const struct pmc_cpu *c = this_cpu_ptr(pmc_cpus);
	struct pmc_owner owner = { .vcpu = PMC_NO_VCPU };
	struct pmc_delta delta = { .owner = &owner, .task = task, .values = one };

	if (!c->plan)
		return;
	pmc_name_owner(&owner, task);
	delta.time = local_clock();
	pmc_charge_subscribers(c->subs, &delta, PMC_HOST);
}
