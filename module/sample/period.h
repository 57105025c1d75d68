/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMC_SAMPLE_PERIOD_H
#define PMC_SAMPLE_PERIOD_H

#include "module/core/pmu.h"

/* Of a CPU's time, sampling may take one part in this many. */
#define PMC_CPU_SHARE		8
#define PMC_MIN_INTERVAL_NS	(1000000000U / PMC_MAX_SAMPLE_RATE)
#define PMC_WINDOW_SAMPLES	16
#define PMC_KNOWN_TASKS		64

/* When one event samples next, on one CPU. Times are that CPU's time armed. */
struct pmc_period {
	u32 base;	/* the period asked for, or the one that gives the frequency */
	u32 factor;	/* by which it is throttled */
	u32 interval_ns;	/* between samples, if a frequency was asked for; else 0 */
	u32 weight;	/* of the next sample: its period */
	s64 left;	/* events until that sample, while the sampler is off */
	u64 skid;	/* events between the last overflow and its interrupt */

	/* For a frequency. */
	u32 rest;	/* of the period, after its sample */
	u32 random;
	u64 adjusted_at;	/* when @base was last brought up to date */
	s64 adjusted_left;	/* and @left then */
	bool rising;	/* the last sample came far too soon for @base */
};

/* What gave a task its frequencies when it last ran here. */
struct pmc_task_periods {
	u32 tid;
	u32 bases[PMC_MAX_SAMPLERS];
};

/* A session's samplers on one CPU, in their plan's order. */
struct pmc_periods {
	struct pmc_period of[PMC_MAX_SAMPLERS];
	u64 off_ns;		/* in all; their clock stands still for it */
	unsigned int n;		/* up to the last that has a frequency */
	u32 tid;		/* whose periods they have */
	u64 next_search;	/* see pmc_periods_keep_for() */
	struct pmc_task_periods tasks[PMC_KNOWN_TASKS];
};

/* One CPU's latest samples, of all events. */
struct pmc_throttle_window {
	u64 start;
	u64 cost_ns;
	unsigned int samples;
	unsigned int others;	/* sessions that sample too, and have equal shares */
};

void pmc_period_init(struct pmc_period *p, const struct pmc_event *event, u32 seed);
u64 pmc_period_next(struct pmc_period *p, s64 left, u64 now);
u64 pmc_period_guest_run(struct pmc_period *p, u32 events, u64 ns, u64 now);
bool pmc_period_end_window(struct pmc_period *p, struct pmc_throttle_window *window, u64 now);

void pmc_periods_init(struct pmc_periods *periods, unsigned int i, const struct pmc_event *event,
		      u32 seed);
bool pmc_periods_overdue(const struct pmc_periods *periods, u64 now);
bool pmc_periods_keep_for(struct pmc_periods *periods, u32 tid, u64 wall_ns);
/* These two are for samplers that are off. */
void pmc_periods_shorten(struct pmc_periods *periods, u64 now);
void pmc_periods_switch_to(struct pmc_periods *periods, u32 tid, u64 now);

/* Its sampler is stopped for up to @ns, which must not pass for time without events. */
static inline void pmc_period_pause(struct pmc_period *p, u64 ns)
{
	p->adjusted_at += ns;
}

/* If a window's first sample is so cheap that the limit on the rate is enough, no. */
static inline bool pmc_throttle_needs_cost(const struct pmc_throttle_window *window)
{
	return !window->samples || window->cost_ns > PMC_MIN_INTERVAL_NS / PMC_CPU_SHARE;
}

/*
 * After some @samples, which took @cost_ns. Returns true if the factor has changed. A
 * rising period needs no throttle: it about trebles with each sample.
 */
static inline bool pmc_period_throttle(struct pmc_period *p, struct pmc_throttle_window *window,
				       unsigned int samples, u64 now, u64 cost_ns)
{
	if (p->rising)
		return false;
	window->cost_ns += cost_ns;
	window->samples += samples;
	return window->samples >= PMC_WINDOW_SAMPLES && pmc_period_end_window(p, window, now);
}

#endif /* PMC_SAMPLE_PERIOD_H */
