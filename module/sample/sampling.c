// SPDX-License-Identifier: GPL-2.0-only
/*
 * When the samplers run. Their counters are armed only while a target has the CPU, and
 * keep what is left of their periods in between.
 */
#include <linux/random.h>
#include <linux/tick.h>

#include "module/core/alloc.h"
#include "module/core/compat.h"
#include "batch.h"
#include "cpu-clock.h"
#include "state.h"
#include "trace-events.h"

/* The timer wheel adds a tick to what it is asked for. */
#define REVIEW_MS	4

/* Of the sessions that sample by this CPU's PMU. */
static DEFINE_PER_CPU(struct pmc_sampling_cpu *, first_here);

#define for_each_here(c) for ((c) = __this_cpu_read(first_here); (c); (c) = (c)->next)

static void disarm(struct pmc_sampling_cpu *c)
{
	if (!c->armed)
		return;
	if (c->shared)
		pmc_disarm_shared(c);
	else
		pmc_disarm_direct(c);
	c->disarmed_at = ktime_get_mono_fast_ns();
}

/* It is disarmed, so the time stands still. */
static u64 armed_time(const struct pmc_sampling_cpu *c)
{
	return c->disarmed_at - c->periods.off_ns;
}

static void arm(struct pmc_sampling_cpu *c)
{
	unsigned int nr_direct = c->plan ? c->plan->nr_samplers : 0, i;

	if (c->armed)
		return;
	pmc_periods_shorten(&c->periods, armed_time(c));
	for (i = 0; i < nr_direct; i++)
		pmc_sampler_load(c, c->plan, i);
	for (i = 0; c->shared && i < c->periods.n; i++)
		if (c->periods.of[i].interval_ns)
			pmc_load_shared(c, i, c->periods.of[i].left);
	c->periods.off_ns += pmc_time_since(c->disarmed_at);

	barrier();	/* the NMI finds all of that in place */
	WRITE_ONCE(c->armed, true);
	for (i = 0; i < nr_direct; i++)
		pmc_sampling.ops->enable(&c->plan->samplers[i], true);
}

static void arm_for_target(struct pmc_sampling_cpu *c)
{
	arm(c);
	if (c->plan && pmc_engine.batches)
		pmc_batch_set_target(true);
}

static u64 coarse_ns(void)
{
	return get_jiffies_64() * TICK_NSEC;
}

/* The idle task goes on with the last one's periods. */
static bool needs_own_periods(struct pmc_sampling_cpu *c, const struct task_struct *task)
{
	if (!c->periods.n || task->pid == c->periods.tid || !task->pid)
		return false;
	/* The NMI may be adjusting them; the old ones are as good. */
	return !data_race(pmc_periods_keep_for(&c->periods, task->pid, coarse_ns()));
}

static bool is_overdue(struct pmc_sampling_cpu *c)
{
	/* If the NMI has just come, pmc_periods_shorten() will find nothing to do. */
	return data_race(
		pmc_periods_overdue(&c->periods, ktime_get_mono_fast_ns() - c->periods.off_ns));
}

static bool is_stuck(struct pmc_sampling_cpu *c)
{
	/* If the NMI comes meanwhile, the sampler is only loaded once more. */
	return data_race(pmc_shared_is_stuck(c));
}

static void switch_to_task(struct pmc_sampling_cpu *c, const struct task_struct *next)
{
	if (!c->plan && !c->shared)
		return;
	if (!pmc_session_targets(c->session, next)) {
		disarm(c);
	} else if (needs_own_periods(c, next)) {
		disarm(c);
		pmc_periods_switch_to(&c->periods, next->pid, armed_time(c));
		arm_for_target(c);
	} else {
		arm_for_target(c);
	}
	pmc_sample_scrub();
}

/* At a switch, or when the current task may have become a target. */
void pmc_sample_switch_to(const struct task_struct *next)
{
	struct pmc_sampling_cpu *c;

	for_each_here(c)
		switch_to_task(c, next);
}

/* A deferrable timer: it wakes no CPU, and adds no interrupt to the kernel's tick. */
static void review_periods(struct timer_list *timer)
{
	struct pmc_sampling_cpu *c = container_of(timer, struct pmc_sampling_cpu, review);
	unsigned long flags;

	local_irq_save(flags);
	if (c->armed && (is_overdue(c) || is_stuck(c))) {
		disarm(c);
		arm_for_target(c);
	}
	if (c->reviews)
		mod_timer(timer, jiffies + msecs_to_jiffies(REVIEW_MS) - 1);
	local_irq_restore(flags);
}

/* Returns how many of @plan's samplers are @session's. They keep their order in every plan. */
static unsigned int find_places(const struct pmc_plan *plan, const struct pmc_ksession *session,
				u8 *places)
{
	unsigned int i, n = 0;

	for (i = 0; i < pmc_nr_all_samplers(plan); i++)
		if (plan->samplers[i].session == session)
			places[n++] = i;
	return n;
}

/* Loaded before the NMI can look at them, lest an old value pass for an overflow. */
static void begin_turn(struct pmc_sampling_cpu *c, const struct pmc_plan *plan)
{
	unsigned int i;

	if (!find_places(plan, c->session, c->places))
		return;
	if (plan->active->shared) {
		c->shared = plan;
	} else {
		pmc_sampling.ops->attach(plan);
		for (i = 0; i < plan->nr_samplers; i++)
			pmc_sampler_load(c, plan, i);
		if (pmc_engine.batches)
			pmc_batch_attach(plan, &c->periods);
		WRITE_ONCE(c->plan, plan);
	}
	switch_to_task(c, current);
}

void pmc_sample_begin_turn(const struct pmc_plan *plan)
{
	struct pmc_sampling_cpu *c;

	for_each_here(c)
		begin_turn(c, plan);
}

static void detach(struct pmc_sampling_cpu *c, bool intact)
{
	const struct pmc_plan *plan = c->plan;

	if (pmc_engine.batches && pmc_batch_detach(intact))
		pmc_expect_late_nmis(c, plan->nr_samplers + 1);
	WRITE_ONCE(c->plan, NULL);
	pmc_sampling.ops->detach(plan);
}

static bool is_intact(struct pmc_sampling_cpu *c, bool taken)
{
	unsigned int i;

	if (c->shared ? !taken : !c->plan || pmc_sampling.ops->intact(c->plan))
		return true;
	if (c->armed)
		c->disarmed_at = ktime_get_mono_fast_ns();
	WRITE_ONCE(c->armed, false);
	barrier();	/* the NMI has no use for perf's plan any more */
	for (i = 0; c->shared && i < c->periods.n; i++)
		if (c->periods.of[i].interval_ns)
			pmc_shared_event(c, i)->hw.sample_period = PMC_MAX_PERIOD;
	c->shared = NULL;
	if (!c->plan)
		return false;
	pmc_expect_late_nmis(c, c->plan->nr_samplers);
	detach(c, false);
	return false;
}

/* If someone else has programmed a sampler, or perf's PMU is @taken, this gives them all up. */
bool pmc_sample_intact(bool taken)
{
	struct pmc_sampling_cpu *c;
	bool intact = true;

	for_each_here(c)
		intact &= is_intact(c, taken);
	return intact;
}

void pmc_sample_end_turn(void)
{
	struct pmc_sampling_cpu *c;

	for_each_here(c) {
		disarm(c);
		if (c->plan)
			detach(c, true);
		c->shared = NULL;
	}
}

/* Empties the buffers, and reviews the periods on a CPU that has no tick. */
void pmc_sample_checkpoint(void)
{
	struct pmc_sampling_cpu *c;

	for_each_here(c) {
		disarm(c);
		switch_to_task(c, current);
	}
}

static void guest_ran(struct pmc_sampling_cpu *c, const struct pmc_owner *owner,
		      const struct pmc_guest_run *run, const struct pmc_sample_data *end)
{
	struct pmc_periods *periods = &c->guest_periods;
	u8 places[PMC_MAX_SAMPLERS];
	unsigned int n = find_places(run->plan, c->session, places), i;

	if (periods->n && owner->tid != periods->tid &&
	    !pmc_periods_keep_for(periods, owner->tid, coarse_ns()))
		pmc_periods_switch_to(periods, owner->tid, c->guest_ns);
	c->guest_ns += run->ns;
	for (i = 0; i < n; i++) {
		const struct pmc_counter *sampler = &run->plan->samplers[places[i]];
		struct pmc_overflow ovf = { c->session, sampler->event };

		ovf.period = pmc_period_guest_run(&periods->of[i], run->counts[sampler->index],
						  run->ns, c->guest_ns);
		if (!ovf.period)
			continue;
		ovf.time = ktime_get_mono_fast_ns();
		pmc_output_guest_run(&ovf, end, owner);
	}
}

/* A guest that is counted apart cannot be interrupted, so its runs are the samples. */
void pmc_sample_guest_ran(const struct pmc_owner *owner, const struct pmc_guest_run *run,
			  const struct pmc_sample_data *end)
{
	struct pmc_ksession *session;

	pmc_for_each_session(session, run->plan->active)
		if (session->samplers && pmc_session_here(session))
			guest_ran(this_cpu_ptr(session->samplers), owner, run, end);
}

static void start(struct pmc_ksession *session, unsigned int nr_sampling)
{
	struct pmc_sampling_cpu *c;

	pmc_trace_events_switch(session, true);
	pmc_cpu_clock_start(session, nr_sampling);
	if (!session->samplers)
		return;

	c = this_cpu_ptr(session->samplers);
	c->next = __this_cpu_read(first_here);
	__this_cpu_write(first_here, c);
	c->window.others = nr_sampling - 1;
	WRITE_ONCE(c->on, true);
	c->reviews = c->periods.n && !tick_nohz_full_cpu(smp_processor_id());
	if (c->reviews)
		mod_timer(&c->review, jiffies);
}

/* The review's timer is pinned here, where interrupts are off. Its handler may have begun. */
static void stop(struct pmc_ksession *session)
{
	struct pmc_sampling_cpu *c;

	pmc_trace_events_switch(session, false);
	pmc_cpu_clock_stop(session);
	if (!session->samplers)
		return;

	c = this_cpu_ptr(session->samplers);
	WRITE_ONCE(c->on, false);
	c->reviews = false;
	timer_delete(&c->review);
}

/* Between two turns. Either may be NULL. Returns true if any session samples by the PMU here. */
bool pmc_sample_apply(const struct pmc_active_config *old, const struct pmc_active_config *active)
{
	unsigned int i;

	__this_cpu_write(first_here, NULL);
	for (i = 0; old && i < old->nr_sessions; i++)
		if (!pmc_active_has_session(active, old->sessions[i]))
			stop(old->sessions[i]);
	for (i = 0; active && i < active->nr_sessions; i++)
		if (pmc_session_here(active->sessions[i]))
			start(active->sessions[i], active->nr_sampling);
	return __this_cpu_read(first_here);
}

static void init_cpu(struct pmc_sampling_cpu *c, struct pmc_ksession *session,
		     const struct pmc_plan *plan)
{
	unsigned int n = find_places(plan, session, c->places), i;

	c->session = session;
	c->ovf.session = session;
	for (i = 0; i < n; i++) {
		const struct pmc_event *event =
			&session->config.events[plan->samplers[c->places[i]].event];

		pmc_periods_init(&c->periods, i, event, get_random_u32());
		pmc_periods_init(&c->guest_periods, i, event, get_random_u32());
	}
	timer_setup(&c->review, review_periods, TIMER_PINNED | TIMER_DEFERRABLE);
}

/* @session is the newest of @active. It has no samplers if it has been refused the PMU. */
int pmc_sampling_init(struct pmc_ksession *session, const struct pmc_active_config *active,
		      struct pmc_error *err)
{
	const struct pmc_plan *plan = &active->mux.plans[0];
	u8 places[PMC_MAX_SAMPLERS];
	unsigned int cpu;
	int ret;

	if (!find_places(plan, session, places))
		return 0;
	session->samplers = pmc_alloc_percpu(struct pmc_sampling_cpu);
	if (!session->samplers)
		return pmc_fail(err, -ENOMEM, "no memory for the samplers");
	for_each_possible_cpu(cpu)
		init_cpu(per_cpu_ptr(session->samplers, cpu), session, plan);

	ret = active->shared ? 0 : pmc_sampling_request_pmi(session, plan, err);
	if (ret)
		pmc_sampling_exit(session);
	return ret;
}

/*
 * No CPU has the session's plan, so none arms a sampler or starts a timer. Three things
 * can still reach the state: our NMI handler, which is waited for as it is freed; a
 * review that had begun when its CPU stopped; and an interrupt that comes with the claim,
 * as on POWER. That one checks the pointer, and counts as a reader of RCU.
 */
void pmc_sampling_exit(struct pmc_ksession *session)
{
	unsigned int cpu;

	if (!session->samplers)
		return;
	if (pmc_sampling.cpus == session->samplers)
		pmc_sampling_free_pmi();
	for_each_possible_cpu(cpu)
		timer_delete_sync(&per_cpu_ptr(session->samplers, cpu)->review);
	synchronize_rcu_expedited();
	free_percpu(session->samplers);
	session->samplers = NULL;
}
