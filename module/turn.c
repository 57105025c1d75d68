// SPDX-License-Identifier: GPL-2.0-only
/*
 * Which plan a CPU counts by. It changes at a boundary: for the next turn, for a
 * pause, or for another roster.
 */
#include <linux/sched/clock.h>

#include "alloc.h"
#include "mediation.h"
#include "sample.h"
#include "shared.h"
#include "stretch.h"
#include "timer.h"
#include "yield.h"

/* A session's stop pauses the others. It has ended by then, or its counts would be scaled up. */
void pmc_set_taps(struct pmc_tap *tap, const struct pmc_plan *plan)
{
	struct pmc_session *session;

	pmc_for_each_session(session, plan->roster) {
		if (plan->turn == PMC_PAUSE && READ_ONCE(session->stopping))
			continue;
		*tap = pmc_session_tap(session, plan);
		tap += !!tap->ledger;
	}
	tap->ledger = NULL;
}

/* Until each session's next marker. Those that have waits can be told of a lesser loss. */
void pmc_void_counts(struct pmc_cpu *c, bool only_without_waits)
{
	struct pmc_session *session;
	struct pmc_ledger *ledger;

	pmc_for_each_session(session, c->plan->roster) {
		ledger = pmc_session_ledger(session, smp_processor_id());
		if (ledger && pmc_session_has_counters(session) &&
		    !(only_without_waits && session->config.nr_waits))
			ledger->passing_flags |= PMC_MARKER_PMU_TAKEN;
	}
}

static void check_registers(struct pmc_cpu *c)
{
	if (c->ops && !c->ops->intact(c->plan))
		c->taken = true;
	/* A shared PMU would only seem to pause, and its counts would be scaled up. */
	if (c->plan->roster->claim.ops && pmc_pmu_mediated())
		c->taken = true;
	if (c->samples && !pmc_sample_intact(c->taken))
		c->taken = true;
	if (c->taken)
		pmc_void_counts(c, false);
}

/* Which of @roster's turns @cpu has, or will start with. */
unsigned int pmc_cpu_turn(unsigned int cpu, const struct pmc_roster *roster)
{
	return READ_ONCE(per_cpu_ptr(pmc_cpus, cpu)->turns) % roster->schedule.nr_turns;
}

static bool has_yielded(const struct pmc_roster *roster)
{
	return roster->claim.yields && pmc_yield_is_due();
}

static const struct pmc_plan *plan_of(const struct pmc_roster *roster)
{
	unsigned int cpu = smp_processor_id();
	const struct pmc_plan *plan = &roster->schedule.plans[pmc_cpu_turn(cpu, roster)];

	if (has_yielded(roster))
		return &roster->pause;
	return !roster->shared || pmc_shared_is_ready(plan, cpu) ? plan : &roster->pause;
}

static void begin_turn(struct pmc_cpu *c, const struct pmc_plan *plan)
{
	WRITE_ONCE(c->plan, plan);
	c->ops = plan->turn == PMC_PAUSE ? NULL : plan->roster->claim.ops;
	pmc_set_taps(c->taps, plan);
	/* The short ways take it for granted that their session has rings here. */
	c->turn_needs = c->ops && c->taps->ledger ? plan->roster->needs : PMC_NEEDS_ALL;
	c->vcpu_needs = c->turn_needs == PMC_NEEDS_OWNERS && plan->timed ? PMC_NEEDS_VCPU :
									   PMC_NEEDS_ALL;
	c->shared = plan->roster->shared;
	c->tells_guests = plan->roster->tells_guests;
	if (c->ops)
		c->ops->start(plan, c->counters);
	pmc_renew_stretch(c);
	check_registers(c);
	if (c->samples && c->ops && !c->taken)
		pmc_sample_begin_turn(plan);
}

static void end_turn(struct pmc_cpu *c)
{
	u64 *counts = &c->values[PMC_COUNTER_SLOT(0)];
	unsigned int i;

	c->needs = PMC_NEEDS_ALL;
	if (c->samples)
		pmc_sample_end_turn();
	if (c->in_guest)
		pmc_cut_guest_short(c);
	if (c->ops)
		c->ops->stop(c->plan, counts);
	for (i = 0; i < c->plan->nr_counters; i++)
		counts[i] = pmc_gain(&c->counters[i], counts[i], c->plan->counter_mask);
	pmc_charge_stretch(c);
}

/* A back end starts only on idle counters, but perf would write over anyone's. */
static void take_pmu_back(struct pmc_cpu *c)
{
	const struct pmc_roster *roster = c->plan->roster;
	struct pmc_usage usage = { };

	if (pmc_pmu_mediated())
		return;
	if (roster->shared) {
		pmc_engine.pmu->ops->survey(&usage);
		if (usage.firmware & pmc_engine.pmu->general)
			return;
		pmc_shared_restart(roster);
	}
	end_turn(c);
	c->taken = false;
	if (roster->claim.yields)
		pmc_yield_check(&roster->claim);
	begin_turn(c, plan_of(roster));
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
	if (c->plan->roster->claim.yields && pmc_yield_was_missed())
		pmc_cpu_yield();
	if (c->samples)
		pmc_sample_checkpoint();
	if (c->ops)
		pmc_timer_flushed();
	else if (c->plan->roster->shared)
		pmc_shared_next_turn();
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
void pmc_cpu_next_turn(void)
{
	struct pmc_cpu *c = this_cpu_ptr(pmc_cpus);

	check_registers(c);
	if (c->taken || has_yielded(c->plan->roster))
		return;
	end_turn(c);
	WRITE_ONCE(c->turns, c->turns + 1);
	begin_turn(c, plan_of(c->plan->roster));
}

/* Until the next turn or roster, all hardware events wait. */
void pmc_cpu_pause(void)
{
	struct pmc_cpu *c = this_cpu_ptr(pmc_cpus);

	if (!c->plan)
		return;
	check_registers(c);
	end_turn(c);
	begin_turn(c, &c->plan->roster->pause);
}

/* perf is about to write to this CPU's registers. */
void pmc_cpu_yield(void)
{
	struct pmc_cpu *c;
	unsigned long flags;

	local_irq_save(flags);
	c = this_cpu_ptr(pmc_cpus);
	if (c->plan && c->plan->roster->claim.yields) {
		pmc_yield_request();
		if (c->ops)
			pmc_cpu_pause();
	}
	local_irq_restore(flags);
}

static void set_sampling(struct pmc_cpu *c, const struct pmc_roster *roster)
{
	bool samples = pmc_samples_here(roster);

	if (samples && !c->samples)
		pmc_sample_start_timers();
	else if (!samples && c->samples)
		pmc_sample_stop_timers();
	c->samples = samples;
	c->batches = samples && roster->claim.ops && !roster->shared && pmc_engine.batches;
}

/* From a boundary on, this CPU counts by @roster; if that is NULL, not at all. */
void pmc_cpu_follow(const struct pmc_roster *roster)
{
	struct pmc_cpu *c = this_cpu_ptr(pmc_cpus);
	bool fresh = !c->plan;

	if (pmc_cpu_roster() == roster)
		return;
	if (!fresh) {
		pmc_timer_stop();
		check_registers(c);
		end_turn(c);
	}
	c->taken = false;
	set_sampling(c, roster);
	if (!roster) {
		WRITE_ONCE(c->plan, NULL);
		c->tells_guests = false;
		c->hooked = false;
		return;
	}

	if (fresh) {
		c->owner = (struct pmc_owner) { .vcpu = PMC_NO_VCPU };
		c->bill = (struct pmc_charge) { &c->owner, current, c->values };
	}
	if (roster->claim.yields)
		pmc_yield_check(&roster->claim);
	begin_turn(c, plan_of(roster));
	if (fresh) {
		c->bill.time = local_clock();
		c->counting_since = ktime_get_mono_fast_ns();
	}
	if (roster->claim.ops)
		pmc_timer_start();
}

/* NULL unless this CPU counts. */
const struct pmc_roster *pmc_cpu_roster(void)
{
	const struct pmc_plan *plan = this_cpu_read(pmc_cpus->plan);

	return plan ? plan->roster : NULL;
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
	const struct pmc_tap *tap;

	for (tap = c->taps; c->plan && tap->ledger; tap++)
		tap->ledger->passing_flags |= PMC_MARKER_KVM_UNSEEN;
}
