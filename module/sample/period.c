// SPDX-License-Identifier: GPL-2.0-only
/*
 * Sampling periods: kept exactly, steered towards a frequency, or lengthened to
 * protect the host. Pure logic, which the unit tests compile for user space.
 *
 * A fixed period ends with its sample. Under a frequency the sample is one of the
 * period's events, chosen at random. So each event has a chance of one in the period
 * that was in force as it happened, and a period can be given up at any time, for
 * another rate or another task: its events have had their chance, and none is carried
 * on to a later sample.
 *
 * Throttling never stops a sampler. Each sample carries the events that it stands
 * for, so a throttled profile is coarser but keeps its proportions.
 */
#include <linux/math64.h>
#include <linux/minmax.h>

#include "period.h"

#define NS_PER_SECOND		1000000000U
#define CALM			4	/* times slower than the limit */
#define ALIKE			4	/* rates that differ by no more can have one period */
#define LARGEST_CUT		64
/* Two samples of a steady event are at most two intervals apart. */
#define OVERDUE_INTERVALS	3
/* Interrupts that are further apart cannot take much of a CPU, whatever their skid. */
#define HARMLESS_INTERVAL_NS	(NS_PER_SECOND / 4000)

/* A search from the shortest period takes about a dozen samples. */
#define INTERVALS_PER_SEARCH	32
#define SEARCHES_AT_ONCE	16

static u32 period_of(const struct pmc_period *p)
{
	return p->interval_ns ? p->base : min_t(u64, (u64)p->base * p->factor,
						PMC_MAX_PERIOD);
}

static u64 interval_of(const struct pmc_period *p)
{
	return min_t(u64, (u64)p->interval_ns * p->factor, NS_PER_SECOND);
}

/* Two samples can be two periods apart, and a counter has to hold that. */
static void set_base(struct pmc_period *p, u64 base)
{
	p->base = clamp_t(u64, base, 1, PMC_MAX_PERIOD / 2);
}

/* Returns the events up to its sample. */
static u32 begin_period(struct pmc_period *p)
{
	p->weight = period_of(p);
	if (p->interval_ns) {
		p->random = p->random * 1664525 + 1013904223;
		p->rest = (u64)p->random * p->weight >> 32;
	}
	return p->weight - p->rest;
}

static void restart(struct pmc_period *p, u64 now)
{
	p->left = begin_period(p);
	p->adjusted_left = p->left;
	p->adjusted_at = now;
}

/* A frequency starts from the shortest period, since its event may be rare. */
void pmc_period_init(struct pmc_period *p, const struct pmc_event *event, u32 seed)
{
	u32 interval_ns = event->frequency ? NS_PER_SECOND / event->frequency : 0;

	*p = (struct pmc_period) { .base = event->period ?: 1, .factor = 1, .random = seed };
	if (event->type == PMC_EVENT_HARDWARE)
		p->interval_ns = interval_ns;
	else if (interval_ns)
		p->base = interval_ns;
	restart(p, 0);
}

/* Both are bounded so that no product of them overflows. */
static u64 events_since_adjust(const struct pmc_period *p)
{
	return clamp_t(s64, p->adjusted_left - p->left, 0, PMC_MAX_PERIOD);
}

static u64 time_since_adjust(const struct pmc_period *p, u64 now)
{
	return clamp_t(s64, now - p->adjusted_at, 0, 2 * NS_PER_SECOND);
}

/* To a mean of the rates by time, in which all before the last call weighs half an interval. */
static void adjust(struct pmc_period *p, u64 now)
{
	u64 events = events_since_adjust(p), ns = time_since_adjust(p, now);
	u64 interval = interval_of(p);

	p->rising = events * interval > ALIKE * ns * p->base;
	set_base(p, DIV64_U64_ROUND_CLOSEST((p->base + 2 * events) * interval, interval + 2 * ns));
}

/**
 * pmc_period_next() - account for an overflow
 * @p: receives what to load next, in @p->left
 * @left: of the sampler: zero, less the events since it overflowed
 * @now: the time
 *
 * Events since the overflow count towards the next sample, unless they have
 * passed it.
 *
 * Return: the events that this sample stands for.
 */
u64 pmc_period_next(struct pmc_period *p, s64 left, u64 now)
{
	u64 weight = p->weight;
	u32 to_sample;

	p->skid = p->interval_ns > HARMLESS_INTERVAL_NS ? 0 : -left;
	if (p->interval_ns) {
		p->left = left;
		adjust(p, now);
		left += p->rest;
	}
	to_sample = begin_period(p);
	if (left + to_sample <= 0) {
		weight -= left;
		left = 0;
	}
	p->left = left + to_sample;
	p->adjusted_left = p->left;
	p->adjusted_at = now;
	return weight;
}

static bool is_overdue(const struct pmc_period *p, u64 now)
{
	return p->interval_ns && p->weight > 1 &&
	       (s64)(now - p->adjusted_at) > (s64)(OVERDUE_INTERVALS * interval_of(p));
}

/* A burst that follows a pause then needs only a few samples to get its period back. */
static void shorten(struct pmc_period *p, u64 now)
{
	u64 fitting;

	if (!is_overdue(p, now))
		return;
	fitting = div64_u64(events_since_adjust(p) * interval_of(p), time_since_adjust(p, now));
	set_base(p, max_t(u64, fitting, p->base / LARGEST_CUT));
	restart(p, now);
}

/**
 * pmc_period_guest_run() - account for a run that could not be interrupted
 * @p: as of the last run
 * @events: in the run
 * @ns: its length
 * @now: the time at its end
 *
 * A run of a period or more is a sample by itself. Shorter ones take turns.
 *
 * Return: the events that its sample stands for, or 0 if it has none.
 */
u64 pmc_period_guest_run(struct pmc_period *p, u32 events, u64 ns, u64 now)
{
	if (!p->interval_ns && events >= p->weight)
		return events;
	p->left -= events;
	if (p->interval_ns && (events >= p->weight || ns >= interval_of(p))) {
		adjust(p, now);
		restart(p, now);
		return events;
	}
	if (p->left <= 0)
		return pmc_period_next(p, p->left, now);
	shorten(p, now);
	return 0;
}

/*
 * The event that fills a window is most likely the one that is too fast. Returns true
 * if its factor has changed.
 *
 * The way into and out of an interrupt cannot be timed from within. But an event
 * that counts it shows it as skid, and would otherwise feed on its own interrupts.
 */
bool pmc_period_end_window(struct pmc_period *p, struct pmc_throttle_window *window, u64 now)
{
	u64 least = max_t(u64, (u64)window->samples * PMC_MIN_INTERVAL_NS,
			  PMC_CPU_SHARE * window->cost_ns) * (1 + window->others);
	u64 length = now - window->start, min_period = PMC_CPU_SHARE * p->skid;
	u32 factor = p->factor, period = period_of(p);

	*window = (struct pmc_throttle_window) { .start = now, .others = window->others };

	if ((length < least || period < min_period) && period < PMC_MAX_PERIOD &&
	    interval_of(p) < NS_PER_SECOND)
		p->factor *= 2;
	else if (length > CALM * least && period > CALM * min_period && factor > 1)
		p->factor /= 2;
	return p->factor != factor;
}

/* For each sampler, in their order. */
void pmc_periods_init(struct pmc_periods *periods, unsigned int i, const struct pmc_event *event,
		      u32 seed)
{
	pmc_period_init(&periods->of[i], event, seed);
	if (periods->of[i].interval_ns)
		periods->n = i + 1;
}

/* Has an event grown so rare that its period might never end? */
bool pmc_periods_overdue(const struct pmc_periods *periods, u64 now)
{
	unsigned int i;

	for (i = 0; i < periods->n; i++)
		if (is_overdue(&periods->of[i], now))
			return true;
	return false;
}

void pmc_periods_shorten(struct pmc_periods *periods, u64 now)
{
	unsigned int i;

	for (i = 0; i < periods->n; i++)
		shorten(&periods->of[i], now);
}

static struct pmc_task_periods *slot_of(struct pmc_periods *periods, u32 tid)
{
	return &periods->tasks[tid % PMC_KNOWN_TASKS];
}

static void change_task(struct pmc_periods *periods, u32 tid)
{
	struct pmc_task_periods *last = slot_of(periods, periods->tid);
	unsigned int i;

	last->tid = periods->tid;
	for (i = 0; i < periods->n; i++)
		last->bases[i] = periods->of[i].base;
	periods->tid = tid;
}

/* A storm of new tasks must not become one of samples. */
static bool may_search(struct pmc_periods *periods, u64 wall_ns)
{
	u64 pause = INTERVALS_PER_SEARCH * interval_of(&periods->of[periods->n - 1]);

	if (periods->next_search >= wall_ns + SEARCHES_AT_ONCE * pause)
		return false;
	periods->next_search = max_t(u64, periods->next_search, wall_ns) + pause;
	return true;
}

/**
 * pmc_periods_keep_for() - keep the present periods for a task whose own are alike
 * @periods: of which at least one has a frequency
 * @tid: that task
 * @wall_ns: a clock that may be coarse, but does not stand still
 *
 * A quiet task would otherwise have a busy one's period: mostly no sample, and by chance
 * one that outweighs all that it does. A task that is not known starts from the
 * shortest period. Where too many come for that, it is likely to be like the last ones.
 *
 * Return: false if the samplers must be turned off for pmc_periods_switch_to().
 */
bool pmc_periods_keep_for(struct pmc_periods *periods, u32 tid, u64 wall_ns)
{
	struct pmc_task_periods *task = slot_of(periods, tid);
	unsigned int i;

	if (task->tid != tid) {
		bool searches = may_search(periods, wall_ns);

		task->tid = tid;
		for (i = 0; i < periods->n; i++)
			task->bases[i] = searches ? 1 :
				max_t(u32, task->bases[i], periods->of[i].base);
	}
	for (i = 0; i < periods->n; i++) {
		u64 own = task->bases[i], present = periods->of[i].base;

		if (periods->of[i].interval_ns && (own > ALIKE * present || present > ALIKE * own))
			return false;
	}
	change_task(periods, tid);
	return true;
}

void pmc_periods_switch_to(struct pmc_periods *periods, u32 tid, u64 now)
{
	const struct pmc_task_periods task = *slot_of(periods, tid);
	unsigned int i;

	for (i = 0; i < periods->n; i++)
		if (periods->of[i].interval_ns)
			adjust(&periods->of[i], now);
	change_task(periods, tid);
	for (i = 0; i < periods->n; i++) {
		if (!periods->of[i].interval_ns)
			continue;
		periods->of[i].base = task.bases[i];
		restart(&periods->of[i], now);
	}
}
