// SPDX-License-Identifier: GPL-2.0-only
/*
 * Samplers that write their own records to a buffer and reload themselves, as
 * Intel's PEBS does.
 *
 * A record names no task, so the buffer is drained at every switch. Its address is
 * a linear one, which in a guest would be the guest's memory, so the samplers are
 * stopped before every VM entry.
 *
 * Whoever changes the state pauses them first, and sets a flag. An NMI that finds
 * the flag leaves the buffer alone: there is room beyond the threshold, and the
 * next record or switch brings another chance.
 */
#include <linux/ktime.h>
#include <linux/mutex.h>
#include <linux/percpu.h>

#include "module/core/alloc.h"
#include "module/core/kvm.h"
#include "module/core/session.h"
#include "module/core/state.h"
#include "batch.h"
#include "output.h"
#include "period.h"

/* Reasons to stay stopped. */
#define NO_TARGET	BIT(0)
#define IN_GUEST	BIT(1)

#define MAX_BATCH	128
#define NOT_IN_BATCH_SAMPLE	(PMC_EVENT_F_STACKS | PMC_EVENT_F_REGISTERS | PMC_EVENT_F_RAW)

struct batched_sampler {
	struct pmc_period *period;	/* if fixed, the sampler reloads itself with its weight */
	struct pmc_throttle_window window;
	u32 loaded;		/* the fixed one that it is counting down */
	u32 padding;		/* loaded beyond what a frequency's period has left */
	unsigned int taken;	/* in the present drain */
};

struct batch_cpu {
	const struct pmc_plan *plan;	/* while attached */
	unsigned int holds;
	bool paused;
	bool running;
	bool after_guest;
	u64 drained_at;
	const struct pmc_periods *periods;
	struct batched_sampler samplers[PMC_MAX_SAMPLERS];
	struct pmc_batch_sample batch[MAX_BATCH];	/* room to work in */
};

/* Constant while any CPU samples. */
static struct {
	struct batch_cpu __percpu *cpus;
	struct pmc_ksession *session;
	const struct pmc_batch_ops *ops;
	const struct pmc_sampler_ops *counters;
	bool singly;
	bool drains_fast;
} batching __read_mostly;

/* Keeps a CPU that comes online from getting a buffer after the others' have gone. */
static DEFINE_MUTEX(buffers_lock);

static void pause(struct batch_cpu *c)
{
	WRITE_ONCE(c->paused, true);
	barrier();	/* from here on, the NMI changes nothing */
	if (c->running)
		batching.ops->stop(c->plan);
	c->running = false;
}

static void resume(struct batch_cpu *c)
{
	if (!c->holds) {
		batching.ops->start(c->plan, c->after_guest);
		c->after_guest = false;
		c->running = true;
	}
	barrier();	/* the NMI finds all of that in place */
	WRITE_ONCE(c->paused, false);
}

static void load(struct batch_cpu *c, unsigned int i)
{
	struct batched_sampler *b = &c->samplers[i];
	s64 left = b->period->left;

	b->padding = batching.counters->load(&pmc_batched(c->plan)[i],
					     clamp_t(s64, left, 1, PMC_MAX_PERIOD)) - left;
}

/*
 * Under a frequency the sampler reloads itself with the longest period, so that it
 * has one record at a time. The event that is recorded comes after the overflow.
 */
static u64 end_period(struct batch_cpu *c, unsigned int i, u64 time)
{
	struct batched_sampler *b = &c->samplers[i];
	s64 left = batching.counters->left(&pmc_batched(c->plan)[i]) - PMC_MAX_PERIOD;
	u64 weight;

	if (!b->period->interval_ns) {
		weight = b->loaded;
		b->loaded = b->period->weight;
		return weight;
	}
	left = left > -PMC_MAX_PERIOD / 2 ? min_t(s64, left, 0) : 0;
	weight = pmc_period_next(b->period, left - b->padding - 1,
				 time - c->periods->off_ns);
	load(c, i);
	return weight;
}

static void take(struct batch_cpu *c, unsigned int i, const struct pmc_sample_data *sdata,
		 u64 time, struct pt_regs *regs)
{
	const struct pmc_overflow ovf = {
		batching.session, pmc_batched(c->plan)[i].event, end_period(c, i, c->drained_at),
		time, regs
	};

	pmc_output_located(&ovf, sdata);
	c->samplers[i].taken++;
}

/* After the drain's first record, which may have had another period. */
static void drain_fast(struct batch_cpu *c, u64 now)
{
	struct batched_sampler *b = &c->samplers[0];
	const struct pmc_overflow ovf = {
		batching.session, pmc_batched(c->plan)->event, b->loaded, now
	};
	size_t n = batching.ops->drain_fast(c->batch, MAX_BATCH);

	pmc_output_batch(&ovf, c->batch, n);
	b->taken += n;
}

/* They share the CPU's allowance, so each is charged for the time of all. */
static void adjust(struct batch_cpu *c, unsigned int i, u64 now, u64 cost_ns)
{
	const struct pmc_counter *sampler = &pmc_batched(c->plan)[i];
	struct batched_sampler *b = &c->samplers[i];
	struct pmc_period *p = b->period;

	if (pmc_period_throttle(p, &b->window, b->taken, now,
				cost_ns * c->plan->nr_batched))
		pmc_output_throttle(batching.session, sampler->event, p->factor);
	b->taken = 0;
	if (p->interval_ns)
		return;
	pmc_period_next(p, 0, now);
	batching.ops->set_period(sampler, p->weight);
}

/* While paused. Only the newest record can have the stack that @regs leads to. */
static void drain(struct batch_cpu *c, struct pt_regs *regs)
{
	u64 now = ktime_get_mono_fast_ns(), cost_ns;
	u64 oldest = now - min(now, c->drained_at);
	struct pmc_sample_data sdata;
	unsigned long causes;
	unsigned int i;

	c->drained_at = now;
	while (batching.ops->pending()) {
		causes = batching.ops->next(c->plan, &sdata, oldest);
		if (!causes)
			pmc_output_garbled(batching.session);
		for_each_set_bit(i, &causes, PMC_MAX_SAMPLERS)
			take(c, i, &sdata, now - sdata.age, batching.ops->pending() ? NULL : regs);
		if (causes && batching.drains_fast)
			drain_fast(c, now);
	}

	cost_ns = ktime_get_mono_fast_ns() - now;
	for (i = 0; i < c->plan->nr_batched; i++)
		if (c->samplers[i].taken)
			adjust(c, i, now - c->periods->off_ns, cost_ns);
}

bool pmc_batch_interrupt(struct pt_regs *regs)
{
	struct batch_cpu *c = this_cpu_ptr(batching.cpus);

	if (!batching.ops->acknowledge())
		return false;
	if (!READ_ONCE(c->paused) && c->running) {
		pause(c);
		drain(c, regs);
		resume(c);
	}
	return true;
}

static void save(struct batch_cpu *c, unsigned int i)
{
	struct batched_sampler *b = &c->samplers[i];
	s64 left = batching.counters->left(&pmc_batched(c->plan)[i]);

	if (b->period->interval_ns)
		b->period->left = left - b->padding;
	else
		b->period->left = clamp_t(s64, left, 1, b->loaded);
}

/* While there is no target, sampling.c may change the periods that have a frequency. */
static void hold(struct batch_cpu *c, unsigned int holds)
{
	unsigned int i;

	for (i = 0; (holds ^ c->holds) & NO_TARGET && i < c->plan->nr_batched; i++) {
		if (!c->samplers[i].period->interval_ns)
			continue;
		if (holds & NO_TARGET)
			save(c, i);
		else
			load(c, i);
	}
	c->holds = holds;
}

/* At a boundary, while the task that caused the records is still current. */
void pmc_batch_set_target(bool target)
{
	struct batch_cpu *c = this_cpu_ptr(batching.cpus);
	unsigned int holds = c->holds & ~NO_TARGET;

	/* A guest that is entered unseen would get records in its memory. */
	if (!target || pmc_kvm_unseen())
		holds |= NO_TARGET;
	if (holds == c->holds && !batching.ops->pending())
		return;

	pause(c);
	drain(c, NULL);
	hold(c, holds);
	resume(c);
}

void pmc_batch_enter_guest(void)
{
	struct batch_cpu *c = this_cpu_ptr(batching.cpus);

	pause(c);
	c->holds |= IN_GUEST;
	c->after_guest = true;
	resume(c);
}

/* An NMI that came meanwhile has left the buffer as it was, however full. */
void pmc_batch_leave_guest(void)
{
	struct batch_cpu *c = this_cpu_ptr(batching.cpus);

	pause(c);
	c->holds &= ~IN_GUEST;
	if (c->plan && batching.ops->pending())
		drain(c, NULL);
	resume(c);
}

/* They start at the next pmc_batch_set_target(). */
void pmc_batch_attach(const struct pmc_plan *plan, struct pmc_periods *periods)
{
	struct batch_cpu *c = this_cpu_ptr(batching.cpus);
	unsigned int i;

	c->plan = plan;
	c->periods = periods;
	batching.ops->attach(plan, batching.singly);
	for (i = 0; i < plan->nr_batched; i++) {
		struct pmc_period *p = &periods->of[plan->nr_samplers + i];

		c->samplers[i].period = p;
		load(c, i);
		batching.ops->set_period(&pmc_batched(plan)[i],
					 p->interval_ns ? PMC_MAX_PERIOD : p->weight);
	}
}

/* Returns true if an NMI may still come. What is not @intact is someone else's by now. */
bool pmc_batch_detach(bool intact)
{
	struct batch_cpu *c = this_cpu_ptr(batching.cpus);
	unsigned int i;

	if (!intact)
		WRITE_ONCE(c->running, false);
	pause(c);
	drain(c, NULL);
	if (!intact)
		c->holds |= NO_TARGET;	/* and the periods keep what they had */
	hold(c, c->holds | NO_TARGET);
	for (i = 0; intact && i < c->plan->nr_batched; i++)
		if (!c->samplers[i].period->interval_ns)
			save(c, i);
	resume(c);
	c->plan = NULL;
	return batching.ops->detach();
}

/* Neither a stack nor a change of period could wait for the end of a batch. */
static bool needs_each_record(const struct pmc_event *event)
{
	return event->flags & PMC_EVENT_F_STACKS || event->frequency;
}

int pmc_batches_init(struct pmc_ksession *session, const struct pmc_plan *plan,
		     struct pmc_error *err)
{
	unsigned int cpu, i;
	int ret;

	batching.session = session;
	batching.ops = pmc_engine.pmu->batch_ops;
	batching.counters = pmc_engine.pmu->sampler_ops;
	batching.singly = false;
	batching.drains_fast = plan->nr_batched == 1 &&
			       !(pmc_batched(plan)->flags & NOT_IN_BATCH_SAMPLE) &&
			       session->config.events[pmc_batched(plan)->event].period;
	batching.cpus = pmc_alloc_percpu(struct batch_cpu);
	if (!batching.cpus)
		return pmc_fail(err, -ENOMEM, "no memory for precise samples");

	for (i = 0; i < plan->nr_batched; i++) {
		const struct pmc_event *event = &session->config.events[pmc_batched(plan)[i].event];

		batching.singly |= needs_each_record(event);
		for_each_possible_cpu(cpu) {
			struct batch_cpu *c = per_cpu_ptr(batching.cpus, cpu);

			c->holds = NO_TARGET;
			c->samplers[i].loaded = event->period;
		}
	}

	pmc_engine.batches = true;
	ret = batching.ops->prepare(&session->config.cpus, err);
	if (ret)
		pmc_batches_exit();
	return ret;
}

int pmc_batches_add_cpu(unsigned int cpu)
{
	int ret;

	mutex_lock(&buffers_lock);
	ret = pmc_engine.batches ? batching.ops->add_cpu(cpu) : 0;
	mutex_unlock(&buffers_lock);
	return ret;
}

void pmc_batches_exit(void)
{
	if (!batching.cpus)
		return;
	mutex_lock(&buffers_lock);
	pmc_engine.batches = false;
	mutex_unlock(&buffers_lock);
	batching.ops->dispose();
	free_percpu(batching.cpus);
	batching.cpus = NULL;
}
