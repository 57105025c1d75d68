// SPDX-License-Identifier: GPL-2.0-only
/*
 * Reading perf's events at a boundary, where our own counters would be read.
 *
 * perf takes them off the PMU whenever it likes, and notes in each the time of its last
 * change. While that stays the same, an event that is on has been on all along.
 * All of this is on the events' CPU with interrupts off, where perf changes nothing.
 */
#include <linux/perf_event.h>
#include <linux/sched/clock.h>

#include "module/core/compat.h"
#include "events.h"
#include "inline.h"
#include "read.h"

static __always_inline bool is_active(const struct perf_event *event)
{
	return event->state == PERF_EVENT_STATE_ACTIVE;
}

static __always_inline bool has_been_on(const struct pmc_perf_reading *reading)
{
	return reading->event->tstamp == reading->stamp && is_active(reading->event);
}

/*
 * perf_event_read_local() does the same, but is not exported. A throttled event may
 * have been moved to a register that perf has not loaded.
 */
static u64 count_of(struct perf_event *event, u64 mask)
{
	if (!is_active(event) || event->hw.state & PERF_HES_UPTODATE)
		return local64_read(&event->count);
	return pmc_arch_perf_count(event, mask);
}

/* The @i-th sampler's event, in the turn that this CPU has started. */
struct perf_event *pmc_perf_sampler(const struct pmc_plan *plan, unsigned int i)
{
	return this_cpu_ptr(pmc_perf_cpus)->readings[plan->nr_counters + i].event;
}

u64 pmc_perf_count(const struct pmc_plan *plan, unsigned int i)
{
	return count_of(pmc_perf_sampler(plan, i), plan->hardware_mask);
}

/*
 * Makes a sampler overflow after @left events, and returns its count by then. perf's own
 * call for that sleeps, so the back end loads the register as perf's driver would. The
 * driver's interrupt can undo a try.
 */
u64 pmc_perf_load(struct perf_event *event, u32 left, bool in_handler)
{
	u32 longer = left;

	event->hw.sample_period = max_t(u32, left, PMC_MIN_PERIOD);
	if (event->state != PERF_EVENT_STATE_ACTIVE)
		local64_set(&event->hw.period_left, left);
	else
		while (!pmc_engine.pmu->ops->perf_load(event, longer, in_handler))
			longer = min_t(u64, 2ULL * longer, PMC_MAX_PERIOD);
	return local64_read(&event->count) + left;
}

/* Returns for how long it has been off since the last call. */
static u64 catch_up(struct pmc_perf_reading *reading, u64 now)
{
	const struct perf_event *event = reading->event;
	u64 until = is_active(event) ? event->tstamp : now + pmc_perf_time_offset(event->ctx);
	u64 before = reading->off_ns;

	reading->stamp = event->tstamp;
	reading->off_ns = until - event->total_time_running;
	return max_t(s64, reading->off_ns - before, 0);
}

static void read(const struct pmc_plan *plan, u64 *values)
{
	const struct pmc_perf_reading *reading = this_cpu_ptr(pmc_perf_cpus)->readings;
	unsigned int i;

	for (i = 0; i < plan->nr_counters; i++)
		values[i] = count_of(reading[i].event, plan->hardware_mask);
}

/* A CPU on which no session samples has no samplers. */
static void start(const struct pmc_plan *plan, u64 *values)
{
	struct pmc_perf_reading *reading = this_cpu_ptr(pmc_perf_cpus)->readings;
	u64 now = local_clock();
	unsigned int i;

	for (i = 0; i < pmc_nr_plan_events(plan); i++) {
		reading[i].event = pmc_perf_event(plan, smp_processor_id(), i);
		if (reading[i].event)
			catch_up(&reading[i], now);
	}
	read(plan, values);
}

/* From the counter @i down. */
static noinline u64 read_deltas_slow(const struct pmc_plan *plan, u64 *last, u64 *deltas, long i)
{
	const struct pmc_perf_reading *reading = this_cpu_ptr(pmc_perf_cpus)->readings;
	u64 mask = plan->hardware_mask;

	for (; i >= 0; i--)
		deltas[i] = pmc_counter_delta(&last[i], count_of(reading[i].event, mask), U64_MAX);
	return U64_MAX;
}

u64 pmc_perf_read_deltas(const struct pmc_plan *plan, u64 *last, u64 *deltas)
{
	const struct pmc_perf_reading *reading =
		this_cpu_ptr(pmc_perf_cpus)->readings + pmc_nr_plan_events(plan);
	u64 mask = plan->hardware_mask, bits = 0;
	long i = plan->nr_counters;
	unsigned int samplers;

	for (samplers = pmc_nr_all_samplers(plan); unlikely(samplers); samplers--) {
		reading--;
		if (reading->event && !has_been_on(reading))
			bits = U64_MAX;
	}
	while (--i >= 0) {
		reading--;
		if (unlikely(!has_been_on(reading)))
			return read_deltas_slow(plan, last, deltas, i);
		deltas[i] = pmc_counter_delta(&last[i], pmc_arch_perf_count(reading->event, mask),
					      U64_MAX);
		bits |= deltas[i];
	}
	return bits;
}

static void waits(const struct pmc_plan *plan, u64 now, u64 *waits)
{
	struct pmc_perf_reading *reading = this_cpu_ptr(pmc_perf_cpus)->readings;
	unsigned int i;

	for (i = 0; i < pmc_nr_plan_events(plan); i++)
		waits[i] = reading[i].event ? catch_up(&reading[i], now) : 0;
}

static bool is_running(const struct perf_event *event)
{
	return is_active(event) && !(READ_ONCE(event->hw.state) & PERF_HES_STOPPED);
}

/* perf's NMI may throttle a sampler while its register is looked at. */
static bool intact(const struct pmc_plan *plan)
{
	const struct pmc_perf_reading *reading = this_cpu_ptr(pmc_perf_cpus)->readings;
	unsigned int i;

	for (i = 0; i < pmc_nr_plan_events(plan); i++) {
		const struct perf_event *event = reading[i].event;

		if (event && is_running(event) && !pmc_engine.pmu->ops->perf_intact(event) &&
		    is_running(event))
			return false;
	}
	return true;
}

const struct pmc_pmu_ops pmc_perf_ops = {
	.start = start,
	.read_deltas = pmc_perf_read_deltas,
	.waits = waits,
	.intact = intact,
	.stop = read,
};
