// SPDX-License-Identifier: GPL-2.0-only
/*
 * Sampling periods: kept exactly, steered towards a frequency, or stretched to
 * protect the host. Pure logic, which the unit tests compile for user space.
 *
 * Throttling never stops a sampler. Each sample carries the events that it stands
 * for, so a throttled profile is coarser but keeps its proportions.
 */
#include <linux/math64.h>
#include <linux/minmax.h>

#include "pace.h"

#define NS_PER_SECOND		1000000000U
#define CALM			4	/* times slower than the limit */
#define MAX_STEP		4

static u32 bounded(u64 period)
{
	return clamp_t(u64, period, PMC_MIN_PERIOD, PMC_MAX_PERIOD);
}

static u32 period_of(const struct pmc_pace *pace)
{
	return bounded((u64)pace->base * pace->factor);
}

/*
 * A frequency starts from one event in a nanosecond. A short first period would
 * put the first samples into the code that turns the sampler on.
 */
u32 pmc_first_period(const struct pmc_event *event)
{
	return event->period ?: NS_PER_SECOND / event->frequency;
}

void pmc_pace_init(struct pmc_pace *pace, const struct pmc_event *event)
{
	u32 period = pmc_first_period(event);

	*pace = (struct pmc_pace) {
		.base = period,
		.factor = 1,
		.gap_ns = event->frequency && event->type == PMC_EVENT_HARDWARE ? period : 0,
		.weight = period,
		.left = period,
	};
}

/* The period that would have given the frequency since the last sample. */
static u64 fitting_period(const struct pmc_pace *pace, u64 events, u64 now)
{
	return div64_u64(min_t(u64, events, PMC_MAX_PERIOD) * pace->gap_ns,
			 max_t(s64, now - pace->last, 0) + 1);
}

/**
 * pmc_pace_next() - account for an overflow
 * @pace: receives what to load next, in @pace->left
 * @left: of the sampler: zero, less the events since it overflowed
 * @now: the time
 *
 * Events since the overflow count towards the next sample, unless they are a
 * whole period's worth.
 *
 * Return: the events that this sample stands for.
 */
u64 pmc_pace_next(struct pmc_pace *pace, s64 left, u64 now)
{
	u64 weight = pace->weight;

	if (pace->gap_ns) {
		u64 fitting = min_t(u64, fitting_period(pace, weight, now),
				    (u64)MAX_STEP * pace->base);

		pace->base = bounded((pace->base + fitting) / 2);
	}
	pace->last = now;
	pace->skid = -left;
	pace->weight = period_of(pace);
	if (-left >= (s64)pace->weight) {
		weight -= left;
		left = 0;
	}
	pace->left = pace->weight + left;
	return weight;
}

/* For a sampler that is off. Once its events grow rare, it might never fire. */
void pmc_pace_hurry(struct pmc_pace *pace, u64 now)
{
	u64 events = pace->weight - pace->left;

	if (!pace->gap_ns || pace->factor > 1 ||
	    now - pace->last < (u64)MAX_STEP * pace->gap_ns)
		return;
	pace->base = bounded(max_t(u64, fitting_period(pace, events, now),
				   pace->base / MAX_STEP / MAX_STEP));
	pace->left = min_t(s64, pace->left, pace->base);
	pace->weight = events + pace->left;
}

/*
 * The event that fills a window is most likely the one that is too fast. Returns true
 * if its factor has changed.
 *
 * The way into and out of an interrupt cannot be timed from within. But an event
 * that counts it shows it as skid, and would otherwise feed on its own interrupts.
 */
bool pmc_pace_end_window(struct pmc_pace *pace, struct pmc_window *window, u64 now)
{
	u64 least = max_t(u64, (u64)window->samples * PMC_LEAST_GAP_NS,
			  PMC_CPU_SHARE * window->cost_ns);
	u64 length = now - window->start, least_period = PMC_CPU_SHARE * pace->skid;
	u32 factor = pace->factor, period = period_of(pace);

	*window = (struct pmc_window) { .start = now };

	if ((length < least || period < least_period) && period < PMC_MAX_PERIOD)
		pace->factor *= 2;
	else if (length > CALM * least && period > CALM * least_period && factor > 1)
		pace->factor /= 2;
	return pace->factor != factor;
}
