// SPDX-License-Identifier: GPL-2.0-only
/*
 * Which plan a CPU counts by. It changes at a boundary: for the next turn, for a
 * pause, or for another configuration.
 */
#include <linux/sched/clock.h>

#include "module/core/alloc.h"
#include "module/core/percpu.h"
#include "module/perf/events.h"
#include "module/perf/yield.h"
#include "module/sample/sampling.h"
#include "module/session/mediated-pmu.h"
#include "timer.h"

void pmc_set_subscribers(struct pmc_subscriber *sub, const struct pmc_plan *plan)
{
	struct pmc_ksession *session;

	pmc_for_each_session(session, plan->active) {
		*sub = pmc_session_subscriber(session, plan);
		sub += !!sub->scpu;
	}
	sub->scpu = NULL;
}

/* Until each session's next marker. Those that have waits can be told of a lesser loss. */
void pmc_mark_taken(struct pmc_cpu *c, bool only_without_waits)
{
	struct pmc_ksession *session;
	struct pmc_session_cpu *scpu;

	pmc_for_each_session(session, c->plan->active) {
		scpu = pmc_session_on(session, smp_processor_id());
		if (scpu && pmc_session_has_counters(session) &&
		    !(only_without_waits && session->config.nr_waits))
			scpu->passing_flags |= PMC_MARKER_PMU_TAKEN;
	}
}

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

/* Which of @active's turns @cpu has, or will start with. */
unsigned int pmc_cpu_turn(unsigned int cpu, const struct pmc_active_config *active)
{
	return READ_ONCE(per_cpu_ptr(pmc_cpus, cpu)->turns) % active->mux.nr_turns;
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
	c->task_path = c->ops && c->subs->scpu ? plan->active->path : PMC_PATH_FULL;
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

/* Brings the accounts up to date, for a flush. */
void pmc_cpu_checkpoint(void)
{
	struct pmc_cpu *c = this_cpu_ptr(pmc_cpus);

	if (!c->plan)
		return;
	pmc_cpu_read();
	check_registers(c);
	if (c->taken)
		take_pmu_back(c);
	if (c->plan->active->claim.yields && pmc_yield_was_missed())
		pmc_cpu_yield();
	if (c->samples)
		pmc_sample_checkpoint();
	if (c->ops)
		pmc_timer_flushed();
	else if (c->plan->active->shared)
		pmc_perf_request_rotation();
}

/* Often enough that no counter wraps unnoticed. */
void pmc_cpu_read(void)
{
	struct pmc_cpu *c = this_cpu_ptr(pmc_cpus);

	pmc_boundary(c);
	if (c->ops && c->ops->rewind && !c->taken)
		c->ops->rewind(c->plan, c->counters);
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

static void set_sampling(struct pmc_cpu *c, const struct pmc_active_config *active)
{
	bool samples = pmc_samples_here(active);

	if (samples && !c->samples)
		pmc_sample_start_timers();
	else if (!samples && c->samples)
		pmc_sample_stop_timers();
	c->samples = samples;
	c->batches = samples && active->claim.ops && !active->shared && pmc_engine.batches;
}

/* From a boundary on, this CPU counts by @active; if that is NULL, not at all. */
void pmc_cpu_apply(const struct pmc_active_config *active)
{
	struct pmc_cpu *c = this_cpu_ptr(pmc_cpus);
	bool fresh = !c->plan;

	if (pmc_cpu_active() == active)
		return;
	if (!fresh) {
		pmc_timer_stop();
		check_registers(c);
		end_turn(c);
	}
	c->taken = false;
	set_sampling(c, active);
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
	if (fresh) {
		c->delta.time = local_clock();
		c->counting_since = ktime_get_mono_fast_ns();
	}
	if (active->claim.ops)
		pmc_timer_start();
}

/* NULL unless this CPU counts. */
const struct pmc_active_config *pmc_cpu_active(void)
{
	const struct pmc_plan *plan = this_cpu_read(pmc_cpus->plan);

	return plan ? plan->active : NULL;
}

bool pmc_cpu_counts(unsigned int cpu)
{
	return READ_ONCE(per_cpu_ptr(pmc_cpus, cpu)->plan);
}

/* False in a pause. */
bool pmc_cpu_has_counters(void)
{
	return this_cpu_read(pmc_cpus->ops);
}

bool pmc_cpu_taken(void)
{
	return this_cpu_read(pmc_cpus->taken);
}

/* CPUs start at different turns, so that even a short interval sees them all. */
int pmc_cpus_init(void)
{
	unsigned int cpu;

	pmc_cpus = pmc_alloc_percpu(struct pmc_cpu);
	if (!pmc_cpus)
		return -ENOMEM;
	for_each_possible_cpu(cpu)
		per_cpu_ptr(pmc_cpus, cpu)->turns = cpu;
	pmc_timers_reset();
	return 0;
}

/* Every hook and probe has returned, also the claim's. */
void pmc_cpus_exit(void)
{
	free_percpu(pmc_cpus);
	pmc_cpus = NULL;
}

/* A guest's run has gone uncounted, which spoils the present interval. */
void pmc_cpu_missed_run(void)
{
	const struct pmc_cpu *c = this_cpu_ptr(pmc_cpus);
	const struct pmc_subscriber *sub;

	for (sub = c->subs; c->plan && sub->scpu; sub++)
		sub->scpu->passing_flags |= PMC_MARKER_KVM_UNSEEN;
}
