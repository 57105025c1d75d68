// SPDX-License-Identifier: GPL-2.0-only
/*
 * Multiplexing: which plan a CPU counts by. It changes at a boundary: for the next turn,
 * for a pause, or for another configuration.
 */
#include <linux/sched/clock.h>

#include "module/perf/events.h"
#include "module/perf/yield.h"
#include "module/sample/sampling.h"
#include "guest.h"
#include "rotate.h"
#include "timer.h"

static void check_registers(struct pmc_cpu *c)
{
	if (c->ops && !c->ops->intact(c->plan))
		c->taken = true;
	/* A shared PMU would only seem to pause, and its counts would be scaled up. */
	if (c->plan->active->claim.ops && pmc_pmu_mediated())
		c->taken = true;
	if (c->samples && !pmc_sample_intact(c->taken))
		c->taken = true;
	if (c->taken)
		pmc_mark_taken(c, false);
}

static bool has_yielded(const struct pmc_active_config *active)
{
	return active->claim.yields && pmc_yield_is_due();
}

static const struct pmc_plan *plan_of(const struct pmc_active_config *active)
{
	unsigned int cpu = smp_processor_id();
	const struct pmc_plan *plan = &active->mux.plans[pmc_cpu_turn(cpu, active)];

	if (has_yielded(active))
		return &active->pause;
	return !active->shared || pmc_perf_is_ready(plan, cpu) ? plan : &active->pause;
}

static void begin_turn(struct pmc_cpu *c, const struct pmc_plan *plan)
{
	WRITE_ONCE(c->plan, plan);
	c->ops = plan->turn == PMC_PAUSE ? NULL : plan->active->claim.ops;
	pmc_set_subscribers(c->subs, plan);
	/* The fast paths take it for granted that their session has rings here. */
	c->task_path = c->ops && c->subs->table ? plan->active->path : PMC_PATH_FULL;
	c->vcpu_path = c->task_path == PMC_PATH_OWNERS && plan->timed ? PMC_PATH_VCPU :
									PMC_PATH_FULL;
	c->shared = plan->active->shared;
	c->splits_guests = plan->active->splits_guests;
	if (c->ops)
		c->ops->start(plan, c->counters);
	pmc_renew_slice(c);
	check_registers(c);
	if (c->samples && c->ops && !c->taken)
		pmc_sample_begin_turn(plan);
}

static void end_turn(struct pmc_cpu *c)
{
	u64 *counts = &c->values[PMC_COUNTER_SLOT(0)];
	unsigned int i;

	c->path = PMC_PATH_FULL;
	if (c->samples)
		pmc_sample_end_turn();
	if (c->in_guest)
		pmc_end_guest_mode(c);
	if (c->ops)
		c->ops->stop(c->plan, counts);
	for (i = 0; i < c->plan->nr_counters; i++)
		counts[i] = pmc_counter_delta(&c->counters[i], counts[i], c->plan->counter_mask);
	pmc_charge_slice(c);
}

/* A back end starts only on idle counters, but perf would write over anyone's. */
static void take_pmu_back(struct pmc_cpu *c)
{
	const struct pmc_active_config *active = c->plan->active;
	struct pmc_pmu_users users = { };

	if (pmc_pmu_mediated())
		return;
	if (active->shared) {
		pmc_engine.pmu->ops->find_users(&users);
		if (users.firmware & pmc_engine.pmu->general)
			return;
		pmc_perf_restart(active);
	}
	end_turn(c);
	c->taken = false;
	if (active->claim.yields)
		pmc_yield_check(&active->claim);
	begin_turn(c, plan_of(active));
}

/* Often enough that no counter wraps unnoticed. */
static void read_and_rewind(struct pmc_cpu *c)
{
	pmc_boundary(c);
	if (c->ops && c->ops->rewind && !c->taken)
		c->ops->rewind(c->plan, c->counters);
}

static void start_rotation(const struct pmc_cpu *c)
{
	if (c->shared)
		pmc_perf_request_rotation();
	else
		pmc_cpu_rotate();
}

static enum hrtimer_restart timer_expired(struct hrtimer *timer)
{
	struct pmc_cpu *c = this_cpu_ptr(pmc_cpus);

	if (pmc_timer_rotates())
		start_rotation(c);
	else
		read_and_rewind(c);
	hrtimer_set_expires(timer, ktime_add_ns(ktime_get(), pmc_timer_period()));
	return HRTIMER_RESTART;
}

void pmc_rotation_init(void)
{
	pmc_timers_init(timer_expired);
}

/* Where the timer only guards against a wrap, a flush does its work and pushes it back. */
static void stand_in_for_timer(const struct pmc_cpu *c)
{
	if (pmc_timer_rotates())
		return;
	if (c->plan->active->mux.nr_turns > 1)
		start_rotation(c);
	pmc_timer_start();
}

/* Brings the accounts up to date, for a flush. */
void pmc_cpu_checkpoint(void)
{
	struct pmc_cpu *c = this_cpu_ptr(pmc_cpus);

	if (!c->plan)
		return;
	read_and_rewind(c);
	check_registers(c);
	if (c->taken)
		take_pmu_back(c);
	if (c->plan->active->claim.yields && pmc_yield_was_missed())
		pmc_cpu_yield();
	if (c->samples)
		pmc_sample_checkpoint();
	if (c->ops)
		stand_in_for_timer(c);
	else if (c->plan->active->shared)
		pmc_perf_request_rotation();
}

/* A PMU that has been taken is left alone. perf takes over at the turn that yielded. */
void pmc_cpu_rotate(void)
{
	struct pmc_cpu *c = this_cpu_ptr(pmc_cpus);

	check_registers(c);
	if (c->taken || has_yielded(c->plan->active))
		return;
	end_turn(c);
	WRITE_ONCE(c->turns, c->turns + 1);
	begin_turn(c, plan_of(c->plan->active));
}

/* Until the next turn or configuration, all hardware events wait. */
void pmc_cpu_pause(void)
{
	struct pmc_cpu *c = this_cpu_ptr(pmc_cpus);

	if (!c->plan)
		return;
	check_registers(c);
	end_turn(c);
	begin_turn(c, &c->plan->active->pause);
}

/* perf is about to write to this CPU's registers. */
void pmc_cpu_yield(void)
{
	struct pmc_cpu *c;
	unsigned long flags;

	local_irq_save(flags);
	c = this_cpu_ptr(pmc_cpus);
	if (c->plan && c->plan->active->claim.yields) {
		pmc_yield_request();
		if (c->ops)
			pmc_cpu_pause();
	}
	local_irq_restore(flags);
}

/* From a boundary on, this CPU counts by @active; if that is NULL, not at all. */
void pmc_cpu_apply(const struct pmc_active_config *active)
{
	struct pmc_cpu *c = this_cpu_ptr(pmc_cpus);
	const struct pmc_active_config *old = pmc_cpu_active();
	bool fresh = !c->plan;

	if (old == active)
		return;
	if (!fresh) {
		pmc_timer_stop();
		check_registers(c);
		end_turn(c);
	}
	c->taken = false;
	c->nr_hit_slots = active ? active->nr_hit_slots : 0;
	c->samples = pmc_sample_apply(old, active);
	c->batches = c->samples && active->claim.ops && !active->shared && pmc_engine.batches;
	if (!active) {
		WRITE_ONCE(c->plan, NULL);
		c->splits_guests = false;
		c->hooked = false;
		return;
	}

	if (fresh) {
		c->owner = (struct pmc_owner) { .vcpu = PMC_NO_VCPU };
		c->delta = (struct pmc_delta) { &c->owner, current, c->values };
	}
	if (active->claim.yields)
		pmc_yield_check(&active->claim);
	begin_turn(c, plan_of(active));
	if (fresh)
		c->delta.time = local_clock();
	if (active->claim.ops)
		pmc_timer_start();
}
