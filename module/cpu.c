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
	note_faults(c, task);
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
	if (pmc_engine.cgroups)
		c->owner.cgroup_id = pmc_cgroup_of(current);
}

/* The owner is still current, and its counts are in @c->host. */
static __always_inline void charge_stretch(struct pmc_cpu *c, enum ending ending)
{
	u64 now = local_clock(), minor, major;

	lockdep_assert_irqs_disabled();

	minor = current->min_flt - c->minor_faults;
	major = current->maj_flt - c->major_faults;
	c->host[PMC_SW_TIME] = now - c->bill.time;
	c->host[PMC_SW_SWITCHES] = ending != GOES_ON;
	c->host[PMC_SW_FAULTS] = minor + major;
	c->host[PMC_SW_MINOR_FAULTS] = minor;
	c->host[PMC_SW_MAJOR_FAULTS] = major;
	c->bill.task = current;
	c->bill.time = now;
	c->bill.last = ending == DIED;

	if (c->vcpu || c->guest[PMC_SW_TIME])
		pmc_charge_guest(c);
	c->host[PMC_COUNTED_TIME_SLOT] = c->host[PMC_SW_TIME];
	pmc_charge_stint(c->plan, &c->bill);
	pmc_charge_taps(c->taps, &c->bill);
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
		c->ops->advance(c->plan, c->counters, &c->host[PMC_COUNTER_SLOT(0)]);
	charge_stretch(c, ending);
}

/* The current task keeps the CPU. */
void pmc_boundary(struct pmc_cpu *c)
{
	end_stretch(c, GOES_ON);
	pmc_renew_stretch(c);
}

/* With the runqueue locked, while the outgoing task is still current. */
void pmc_cpu_switch(struct task_struct *next, bool prev_dead)
{
	struct pmc_cpu *c = this_cpu_ptr(&pmc_cpus);

	if (!c->plan)
		return;
	end_stretch(c, prev_dead ? DIED : SWITCHED);
	begin_stretch(c, next);
	if (c->samples)
		pmc_sample_follow(next);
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
	struct pmc_owner owner = { };
	struct pmc_charge bill = { .owner = &owner, .task = task, .values = one };

	if (!c->plan)
		return;
	pmc_name_owner(&owner, task);
	bill.time = local_clock();
	pmc_charge_taps(c->taps, &bill);
}

/* With the VM and vCPU that the current task has entered last. */
const struct pmc_owner *pmc_cpu_owner(void)
{
	return this_cpu_ptr(&pmc_cpus.owner);
}
