// SPDX-License-Identifier: GPL-2.0-only
/*
 * The samplers: counters that interrupt, and a timer. batch.c has the rest. Where perf
 * drives the counters, only those that have a frequency are steered from here.
 *
 * The counters run only while a target has the CPU, and keep what is left of
 * their periods in between. An NMI can come at any point of this file, so one
 * flag decides who owns their state: the NMI while they are armed, and the code
 * with interrupts off while they are not. An overflow that the NMI has not
 * served by then is settled to the outgoing task, and its NMI is owed.
 */
#include <linux/delay.h>
#include <linux/jiffies.h>
#include <linux/percpu.h>
#include <linux/perf_event.h>
#include <linux/random.h>
#include <linux/tick.h>
#include <linux/timekeeping.h>
#include <linux/timer.h>

#include <asm/irq_regs.h>

#include "alloc.h"
#include "batch.h"
#include "capture.h"
#include "compat.h"
#include "cpu.h"
#include "engine.h"
#include "pace.h"
#include "sample.h"
#include "session.h"
#include "shared.h"

/* AMD's NMIs can come this long after their overflow has been served. */
#define LATEST_NMI_MS	100

/* The timer wheel adds a tick to what it is asked for. */
#define REVIEW_MS	4

#define NO_TIMER	PMC_MAX_EVENTS
#define NOT_DUE		0

struct sampling_cpu {
	const struct pmc_plan *plan;	/* while its samplers are attached */
	const struct pmc_plan *shared;	/* in its place, while perf drives them */
	bool armed;
	u64 disarmed_at;
	u32 padding[PMC_MAX_SAMPLERS];	/* loaded beyond what its pace has left */
	u64 due[PMC_MAX_SAMPLERS];	/* perf's count at which that is used up, or NOT_DUE */
	struct pmc_window window;
	struct pmc_tick tick;	/* on the stack, most kernels would clear it first */

	atomic_t owed;
	unsigned long owed_until;	/* in jiffies */

	struct hrtimer timer;
	struct pmc_pace timer_pace;
	struct pmc_window timer_window;

	struct timer_list review;	/* of the periods */
	bool reviews;
	struct pmc_paces paces;
	struct pmc_paces guest_paces;	/* for guests that are counted apart */
	u64 guest_ns;			/* their clock */
};

/* Constant while any CPU samples. */
static struct {
	struct sampling_cpu __percpu *cpus;	/* NULL without a session */
	struct pmc_session *session;
	const struct pmc_sampler_ops *ops;	/* NULL unless we drive a counter that samples */
	void (*scrub)(void);
	u8 timer_event;
} sampling __read_mostly;

/* Debts do not add up: each could swallow an NMI that reports a hardware error. */
static void owe(struct sampling_cpu *c, unsigned int nmis)
{
	if (!nmis)
		return;
	WRITE_ONCE(c->owed_until, jiffies + msecs_to_jiffies(LATEST_NMI_MS));
	atomic_set(&c->owed, nmis);
}

/* In an NMI, this clock can go back a little as the kernel adjusts it. */
static u64 time_since(u64 then)
{
	return max_t(s64, ktime_get_mono_fast_ns() - then, 0);
}

/* What is padded on comes back as if the interrupt had been late. */
static void load(struct sampling_cpu *c, const struct pmc_plan *plan, unsigned int i)
{
	const struct pmc_pace *pace = &c->paces.of[i];
	u32 left = clamp_t(s64, pace->left, pace->gap_ns ? 1 : PMC_MIN_PERIOD, PMC_MAX_PERIOD);

	c->padding[i] = sampling.ops->load(&plan->samplers[i], left) - pace->left;
}

static noinline void capture_located(const struct pmc_tick *tick, const struct pmc_counter *sampler)
{
	struct pmc_finding found;

	sampling.ops->locate(sampler, tick->regs, &found);
	pmc_capture_found(tick, &found);
}

/* @regs is NULL if the overflow is settled without its interrupt. */
static __always_inline void overflowed(struct sampling_cpu *c, unsigned int i, s64 left,
				       struct pt_regs *regs)
{
	const struct pmc_counter *sampler = &c->plan->samplers[i];
	struct pmc_pace *pace = &c->paces.of[i];
	u64 now = ktime_get_mono_fast_ns(), armed_ns = now - c->paces.off_ns, cost_ns;

	c->tick.event = sampler->event;
	c->tick.period = pmc_pace_next(pace, left, armed_ns);
	c->tick.time = now;
	c->tick.regs = regs;
	if (regs && sampling.ops->locate)
		capture_located(&c->tick, sampler);
	else
		pmc_capture(&c->tick);
	load(c, c->plan, i);
	cost_ns = pmc_window_needs_cost(&c->window) ? time_since(now) : 0;
	if (pmc_pace_limit(pace, &c->window, 1, armed_ns, cost_ns))
		pmc_capture_throttle(sampling.session, sampler->event, pace->factor);
}

static __always_inline unsigned int serve(struct sampling_cpu *c, struct pt_regs *regs)
{
	unsigned int served = 0, i;

	for (i = 0; i < c->plan->nr_samplers; i++) {
		s64 left = sampling.ops->left(&c->plan->samplers[i]);

		if (left > 0)
			continue;
		served++;
		if (READ_ONCE(c->armed))
			overflowed(c, i, left - c->padding[i], regs);
	}
	return served + (pmc_engine.batches && pmc_batch_interrupt(regs));
}

static noinline unsigned int serve_again(struct sampling_cpu *c, struct pt_regs *regs)
{
	return serve(c, regs);
}

/*
 * An NMI that is neither for an overflow nor owed is someone else's.
 *
 * Intel's interrupt is unmasked only once the overflows are cleared, or Haswell
 * and later would raise it again; one that came meanwhile has raised none, hence
 * the second look. On AMD each overflow has an NMI of its own, of which this
 * need not even be one.
 */
unsigned int pmc_sample_interrupt(struct pt_regs *regs)
{
	struct sampling_cpu __percpu *cpus = READ_ONCE(sampling.cpus);
	struct sampling_cpu *c = this_cpu_ptr(cpus);
	unsigned int served = 0;

	if (!cpus)
		return 0;
	if (READ_ONCE(c->plan)) {
		served = serve(c, regs);
		if (sampling.ops->unmask()) {
			unsigned int further = serve_again(c, regs);

			owe(c, further || served > 1);
			served += further;
		} else {
			owe(c, served);
		}
	}
	if (served || time_after(jiffies, READ_ONCE(c->owed_until)))
		return served;
	return atomic_add_unless(&c->owed, -1, 0);
}

/*
 * perf may move a throttled event, and then restart it with what another has left in that
 * register. Its count tells nothing until it has been loaded again.
 */
static void load_shared(struct sampling_cpu *c, unsigned int i, u32 left)
{
	struct perf_event *event = pmc_shared_sampler(c->shared, i);
	/* While they are armed, only perf's interrupt comes here. */
	u64 due = pmc_shared_load(event, left, c->armed);

	c->due[i] = pmc_shared_is_throttled(event) ? NOT_DUE : due;
}

/* In perf's interrupt. Returns the events that the sample stands for, or 0 if it is none. */
u64 pmc_sample_perf_overflow(const struct perf_event *event, u64 now)
{
	struct sampling_cpu *c = this_cpu_ptr(sampling.cpus);
	unsigned int i;
	u64 weight;
	s64 left;

	if (!READ_ONCE(c->armed) || !c->shared)
		return 0;
	for (i = 0; i < c->paces.n; i++) {
		if (pmc_shared_sampler(c->shared, i) != event)
			continue;
		left = 0;
		if (c->due[i] != NOT_DUE)
			left = min_t(s64, c->due[i] - pmc_shared_count(c->shared, i), 0);
		/* A batched one records the event after its overflow, and does not count that. */
		if (i >= c->shared->nr_samplers)
			left--;
		weight = pmc_pace_next(&c->paces.of[i], left, now - c->paces.off_ns);
		load_shared(c, i, c->paces.of[i].left);
		if (c->due[i] == NOT_DUE)
			pmc_pace_pause(&c->paces.of[i], TICK_NSEC);
		return weight;
	}
	return 0;
}

/* A sample that is due, but has had neither an interrupt nor a record, gets no address. */
static void settle(struct sampling_cpu *c, const struct pmc_plan *plan, unsigned int i)
{
	struct pmc_tick tick = { sampling.session, plan->samplers[i].event };
	struct pmc_pace *pace = &c->paces.of[i];

	if (pace->left > 0)
		return;
	tick.time = ktime_get_mono_fast_ns();
	tick.period = pmc_pace_next(pace, pace->left, tick.time - c->paces.off_ns);
	pmc_capture(&tick);
}

/* perf's events stay on, with a period that is as good as endless. */
static void disarm_shared(struct sampling_cpu *c)
{
	unsigned int i;

	WRITE_ONCE(c->armed, false);
	barrier();	/* from here on, the NMI changes nothing */

	for (i = 0; i < c->paces.n; i++) {
		struct pmc_pace *pace = &c->paces.of[i];

		if (!pace->gap_ns)
			continue;
		if (c->due[i] != NOT_DUE)
			pace->left = c->due[i] - pmc_shared_count(c->shared, i);
		load_shared(c, i, PMC_MAX_PERIOD);
		settle(c, c->shared, i);
	}
}

static void disarm_direct(struct sampling_cpu *c)
{
	unsigned int raised = 0, i;

	if (pmc_engine.batches)
		pmc_batch_follow(false);
	for (i = 0; i < c->plan->nr_samplers; i++)
		sampling.ops->enable(&c->plan->samplers[i], false);
	WRITE_ONCE(c->armed, false);
	barrier();	/* from here on, the NMI changes nothing */

	for (i = 0; i < c->plan->nr_samplers; i++) {
		s64 left = sampling.ops->left(&c->plan->samplers[i]);

		if (left <= 0)
			owe(c, ++raised);
		left -= c->padding[i];
		if (left > 0)
			c->paces.of[i].left = left;
		else
			overflowed(c, i, left, NULL);
	}
	for (; i < c->paces.n; i++)
		settle(c, c->plan, i);
}

static void disarm(struct sampling_cpu *c)
{
	if (!c->armed)
		return;
	if (c->shared)
		disarm_shared(c);
	else
		disarm_direct(c);
	c->disarmed_at = ktime_get_mono_fast_ns();
}

/* It is disarmed, so the time stands still. */
static u64 clock_of(const struct sampling_cpu *c)
{
	return c->disarmed_at - c->paces.off_ns;
}

static void arm(struct sampling_cpu *c)
{
	unsigned int nr_direct = c->plan ? c->plan->nr_samplers : 0, i;

	if (c->armed)
		return;
	pmc_paces_hurry(&c->paces, clock_of(c));
	for (i = 0; i < nr_direct; i++)
		load(c, c->plan, i);
	for (i = 0; c->shared && i < c->paces.n; i++)
		if (c->paces.of[i].gap_ns)
			load_shared(c, i, c->paces.of[i].left);
	c->paces.off_ns += time_since(c->disarmed_at);

	barrier();	/* the NMI finds all of that in place */
	WRITE_ONCE(c->armed, true);
	for (i = 0; i < nr_direct; i++)
		sampling.ops->enable(&c->plan->samplers[i], true);
}

static void follow_target(struct sampling_cpu *c)
{
	arm(c);
	if (c->plan && pmc_engine.batches)
		pmc_batch_follow(true);
}

static u64 coarse_ns(void)
{
	return get_jiffies_64() * TICK_NSEC;
}

/* The idle task goes on with the last one's periods. */
static bool needs_own_periods(struct sampling_cpu *c, const struct task_struct *task)
{
	if (!c->paces.n || task->pid == c->paces.tid || !task->pid)
		return false;
	/* The NMI may be fitting them; the old ones are as good. */
	return !data_race(pmc_paces_suit(&c->paces, task->pid, coarse_ns()));
}

static bool is_overdue(struct sampling_cpu *c)
{
	/* If the NMI has just come, pmc_paces_hurry() will find nothing to do. */
	return data_race(pmc_paces_overdue(&c->paces, ktime_get_mono_fast_ns() - c->paces.off_ns));
}

void pmc_sample_scrub(void)
{
	if (sampling.scrub)
		sampling.scrub();
}

/* At a switch, or when the current task may have become a target. */
void pmc_sample_follow(const struct task_struct *next)
{
	struct sampling_cpu *c = this_cpu_ptr(sampling.cpus);

	if (!c->plan && !c->shared)
		return;
	if (!pmc_session_follows(sampling.session, next)) {
		disarm(c);
	} else if (needs_own_periods(c, next)) {
		disarm(c);
		pmc_paces_hand_over(&c->paces, next->pid, clock_of(c));
		follow_target(c);
	} else {
		follow_target(c);
	}
	pmc_sample_scrub();
}

/* A deferrable timer: it wakes no CPU, and adds no interrupt to the kernel's tick. */
static void review_periods(struct timer_list *timer)
{
	struct sampling_cpu *c = container_of(timer, struct sampling_cpu, review);
	unsigned long flags;

	local_irq_save(flags);
	if (c->armed && is_overdue(c)) {
		disarm(c);
		follow_target(c);
	}
	if (c->reviews)
		mod_timer(timer, jiffies + msecs_to_jiffies(REVIEW_MS) - 1);
	local_irq_restore(flags);
}

/* Loaded before the NMI can look at them, lest an old value pass for an overflow. */
void pmc_sample_begin_turn(const struct pmc_plan *plan)
{
	struct sampling_cpu *c = this_cpu_ptr(sampling.cpus);
	unsigned int i;

	if (!pmc_nr_all_samplers(plan))
		return;
	if (plan->roster->shared) {
		c->shared = plan;
	} else {
		sampling.ops->attach(plan);
		for (i = 0; i < plan->nr_samplers; i++)
			load(c, plan, i);
		if (pmc_engine.batches)
			pmc_batch_attach(plan, &c->paces);
		WRITE_ONCE(c->plan, plan);
	}
	pmc_sample_follow(current);
}

static void detach(struct sampling_cpu *c, bool intact)
{
	const struct pmc_plan *plan = c->plan;

	if (pmc_engine.batches && pmc_batch_detach(intact))
		owe(c, plan->nr_samplers + 1);
	WRITE_ONCE(c->plan, NULL);
	sampling.ops->detach(plan);
}

/* If someone else has programmed a sampler, or perf's PMU is @taken, this gives them all up. */
bool pmc_sample_intact(bool taken)
{
	struct sampling_cpu *c = this_cpu_ptr(sampling.cpus);
	unsigned int i;

	if (c->shared ? !taken : !c->plan || sampling.ops->intact(c->plan))
		return true;
	if (c->armed)
		c->disarmed_at = ktime_get_mono_fast_ns();
	WRITE_ONCE(c->armed, false);
	barrier();	/* the NMI has no use for perf's plan any more */
	for (i = 0; c->shared && i < c->paces.n; i++)
		if (c->paces.of[i].gap_ns)
			pmc_shared_sampler(c->shared, i)->hw.sample_period = PMC_MAX_PERIOD;
	c->shared = NULL;
	if (!c->plan)
		return false;
	owe(c, c->plan->nr_samplers);
	detach(c, false);
	return false;
}

void pmc_sample_end_turn(void)
{
	struct sampling_cpu *c = this_cpu_ptr(sampling.cpus);

	disarm(c);
	if (c->plan)
		detach(c, true);
	c->shared = NULL;
}

/* Empties the buffers, and reviews the periods on a CPU that has no tick. */
void pmc_sample_checkpoint(void)
{
	disarm(this_cpu_ptr(sampling.cpus));
	pmc_sample_follow(current);
}

/* A guest that is counted apart cannot be interrupted, so its runs are the samples. */
void pmc_sample_guest_ran(const struct pmc_owner *owner, const struct pmc_run *run)
{
	struct sampling_cpu *c = this_cpu_ptr(sampling.cpus);
	u64 ns = run->values[PMC_COUNTED_TIME_SLOT];
	struct pmc_paces *paces = &c->guest_paces;
	unsigned int i;

	if (paces->n && owner->tid != paces->tid && !pmc_paces_suit(paces, owner->tid, coarse_ns()))
		pmc_paces_hand_over(paces, owner->tid, c->guest_ns);
	c->guest_ns += ns;
	for (i = 0; i < run->plan->nr_samplers; i++) {
		struct pmc_tick tick = { sampling.session, run->plan->samplers[i].event };

		tick.period = pmc_pace_run(&paces->of[i], run->sampled[i], ns, c->guest_ns);
		if (!tick.period)
			continue;
		tick.time = ktime_get_mono_fast_ns();
		pmc_capture_run(&tick, &run->end, owner);
	}
}

/* A timer that comes late stands for every period that it has missed. */
static enum hrtimer_restart timer_expired(struct hrtimer *timer)
{
	struct sampling_cpu *c = container_of(timer, struct sampling_cpu, timer);
	struct pmc_pace *pace = &c->timer_pace;
	u64 now = ktime_get_mono_fast_ns(), period = pace->weight;

	period *= hrtimer_forward_now(timer, period);
	pmc_capture(&(struct pmc_tick) {
		sampling.session, sampling.timer_event, period, now, get_irq_regs()
	});
	if (pmc_pace_limit(pace, &c->timer_window, 1, now, time_since(now)))
		pmc_capture_throttle(sampling.session, sampling.timer_event, pace->factor);
	pmc_pace_next(pace, 0, now);
	return HRTIMER_RESTART;
}

void pmc_sample_start_timers(void)
{
	struct sampling_cpu *c = this_cpu_ptr(sampling.cpus);

	if (sampling.timer_event != NO_TIMER)
		hrtimer_start(&c->timer, c->timer_pace.weight, HRTIMER_MODE_REL_PINNED_HARD);
	c->reviews = c->paces.n && !tick_nohz_full_cpu(smp_processor_id());
	if (c->reviews)
		mod_timer(&c->review, jiffies);
}

/* Both are pinned here, where interrupts are off. Only the second's handler may have begun. */
void pmc_sample_stop_timers(void)
{
	struct sampling_cpu *c = this_cpu_ptr(sampling.cpus);

	hrtimer_try_to_cancel(&c->timer);
	c->reviews = false;
	timer_delete(&c->review);
}

static void init_cpu(struct sampling_cpu *c, const struct pmc_event *events,
		     const struct pmc_plan *plan)
{
	c->tick.session = sampling.session;
	pmc_paces_init(&c->paces, plan, events, get_random_u32());
	pmc_paces_init(&c->guest_paces, plan, events, get_random_u32());
	timer_setup(&c->review, review_periods, TIMER_PINNED | TIMER_DEFERRABLE);
	hrtimer_setup(&c->timer, timer_expired, CLOCK_MONOTONIC,
		      HRTIMER_MODE_REL_PINNED_HARD);
	if (sampling.timer_event != NO_TIMER)
		pmc_pace_init(&c->timer_pace, &events[sampling.timer_event], 0);
}

static int take_interrupt(const struct pmc_plan *plan, struct pmc_error *err)
{
	int ret = plan->nr_batched ? pmc_batches_init(sampling.session, plan, err) : 0;

	if (ret)
		return ret;
	sampling.ops = pmc_engine.pmu->sampler_ops;
	ret = sampling.ops->listen ? sampling.ops->listen() : 0;
	if (!ret)
		return 0;
	sampling.ops = NULL;
	pmc_batches_exit();
	return pmc_fail(err, ret, "cannot take the PMU's interrupt (error %d)", ret);
}

/* Any later roster has the same samplers in the same order. */
int pmc_sampling_init(const struct pmc_roster *roster, struct pmc_error *err)
{
	struct sampling_cpu __percpu *cpus = pmc_alloc_percpu(struct sampling_cpu);
	const struct pmc_config *config = &roster->sampler->config;
	const struct pmc_plan *plan = &roster->schedule.plans[0];
	unsigned int i;
	int ret;

	if (!cpus)
		return pmc_fail(err, -ENOMEM, "no memory for the samplers");
	sampling.session = roster->sampler;
	sampling.scrub = pmc_nr_all_samplers(plan) ? pmc_engine.pmu->sampler_ops->scrub : NULL;
	sampling.timer_event = NO_TIMER;
	for (i = 0; i < config->nr_events; i++)
		if (pmc_event_samples(&config->events[i]) &&
		    config->events[i].type == PMC_EVENT_SOFTWARE)
			sampling.timer_event = i;
	for_each_possible_cpu(i)
		init_cpu(per_cpu_ptr(cpus, i), config->events, plan);
	WRITE_ONCE(sampling.cpus, cpus);

	ret = pmc_nr_all_samplers(plan) && !roster->shared ? take_interrupt(plan, err) : 0;
	if (ret)
		pmc_sampling_exit();
	return ret;
}

static bool nmis_are_owed(void)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu)
		if (atomic_read(&per_cpu_ptr(sampling.cpus, cpu)->owed))
			return true;
	return false;
}

/*
 * Once no CPU's counters sample for us: the session has ended, or perf has taken over.
 * An NMI that came after the handler had gone would be reported as unknown.
 */
void pmc_sampling_release_interrupt(void)
{
	if (!sampling.ops)
		return;
	if (sampling.ops->deafen) {
		if (nmis_are_owed())
			msleep(LATEST_NMI_MS);
		sampling.ops->deafen();
	}
	pmc_batches_exit();
	sampling.ops = NULL;
}

/* No CPU samples. A review may be under way, and so may an interrupt that the claim gets us. */
void pmc_sampling_exit(void)
{
	struct sampling_cpu __percpu *cpus = sampling.cpus;
	unsigned int cpu;

	pmc_sampling_release_interrupt();
	for_each_possible_cpu(cpu)
		timer_delete_sync(&per_cpu_ptr(cpus, cpu)->review);
	WRITE_ONCE(sampling.cpus, NULL);
	synchronize_rcu_expedited();
	free_percpu(cpus);
}
