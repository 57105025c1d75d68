/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The samplers' state, for this folder alone.
 *
 * An NMI can come at any point, so one flag decides who owns the counters' state: the NMI
 * while they are armed, and the code with interrupts off while they are not.
 */
#ifndef PMC_SAMPLE_STATE_H
#define PMC_SAMPLE_STATE_H

#include <linux/hrtimer.h>
#include <linux/jiffies.h>
#include <linux/timekeeping.h>
#include <linux/timer.h>

#include "module/core/percpu.h"
#include "module/perf/read.h"
#include "output.h"
#include "period.h"
#include "sampling.h"

/* AMD's NMIs can come this long after their overflow has been served. */
#define PMC_LATEST_NMI_MS	100

/* One session's samplers on one CPU. */
struct pmc_sampling_cpu {
	struct pmc_ksession *session;
	struct pmc_sampling_cpu *next;	/* another session's, while it is @on */
	bool on;			/* the CPU's configuration has the session */
	u8 places[PMC_MAX_SAMPLERS];	/* among the plan's samplers; a direct one has no others */
	const struct pmc_plan *plan;	/* while its samplers are attached */
	const struct pmc_plan *shared;	/* in its place, while perf drives them */
	bool armed;
	u64 disarmed_at;
	u32 padding[PMC_MAX_SAMPLERS];	/* loaded beyond what its period has left */
	u64 due[PMC_MAX_SAMPLERS];	/* perf's count at which that is used up, or 0 */
	struct pmc_throttle_window window;
	struct pmc_overflow ovf;	/* on the stack, most kernels would clear it first */

	atomic_t late_nmis;
	unsigned long late_until;	/* in jiffies */

	struct timer_list review;	/* of the periods */
	bool reviews;
	struct pmc_periods periods;
	struct pmc_periods guest_periods;	/* for guests that are counted apart */
	u64 guest_ns;			/* their clock */
};

/* Of the one session whose samplers we drive ourselves. Constant while any CPU does. */
struct pmc_sampling {
	struct pmc_sampling_cpu __percpu *cpus;	/* NULL without one */
	const struct pmc_sampler_ops *ops;	/* likewise */
};

extern struct pmc_sampling pmc_sampling;

static inline void pmc_sample_scrub(void)
{
	if (pmc_engine.pmu->sampler_ops->scrub)
		pmc_engine.pmu->sampler_ops->scrub();
}

/* state.c */
void pmc_sample_without_address(struct pmc_sampling_cpu *c, const struct pmc_plan *plan,
				unsigned int i);

/* overflow.c */
int pmc_sampling_request_pmi(struct pmc_ksession *session, const struct pmc_plan *plan,
			     struct pmc_error *err);
void pmc_disarm_direct(struct pmc_sampling_cpu *c);

/* perf-overflow.c */
void pmc_load_shared(struct pmc_sampling_cpu *c, unsigned int i, u32 left);
bool pmc_shared_is_stuck(const struct pmc_sampling_cpu *c);
void pmc_disarm_shared(struct pmc_sampling_cpu *c);

static inline struct perf_event *pmc_shared_event(const struct pmc_sampling_cpu *c, unsigned int i)
{
	return pmc_perf_sampler(c->shared, c->places[i]);
}

/* They do not add up: each could hide an unknown NMI that reports a hardware error. */
static inline void pmc_expect_late_nmis(struct pmc_sampling_cpu *c, unsigned int nmis)
{
	if (!nmis)
		return;
	WRITE_ONCE(c->late_until, jiffies + msecs_to_jiffies(PMC_LATEST_NMI_MS));
	atomic_set(&c->late_nmis, nmis);
}

/* In an NMI, this clock can go back a little as the kernel adjusts it. */
static inline u64 pmc_time_since(u64 then)
{
	return max_t(s64, ktime_get_mono_fast_ns() - then, 0);
}

/* What is padded on comes back as if the interrupt had been late. */
static inline void pmc_sampler_load(struct pmc_sampling_cpu *c, const struct pmc_plan *plan,
				    unsigned int i)
{
	const struct pmc_period *p = &c->periods.of[i];
	u32 left = clamp_t(s64, p->left, p->interval_ns ? 1 : PMC_MIN_PERIOD, PMC_MAX_PERIOD);

	c->padding[i] = pmc_sampling.ops->load(&plan->samplers[i], left) - p->left;
}

#endif /* PMC_SAMPLE_STATE_H */
