// SPDX-License-Identifier: GPL-2.0-only
/*
 * Boundaries: one read of the counters, shared by all sessions.
 *
 * A stretch runs from one boundary to the next and has one owner, who is named
 * as it begins.
 */
#include <linux/sched/clock.h>

#include "sample.h"
#include "stretch.h"

enum ending { GOES_ON, SWITCHED, DIED };

DEFINE_PER_CPU_ALIGNED(struct pmc_cpu, pmc_cpus);

static __always_inline void note_faults(struct pmc_cpu *c, const struct task_struct *task)
{
	c->minor_faults = task->min_flt;
	c->major_faults = task->maj_flt;
}

static __always_inline void begin_stretch(struct pmc_cpu *c, struct task_struct *task)
{
	WRITE_ONCE(c->vcpu, NULL);
	c->needs = c->turn_needs;
	note_faults(c, task);
	c->owner.vcpu = PMC_NO_VCPU;
	c->owner.cgroup_id = 0;
	pmc_name_owner(&c->owner, task);
}

/* An interrupt of a vCPU's run loop leaves it its vCPU, for a sample that may follow. */
void pmc_renew_stretch(struct pmc_cpu *c)
{
	if (!pmc_cpu_vcpu()) {
		begin_stretch(c, current);
		return;
	}
	note_faults(c, current);
	if (READ_ONCE(pmc_engine.cgroups))
		c->owner.cgroup_id = pmc_cgroup_of(current);
}

static __always_inline void read_clock(struct pmc_cpu *c)
{
	u64 now = local_clock();

	lockdep_assert_irqs_disabled();

	c->host[PMC_SW_TIME] = now - c->bill.time;
	c->bill.time = now;
}

static __always_inline void read_counters(struct pmc_cpu *c)
{
	c->ops->advance(c->plan, c->counters, &c->host[PMC_COUNTER_SLOT(0)]);
}

/* The owner is still current, and its counts are in @c->host. */
static __always_inline void charge_stretch(struct pmc_cpu *c, enum ending ending)
{
	read_clock(c);
	c->bill.task = current;
	c->bill.last = ending == DIED;
	c->host[PMC_SW_SWITCHES] = ending != GOES_ON;
	c->host[PMC_SW_MINOR_FAULTS] = current->min_flt - c->minor_faults;
	c->host[PMC_SW_MAJOR_FAULTS] = current->maj_flt - c->major_faults;
	c->host[PMC_SW_FAULTS] = c->host[PMC_SW_MINOR_FAULTS] + c->host[PMC_SW_MAJOR_FAULTS];

	if (c->vcpu || c->guest[PMC_SW_TIME])
		pmc_split_off_guest(c);
	c->host[PMC_COUNTED_TIME_SLOT] = c->host[PMC_SW_TIME];
	pmc_charge_stint(c->plan, &c->bill);
	pmc_charge_taps(c->taps, &c->bill, PMC_HOST);
}

/* For a caller that has read the counters itself. */
void pmc_charge_stretch(struct pmc_cpu *c)
{
	charge_stretch(c, GOES_ON);
}

static __always_inline void end_stretch(struct pmc_cpu *c, enum ending ending)
{
	if (unlikely(c->in_guest))
		pmc_cut_guest_short(c);
	if (c->ops)
		read_counters(c);
	charge_stretch(c, ending);
}

/* The current task keeps the CPU. */
void pmc_boundary(struct pmc_cpu *c)
{
	end_stretch(c, GOES_ON);
	pmc_renew_stretch(c);
}

static noinline void switch_in_full(struct pmc_cpu *c, bool preempt, struct task_struct *next,
				    unsigned int prev_state)
{
	if (!c->plan)
		return;
	end_stretch(c, prev_state == TASK_DEAD ? DIED : SWITCHED);
	begin_stretch(c, next);
	if (c->samples)
		pmc_sample_follow(next);
	if (unlikely(pmc_anyone_wants(PMC_SIDE_ANY_SWITCHES)))
		pmc_side_switch(next, preempt || prev_state == TASK_RUNNING);
}

static __always_inline void measure_switch(struct pmc_cpu *c)
{
	read_counters(c);
	read_clock(c);
	c->host[PMC_COUNTED_TIME_SLOT] = c->host[PMC_SW_TIME];
	c->host[PMC_SW_SWITCHES] = 1;
}

/*
 * The probe of sched_switch: the runqueue is locked, and @prev is still current.
 * The two short ways are the full one, less what nobody would read.
 */
void pmc_cpu_switch(void *unused, bool preempt, struct task_struct *prev,
		    struct task_struct *next, unsigned int prev_state)
{
	struct pmc_cpu *c = this_cpu_ptr(&pmc_cpus);

	if (c->needs == PMC_NEEDS_SUMS) {
		measure_switch(c);
		pmc_charge_fixed(c->taps, pmc_kind_in(c->taps->ledger, &c->owner), PMC_HOST,
				 c->host);
		pmc_name_task(&c->owner, next);
	} else if (c->needs == PMC_NEEDS_OWNERS) {
		c->bill.task = prev;
		c->bill.last = prev_state == TASK_DEAD;
		measure_switch(c);
		pmc_charge_host(c->taps, &c->bill);
		pmc_name_owner(&c->owner, next);
	} else {
		switch_in_full(c, preempt, next, prev_state);
	}
}

/* The current task has changed its identity, or has gained or lost a VM. */
void pmc_cpu_reidentify(void)
{
	struct pmc_cpu *c;
	unsigned long flags;

	local_irq_save(flags);
	c = this_cpu_ptr(&pmc_cpus);
	if (c->plan)
		pmc_boundary(c);
	if (c->samples)
		pmc_sample_follow(current);
	local_irq_restore(flags);
}

/* @task is not running; the CPU that moves it keeps the count. */
void pmc_cpu_migration(struct task_struct *task)
{
	static const u64 one[PMC_MAX_SLOTS] = { [PMC_SW_MIGRATIONS] = 1 };
	const struct pmc_cpu *c = this_cpu_ptr(&pmc_cpus);
	struct pmc_owner owner = { .vcpu = PMC_NO_VCPU };
	struct pmc_charge bill = { .owner = &owner, .task = task, .values = one };

	if (!c->plan)
		return;
	pmc_name_owner(&owner, task);
	bill.time = local_clock();
	pmc_charge_taps(c->taps, &bill, PMC_HOST);
}

/* With the VM and vCPU that the current task has entered last. */
const struct pmc_owner *pmc_cpu_owner(void)
{
	return this_cpu_ptr(&pmc_cpus.owner);
}
