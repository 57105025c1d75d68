// SPDX-License-Identifier: GPL-2.0-only
/*
 * Sampling periods: kept exactly, steered towards a frequency, or stretched to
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
/* Two samples of a steady event are at most two gaps apart. */
#define OVERDUE_GAPS		3
/* Interrupts that are further apart cannot take much of a CPU, whatever their skid. */
#define HARMLESS_GAP_NS		(NS_PER_SECOND / 4000)

/* A search from the shortest period takes about a dozen samples. */
#define GAPS_PER_SEARCH		32
#define SEARCHES_AT_ONCE	16

static u32 period_of(const struct pmc_pace *pace)
{
	return pace->gap_ns ? pace->base : min_t(u64, (u64)pace->base * pace->factor,
						 PMC_MAX_PERIOD);
}

static u64 gap_of(const struct pmc_pace *pace)
{
	return min_t(u64, (u64)pace->gap_ns * pace->factor, NS_PER_SECOND);
}

/* Two samples can be two periods apart, and a counter has to hold that. */
static void set_base(struct pmc_pace *pace, u64 base)
{
	pace->base = clamp_t(u64, base, 1, PMC_MAX_PERIOD / 2);
}

/* Returns the events up to its sample. */
static u32 begin_period(struct pmc_pace *pace)
{
	pace->weight = period_of(pace);
	if (pace->gap_ns) {
		pace->random = pace->random * 1664525 + 1013904223;
		pace->rest = (u64)pace->random * pace->weight >> 32;
	}
	return pace->weight - pace->rest;
}

static void restart(struct pmc_pace *pace, u64 now)
{
	pace->left = begin_period(pace);
	pace->fitted_left = pace->left;
	pace->fitted_at = now;
}

/* A frequency starts from the shortest period, since its event may be rare. */
void pmc_pace_init(struct pmc_pace *pace, const struct pmc_event *event, u32 seed)
{
	u32 gap_ns = event->frequency ? NS_PER_SECOND / event->frequency : 0;

	*pace = (struct pmc_pace) { .base = event->period ?: 1, .factor = 1, .random = seed };
	if (event->type == PMC_EVENT_HARDWARE)
		pace->gap_ns = gap_ns;
	else if (gap_ns)
		pace->base = gap_ns;
	restart(pace, 0);
}

/* Both are bounded so that no product of them overflows. */
static u64 events_since_fit(const struct pmc_pace *pace)
{
	return clamp_t(s64, pace->fitted_left - pace->left, 0, PMC_MAX_PERIOD);
}

static u64 time_since_fit(const struct pmc_pace *pace, u64 now)
{
	return clamp_t(s64, now - pace->fitted_at, 0, 2 * NS_PER_SECOND);
}

/* To a mean of the rates, by time, in which all before the last fit has half a gap. */
static void fit(struct pmc_pace *pace, u64 now)
{
	u64 events = events_since_fit(pace), ns = time_since_fit(pace, now), gap = gap_of(pace);

	pace->rising = events * gap > ALIKE * ns * pace->base;
	set_base(pace, DIV64_U64_ROUND_CLOSEST((pace->base + 2 * events) * gap, gap + 2 * ns));
}

/**
 * pmc_pace_next() - account for an overflow
 * @pace: receives what to load next, in @pace->left
 * @left: of the sampler: zero, less the events since it overflowed
 * @now: the time
 *
 * Events since the overflow count towards the next sample, unless they have
 * passed it.
 *
 * Return: the events that this sample stands for.
 */
u64 pmc_pace_next(struct pmc_pace *pace, s64 left, u64 now)
{
	u64 weight = pace->weight;
	u32 to_sample;

	pace->skid = pace->gap_ns > HARMLESS_GAP_NS ? 0 : -left;
	if (pace->gap_ns) {
		pace->left = left;
		fit(pace, now);
		left += pace->rest;
	}
	to_sample = begin_period(pace);
	if (left + to_sample <= 0) {
		weight -= left;
		left = 0;
	}
	pace->left = left + to_sample;
	pace->fitted_left = pace->left;
	pace->fitted_at = now;
	return weight;
}

static bool is_overdue(const struct pmc_pace *pace, u64 now)
{
	return pace->gap_ns && pace->weight > 1 &&
	       (s64)(now - pace->fitted_at) > (s64)(OVERDUE_GAPS * gap_of(pace));
}

/* A burst that follows a pause then needs only a few samples to get its period back. */
static void hurry(struct pmc_pace *pace, u64 now)
{
	u64 fitting;

	if (!is_overdue(pace, now))
		return;
	fitting = div64_u64(events_since_fit(pace) * gap_of(pace), time_since_fit(pace, now));
	set_base(pace, max_t(u64, fitting, pace->base / LARGEST_CUT));
	restart(pace, now);
}

/**
 * pmc_pace_run() - account for a run that could not be interrupted
 * @pace: as of the last run
 * @events: in the run
 * @ns: its length
 * @now: the time at its end
 *
 * A run of a period or more is a sample by itself. Shorter ones take turns.
 *
 * Return: the events that its sample stands for, or 0 if it has none.
 */
u64 pmc_pace_run(struct pmc_pace *pace, u32 events, u64 ns, u64 now)
{
	if (!pace->gap_ns && events >= pace->weight)
		return events;
	pace->left -= events;
	if (pace->gap_ns && (events >= pace->weight || ns >= gap_of(pace))) {
		fit(pace, now);
		restart(pace, now);
		return events;
	}
	if (pace->left <= 0)
		return pmc_pace_next(pace, pace->left, now);
	hurry(pace, now);
	return 0;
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

	if ((length < least || period < least_period) && period < PMC_MAX_PERIOD &&
	    gap_of(pace) < NS_PER_SECOND)
		pace->factor *= 2;
	else if (length > CALM * least && period > CALM * least_period && factor > 1)
		pace->factor /= 2;
	return pace->factor != factor;
}

void pmc_paces_init(struct pmc_paces *paces, const struct pmc_plan *plan,
		    const struct pmc_event *events, u32 seed)
{
	unsigned int i;

	for (i = 0; i < pmc_nr_all_samplers(plan); i++) {
		pmc_pace_init(&paces->of[i], &events[plan->samplers[i].event], seed + (i << 29));
		if (paces->of[i].gap_ns)
			paces->n = i + 1;
	}
}

/* Has an event grown so rare that its period might never end? */
bool pmc_paces_overdue(const struct pmc_paces *paces, u64 now)
{
	unsigned int i;

	for (i = 0; i < paces->n; i++)
		if (is_overdue(&paces->of[i], now))
			return true;
	return false;
}

void pmc_paces_hurry(struct pmc_paces *paces, u64 now)
{
	unsigned int i;

	for (i = 0; i < paces->n; i++)
		hurry(&paces->of[i], now);
}

static struct pmc_task_periods *place_of(struct pmc_paces *paces, u32 tid)
{
	return &paces->tasks[tid % PMC_KNOWN_TASKS];
}

static void change_task(struct pmc_paces *paces, u32 tid)
{
	struct pmc_task_periods *last = place_of(paces, paces->tid);
	unsigned int i;

	last->tid = paces->tid;
	for (i = 0; i < paces->n; i++)
		last->bases[i] = paces->of[i].base;
	paces->tid = tid;
}

/* A storm of new tasks must not become one of samples. */
static bool may_search(struct pmc_paces *paces, u64 wall_ns)
{
	u64 pause = GAPS_PER_SEARCH * gap_of(&paces->of[paces->n - 1]);

	if (paces->next_search >= wall_ns + SEARCHES_AT_ONCE * pause)
		return false;
	paces->next_search = max_t(u64, paces->next_search, wall_ns) + pause;
	return true;
}

/**
 * pmc_paces_suit() - go on with the present periods for another task, if they are like its own
 * @paces: of which at least one has a frequency
 * @tid: that task
 * @wall_ns: a clock that may be coarse, but does not stand still
 *
 * A quiet task would otherwise have a busy one's period: mostly no sample, and by chance
 * one that outweighs all that it does. A task that is not known starts from the
 * shortest period. Where too many come for that, it is likely to be like the last ones.
 *
 * Return: false if the samplers must be turned off for pmc_paces_hand_over().
 */
bool pmc_paces_suit(struct pmc_paces *paces, u32 tid, u64 wall_ns)
{
	struct pmc_task_periods *task = place_of(paces, tid);
	unsigned int i;

	if (task->tid != tid) {
		bool searches = may_search(paces, wall_ns);

		task->tid = tid;
		for (i = 0; i < paces->n; i++)
			task->bases[i] = searches ? 1 : max_t(u32, task->bases[i], paces->of[i].base);
	}
	for (i = 0; i < paces->n; i++) {
		u64 own = task->bases[i], present = paces->of[i].base;

		if (paces->of[i].gap_ns && (own > ALIKE * present || present > ALIKE * own))
			return false;
	}
	change_task(paces, tid);
	return true;
}

void pmc_paces_hand_over(struct pmc_paces *paces, u32 tid, u64 now)
{
	const struct pmc_task_periods task = *place_of(paces, tid);
	unsigned int i;

	for (i = 0; i < paces->n; i++)
		if (paces->of[i].gap_ns)
			fit(&paces->of[i], now);
	change_task(paces, tid);
	for (i = 0; i < paces->n; i++) {
		if (!paces->of[i].gap_ns)
			continue;
		paces->of[i].base = task.bases[i];
		restart(&paces->of[i], now);
	}
}
