// SPDX-License-Identifier: GPL-2.0-only
/* Getting counters for a session's events: from the hardware itself, or from perf. */
#include <linux/math64.h>

#include "claim.h"
#include "engine.h"
#include "selftest.h"
#include "session.h"
#include "shared.h"

/* perf's counts have 64 bits, so the timer that guards against a wrap is all but off. */
#define SHARED_WRAP_GUARD_NS (3600 * NSEC_PER_SEC)

static void withhold_hardware(struct pmc_config *config, enum pmc_reason reason)
{
	struct pmc_event *event;

	for (event = config->events; event < config->events + config->nr_events; event++) {
		if (event->type == PMC_EVENT_HARDWARE) {
			memset(event->turns, 0, sizeof(event->turns));
			event->reason = reason;
		}
	}
}

static int make_schedule(enum pmc_split split, struct pmc_config *config,
			 struct pmc_error *err)
{
	return pmc_schedule(&pmc_engine.schedule, pmc_engine.pmu->ops, split, config->events,
			    config->nr_events, err);
}

static int verify_schedule(const struct pmc_pmu_ops *ops, struct pmc_error *err)
{
	const struct pmc_schedule *schedule = &pmc_engine.schedule;
	unsigned int turn;
	int ret = 0;

	for (turn = 0; ops->verify && !ret && turn < schedule->nr_turns; turn++)
		ret = ops->verify(&schedule->plans[turn], &pmc_engine.cpus, err);
	return ret;
}

/* In this order, a request that can never work does not disturb the watchdog. */
static int take(struct pmc_config *config, struct pmc_error *err)
{
	const struct pmc_pmu *pmu = pmc_engine.pmu;
	u32 flags = 0;
	int ret;

	ret = make_schedule(pmu->split, config, err) ?:
	      pmu->ops->claim(&config->cpus, &flags, err);
	if (ret)
		return ret;
	pmc_engine.ops = pmu->ops;
	config->flags = flags | PMC_START_PMU_CLAIMED;
	return 0;
}

static bool wants_precision(const struct pmc_config *config)
{
	unsigned int i;

	for (i = 0; i < config->nr_events; i++)
		if (config->events[i].flags & PMC_EVENT_F_PRECISE)
			return true;
	return false;
}

/* An event that needs one of the counters that are left to others still gets it. */
static int share(struct pmc_session *session, struct pmc_error *err)
{
	const struct pmc_pmu *pmu = pmc_engine.pmu;
	struct pmc_config *config = &session->config;
	u64 left = pmu->counters & ~pmu->shared_counters;
	unsigned int i;
	int ret;

	if (wants_precision(config))
		return pmc_fail(err, -EOPNOTSUPP,
				"pmcmod takes no precise samples while it shares the PMU; use the direct mode, or drop the precision");
	for (i = 0; i < config->nr_events; i++)
		if (config->events[i].counters & pmu->shared_counters)
			config->events[i].counters &= ~left;
	ret = make_schedule(pmu->split, config, err) ?: pmc_shared_claim(session, err);
	if (ret)
		return ret;
	pmc_engine.ops = &pmc_shared_ops;
	pmc_engine.shared = true;
	config->flags = PMC_START_PMU_SHARED;
	return 0;
}

static int take_or_share(struct pmc_session *session, struct pmc_error *err)
{
	struct pmc_config *config = &session->config;
	int ret;

	if (config->pmu_mode == PMC_PMU_SHARED)
		return share(session, err);
	ret = take(config, err);
	if (!ret || config->pmu_mode != PMC_PMU_AUTO || !err->perf_has_pmu ||
	    wants_precision(config))
		return ret;
	config->why_shared = *err;
	return share(session, err);
}

static void set_width(const struct pmc_pmu *pmu)
{
	u32 lost = pmc_engine.schedule.plans[0].nr_samplers ? pmu->bits_for_sampling : 0;

	if (pmc_engine.shared) {
		pmc_engine.counter_mask = U64_MAX;
		pmc_engine.wrap_guard_ns = SHARED_WRAP_GUARD_NS;
		return;
	}
	pmc_engine.counter_mask = GENMASK_ULL(pmu->width - lost - 1, 0);
	pmc_engine.wrap_guard_ns = div_u64(pmc_engine.counter_mask / 2, pmu->max_events_per_ns);
}

int pmc_claim_pmu(struct pmc_session *session, struct pmc_error *err)
{
	const struct pmc_pmu *pmu = pmc_engine.pmu;
	struct pmc_config *config = &session->config;
	enum pmc_split split = pmu->split;
	int ret;

	if (!pmu->ops) {
		withhold_hardware(config, PMC_REASON_NO_PMU);
		return 0;
	}
	ret = take_or_share(session, err);
	if (ret)
		return ret;

	if (split == PMC_SPLIT_FILTERED && !pmc_selftest(split)) {
		split = PMC_SPLIT_BRACKETED;
		ret = make_schedule(split, config, err);
		if (ret)
			goto release;
	}
	if (split != PMC_SPLIT_FILTERED && !pmc_selftest(split)) {
		withhold_hardware(config, PMC_REASON_BROKEN_PMU);
		goto release;
	}
	ret = verify_schedule(pmc_engine.ops, err);
	if (ret)
		goto release;

	set_width(pmu);
	if (split == PMC_SPLIT_BRACKETED)
		config->flags |= PMC_START_GUEST_BRACKETED;
	return 0;

release:
	config->flags = 0;
	pmc_release_pmu();
	return ret;
}

void pmc_release_pmu(void)
{
	if (pmc_engine.ops)
		pmc_engine.ops->release();
	pmc_engine.ops = NULL;
	pmc_engine.shared = false;
}
