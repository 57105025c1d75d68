// SPDX-License-Identifier: GPL-2.0-only
/*
 * The overflows of samplers that perf drives. perf keeps a fixed period by itself. One
 * that follows a frequency is loaded from here, for each task apart.
 */
#include "module/core/compat.h"
#include "state.h"

#define NOT_DUE		0
#define FAR_PAST_DUE	(4 * PMC_MIN_PERIOD)

/*
 * perf may move a throttled event, and then restart it with what another has left in that
 * register. Its count tells nothing until it has been loaded again.
 */
void pmc_load_shared(struct pmc_sampling_cpu *c, unsigned int i, u32 left)
{
	struct perf_event *event = pmc_shared_event(c, i);
	/* While they are armed, only perf's interrupt comes here. */
	u64 due = pmc_perf_load(event, left, c->armed);

	c->due[i] = pmc_perf_is_throttled(event) ? NOT_DUE : due;
}

/*
 * No more than a counter's 31 bits. Architectural PEBS reloads the upper ones after each
 * record, and perf takes that for events.
 */
static s32 left_of(const struct pmc_sampling_cpu *c, unsigned int i)
{
	return c->due[i] - pmc_perf_count(c->shared, c->places[i]);
}

/*
 * Between its loading and its arming, perf repeats a sampler's period. A short one ends
 * again on the way out of the interrupt, and the arming would never get any further.
 */
static void back_off(struct perf_event *event)
{
	event->hw.sample_period = min_t(u64, 4 * event->hw.sample_period, PMC_MAX_PERIOD);
}

/* In perf's interrupt. Returns the events that the sample stands for, or 0 if it is none. */
static u64 end_period(struct pmc_sampling_cpu *c, struct perf_event *event, u64 now)
{
	unsigned int i;
	u64 weight;
	s64 left;

	if (!READ_ONCE(c->armed) || !c->shared) {
		back_off(event);
		return 0;
	}
	for (i = 0; i < c->periods.n; i++) {
		if (pmc_shared_event(c, i) != event)
			continue;
		left = 0;
		if (c->due[i] != NOT_DUE)
			left = min(left_of(c, i), 0);
		/* A batched one records the event after its overflow, and does not count that. */
		if (c->places[i] >= c->shared->nr_samplers)
			left--;
		weight = pmc_period_next(&c->periods.of[i], left, now - c->periods.off_ns);
		pmc_load_shared(c, i, c->periods.of[i].left);
		if (c->due[i] == NOT_DUE)
			pmc_period_pause(&c->periods.of[i], TICK_NSEC);
		return weight;
	}
	return 0;
}

/*
 * In NMI context. A fixed period samples every task, and pmc_output_sample() keeps the
 * targets'. A CPU may have the events of one configuration for a moment while it has
 * another, but a session's state outlasts its events.
 */
void pmc_sample_perf_overflow(struct perf_event *event, struct perf_sample_data *data,
			      struct pt_regs *regs)
{
	const struct pmc_counter *sampler = event->overflow_handler_context;
	struct pmc_sampling_cpu *c = this_cpu_ptr(sampler->session->samplers);
	struct pmc_sample_data sdata;
	enum pmc_location location;
	struct pmc_overflow ovf;

	if (!READ_ONCE(c->on))
		return;
	ovf = (struct pmc_overflow) {
		c->session, sampler->event, data->period, ktime_get_mono_fast_ns(), regs
	};
	/* Then @regs are a mix of the record's and the interrupt's. */
	if (event->attr.sample_type & PERF_SAMPLE_CALLCHAIN) {
		ovf.regs = NULL;
		ovf.chain = pmc_sample_flags(data) & PERF_SAMPLE_CALLCHAIN ? data->callchain : NULL;
	}
	if (ovf.session->config.events[ovf.event].frequency)
		ovf.period = end_period(c, event, ovf.time);

	location = ovf.period ? pmc_engine.pmu->ops->perf_locate(sampler, data, regs, &sdata) :
				PMC_NO_SAMPLE;
	if (location == PMC_AT_INTERRUPT)
		pmc_output_sample(&ovf);
	else if (location == PMC_LOCATED)
		pmc_output_located(&ovf, &sdata);
	pmc_sample_scrub();
	if (pmc_perf_is_throttled(event))
		pmc_output_throttle(ovf.session, ovf.event, 0);
}

/*
 * Intel's driver starts the counters before it unmasks their interrupt, which is lost if
 * one overflows in between. Beyond any padding, events that are past due show that.
 */
bool pmc_shared_is_stuck(const struct pmc_sampling_cpu *c)
{
	unsigned int i;

	for (i = 0; c->shared && i < c->periods.n; i++)
		if (c->periods.of[i].interval_ns && c->due[i] != NOT_DUE &&
		    left_of(c, i) < -FAR_PAST_DUE)
			return true;
	return false;
}

/* perf's events stay on, with a period that is as good as endless. */
void pmc_disarm_shared(struct pmc_sampling_cpu *c)
{
	unsigned int i;

	WRITE_ONCE(c->armed, false);
	barrier();	/* from here on, the NMI changes nothing */

	for (i = 0; i < c->periods.n; i++) {
		struct pmc_period *p = &c->periods.of[i];

		if (!p->interval_ns)
			continue;
		if (c->due[i] != NOT_DUE)
			p->left = left_of(c, i);
		pmc_load_shared(c, i, PMC_MAX_PERIOD);
		pmc_sample_without_address(c, c->shared, i);
	}
}
