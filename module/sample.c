// SPDX-License-Identifier: GPL-2.0-only
/*
 * The samplers: counters that interrupt, and a timer. batch.c has the rest.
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
#include <linux/timekeeping.h>

#include <asm/irq_regs.h>

#include "batch.h"
#include "capture.h"
#include "compat.h"
#include "cpu.h"
#include "engine.h"
#include "pace.h"
#include "sample.h"
#include "session.h"

/* AMD's NMIs can come this long after their overflow has been served. */
#define LATEST_NMI_MS	100

#define NO_TIMER	PMC_MAX_EVENTS

struct sampling_cpu {
	const struct pmc_plan *plan;	/* while its samplers are attached */
	bool armed;
	u64 disarmed_at;
	u64 off_ns;	/* in all; the paces' clock stands still for it */
	struct pmc_pace paces[PMC_MAX_SAMPLERS];
	u32 padding[PMC_MAX_SAMPLERS];	/* loaded beyond what its pace has left */
	struct pmc_window window;
	struct pmc_tick tick;	/* on the stack, most kernels would clear it first */

	u32 guest_events[PMC_MAX_SAMPLERS];	/* of short runs, towards a sample */

	atomic_t owed;
	unsigned long owed_until;	/* in jiffies */

	struct hrtimer timer;
	struct pmc_pace timer_pace;
	struct pmc_window timer_window;
};

static DEFINE_PER_CPU(struct sampling_cpu, sampling_cpus);

/* Constant while any CPU samples. */
static struct {
	struct pmc_session *session;
	const struct pmc_sampler_ops *ops;	/* NULL if no counter samples */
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
	s64 left = max_t(s64, c->paces[i].left, PMC_MIN_PERIOD);

	c->padding[i] = left - c->paces[i].left;
	sampling.ops->load(&plan->samplers[i], left);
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
	struct pmc_pace *pace = &c->paces[i];
	u64 now = ktime_get_mono_fast_ns(), armed_ns = now - c->off_ns, cost_ns;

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
	struct sampling_cpu *c = this_cpu_ptr(&sampling_cpus);
	unsigned int served = 0;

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

static void arm(struct sampling_cpu *c)
{
	unsigned int i;

	if (c->armed)
		return;
	for (i = 0; i < c->plan->nr_samplers; i++)
		load(c, c->plan, i);
	c->off_ns += time_since(c->disarmed_at);

	barrier();	/* the NMI finds all of that in place */
	WRITE_ONCE(c->armed, true);
	for (i = 0; i < c->plan->nr_samplers; i++)
		sampling.ops->enable(&c->plan->samplers[i], true);
}

static void disarm(struct sampling_cpu *c)
{
	unsigned int raised = 0, i;

	if (!c->armed)
		return;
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
			c->paces[i].left = left;
		else
			overflowed(c, i, left, NULL);
	}
	c->disarmed_at = ktime_get_mono_fast_ns();
}

/* At a switch, or when the current task may have become a target. */
void pmc_sample_follow(const struct task_struct *next)
{
	struct sampling_cpu *c = this_cpu_ptr(&sampling_cpus);
	bool target;

	if (!c->plan)
		return;
	target = pmc_session_follows(sampling.session, next);
	if (pmc_engine.batches)
		pmc_batch_follow(target);
	if (target)
		arm(c);
	else
		disarm(c);
}

/* Loaded before the NMI can look at them, lest an old value pass for an overflow. */
void pmc_sample_begin_turn(const struct pmc_plan *plan)
{
	struct sampling_cpu *c = this_cpu_ptr(&sampling_cpus);
	unsigned int i;

	if (!sampling.ops)
		return;
	sampling.ops->attach(plan);
	for (i = 0; i < plan->nr_samplers; i++)
		load(c, plan, i);
	if (pmc_engine.batches)
		pmc_batch_attach(plan);
	WRITE_ONCE(c->plan, plan);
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

/* If someone else has programmed a sampler, this gives them all up. */
bool pmc_sample_intact(void)
{
	struct sampling_cpu *c = this_cpu_ptr(&sampling_cpus);

	if (!c->plan || sampling.ops->intact(c->plan))
		return true;
	WRITE_ONCE(c->armed, false);
	owe(c, c->plan->nr_samplers);
	detach(c, false);
	return false;
}

void pmc_sample_end_turn(void)
{
	struct sampling_cpu *c = this_cpu_ptr(&sampling_cpus);

	if (!c->plan)
		return;
	disarm(c);
	detach(c, true);
}

void pmc_sample_checkpoint(void)
{
	struct sampling_cpu *c = this_cpu_ptr(&sampling_cpus);
	unsigned int i;

	if (!c->plan)
		return;
	disarm(c);
	for (i = 0; i < c->plan->nr_samplers; i++)
		pmc_pace_hurry(&c->paces[i], c->disarmed_at - c->off_ns);
	if (pmc_engine.batches)
		pmc_batch_checkpoint();
	pmc_sample_follow(current);
}

/*
 * A guest that is counted apart cannot be interrupted, so each of its runs is a
 * sample. Runs shorter than a period take turns to stand for one.
 */
void pmc_sample_guest_ran(const struct pmc_owner *owner, const struct pmc_run *run)
{
	const struct pmc_plan *plan = run->plan;
	struct sampling_cpu *c = this_cpu_ptr(&sampling_cpus);
	unsigned int i;

	for (i = 0; i < plan->nr_samplers; i++) {
		struct pmc_tick tick = { sampling.session, plan->samplers[i].event };
		u32 period = pmc_first_period(&sampling.session->config.events[tick.event]);

		tick.period = run->sampled[i];
		if (tick.period < period) {
			c->guest_events[i] += tick.period;
			if (c->guest_events[i] < period)
				continue;
			c->guest_events[i] -= period;
			tick.period = period;
		}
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

void pmc_sample_start_timer(void)
{
	struct sampling_cpu *c = this_cpu_ptr(&sampling_cpus);

	if (sampling.timer_event != NO_TIMER)
		hrtimer_start(&c->timer, c->timer_pace.weight, HRTIMER_MODE_REL_PINNED_HARD);
}

/* It is pinned here, where interrupts are off: its handler is not running. */
void pmc_sample_stop_timer(void)
{
	hrtimer_try_to_cancel(this_cpu_ptr(&sampling_cpus.timer));
}

static void reset_cpu(struct sampling_cpu *c, const struct pmc_event *events,
		      const struct pmc_plan *plan)
{
	unsigned int i;

	memset(c, 0, sizeof(*c));
	c->tick.session = sampling.session;
	for (i = 0; i < plan->nr_samplers; i++)
		pmc_pace_init(&c->paces[i], &events[plan->samplers[i].event]);
	hrtimer_setup(&c->timer, timer_expired, CLOCK_MONOTONIC,
		      HRTIMER_MODE_REL_PINNED_HARD);
	if (sampling.timer_event != NO_TIMER)
		pmc_pace_init(&c->timer_pace, &events[sampling.timer_event]);
}

/* Any later roster has the same samplers in the same order. */
int pmc_sampling_init(const struct pmc_roster *roster, struct pmc_error *err)
{
	struct pmc_session *session = roster->sampler;
	const struct pmc_config *config = &session->config;
	const struct pmc_plan *plan = &roster->schedule.plans[0];
	unsigned int i;
	int ret;

	sampling.session = session;
	sampling.timer_event = NO_TIMER;
	for (i = 0; i < config->nr_events; i++)
		if (pmc_event_samples(&config->events[i]) &&
		    config->events[i].type == PMC_EVENT_SOFTWARE)
			sampling.timer_event = i;
	for_each_possible_cpu(i)
		reset_cpu(per_cpu_ptr(&sampling_cpus, i), config->events, plan);
	if (!pmc_nr_all_samplers(plan) || roster->shared)
		return 0;

	ret = plan->nr_batched ? pmc_batches_init(session, plan, err) : 0;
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

static bool nmis_are_owed(void)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu)
		if (atomic_read(&per_cpu(sampling_cpus.owed, cpu)))
			return true;
	return false;
}

/*
 * Once no CPU's counters sample for us: the session has ended, or perf has taken over.
 * An NMI that came after the handler had gone would be reported as unknown.
 */
void pmc_sampling_exit(void)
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
