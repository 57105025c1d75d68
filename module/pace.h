/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMC_PACE_H
#define PMC_PACE_H

#include "pmu.h"

/* Of a CPU's time, sampling may take one part in this many. */
#define PMC_CPU_SHARE		8
#define PMC_LEAST_GAP_NS	(1000000000U / PMC_MAX_SAMPLE_RATE)
#define PMC_WINDOW_SAMPLES	16

/* When one event samples next, on one CPU. Times are that CPU's time armed. */
struct pmc_pace {
	u32 base;	/* the period asked for, or the one that gives the frequency */
	u32 factor;	/* by which it is throttled */
	u32 gap_ns;	/* between samples, if a frequency was asked for; else 0 */
	u64 last;	/* sample */
	u64 skid;	/* events between the last overflow and its interrupt */
	u64 weight;	/* of the next */
	s64 left;	/* until then, while the sampler is off */
};

/* One CPU's latest samples, of all events. */
struct pmc_window {
	u64 start;
	u64 cost_ns;
	unsigned int samples;
};

u32 pmc_first_period(const struct pmc_event *event);
void pmc_pace_init(struct pmc_pace *pace, const struct pmc_event *event);
u64 pmc_pace_next(struct pmc_pace *pace, s64 left, u64 now);
void pmc_pace_hurry(struct pmc_pace *pace, u64 now);
bool pmc_pace_end_window(struct pmc_pace *pace, struct pmc_window *window, u64 now);

/* If a window's first sample is so cheap that the limit on the rate is enough, no. */
static inline bool pmc_window_needs_cost(const struct pmc_window *window)
{
	return !window->samples || window->cost_ns > PMC_LEAST_GAP_NS / PMC_CPU_SHARE;
}

/* After some @samples, which took @cost_ns. Returns true if the factor has changed. */
static inline bool pmc_pace_limit(struct pmc_pace *pace, struct pmc_window *window,
				  unsigned int samples, u64 now, u64 cost_ns)
{
	window->cost_ns += cost_ns;
	window->samples += samples;
	return window->samples >= PMC_WINDOW_SAMPLES && pmc_pace_end_window(pace, window, now);
}

#endif /* PMC_PACE_H */
