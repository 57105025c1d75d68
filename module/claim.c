// SPDX-License-Identifier: GPL-2.0-only
/*
 * Getting counters for the sessions' events: from the hardware itself, or from perf.
 * The first session with a hardware event decides which, and the last gives them back.
 */
#include "claim.h"
#include "engine.h"
#include "mediation.h"
#include "roster.h"
#include "selftest.h"
#include "session.h"
#include "shared.h"

#define HAS_COUNTERS (PMC_START_PMU_CLAIMED | PMC_START_PMU_SHARED)

static struct {
	const struct pmc_pmu_ops *ops;	/* NULL while there is none */
	u32 flags;			/* PMC_START_* */
} claim;

static bool is_shared(void)
{
	return claim.flags & PMC_START_PMU_SHARED;
}

static unsigned int count_hardware(const struct pmc_config *config, u32 with_flags)
{
	unsigned int i, n = 0;

	for (i = 0; i < config->nr_events; i++)
		n += config->events[i].type == PMC_EVENT_HARDWARE &&
		     (config->events[i].flags & with_flags) == with_flags;
	return n;
}

static bool is_host_event(enum pmc_sw_event event)
{
	return event == PMC_SW_SWITCHES || event == PMC_SW_MIGRATIONS ||
	       event == PMC_SW_FAULTS || event == PMC_SW_MINOR_FAULTS ||
	       event == PMC_SW_MAJOR_FAULTS;
}

static void grant_software(struct pmc_config *config)
{
	u32 always = GENMASK(max(config->nr_turns, 1U) - 1, 0);
	struct pmc_event *event;

	for (event = config->events; event < config->events + config->nr_events; event++) {
		if (event->type != PMC_EVENT_SOFTWARE)
			continue;
		if (event->domains & BIT(PMC_HOST))
			event->turns[PMC_HOST] = always;
		if (!is_host_event(event->config) && event->domains & BIT(PMC_GUEST))
			event->turns[PMC_GUEST] = always;
		event->reason = PMC_REASON_HOST_EVENT;
	}
}

static int withhold_hardware(struct pmc_config *config, enum pmc_reason reason,
			     struct pmc_roster *roster, struct pmc_error *err)
{
	struct pmc_event *event;

	for (event = config->events; event < config->events + config->nr_events; event++) {
		memset(event->turns, 0, sizeof(event->turns));
		event->reason = reason;
	}
	config->flags = 0;
	config->nr_turns = 0;
	config->nr_waits = 0;
	return pmc_roster_plan(roster, claim.ops, err);
}

/* As if the session were alone. The roster lends the room for that. */
static int grant_hardware(struct pmc_config *config, const struct pmc_pmu_ops *ops,
			  struct pmc_roster *roster, struct pmc_error *err)
{
	struct pmc_schedule *schedule = &roster->schedule;
	int ret;

	ret = pmc_schedule(schedule, pmc_engine.pmu->ops, pmc_engine.split, config->events,
			   config->nr_events, err);
	if (ret)
		return ret;
	config->nr_turns = schedule->nr_turns > 1 ? schedule->nr_turns : 0;
	config->nr_waits = config->may_wait || config->nr_turns ? count_hardware(config, 0) : 0;
	return pmc_roster_plan(roster, ops, err);
}

/* An event that needs one of the counters that are left to others still gets it. */
static int fit_for_sharing(struct pmc_config *config, struct pmc_error *err)
{
	const struct pmc_pmu *pmu = pmc_engine.pmu;
	unsigned int i;

	if (pmu->flags & PMC_PMU_F_HYBRID)
		return pmc_fail(err, -EOPNOTSUPP,
				"pmcmod does not share the PMU of a CPU with cores of several types; use the direct mode");
	if (count_hardware(config, PMC_EVENT_F_RAW))
		return pmc_fail(err, -EOPNOTSUPP,
				"perf keeps PEBS records to itself, so there are no raw ones while the PMU is shared; drop that, or use the direct mode");
	for (i = 0; i < config->nr_events; i++)
		if (config->events[i].counters & pmu->shared_counters)
			config->events[i].counters &= pmu->shared_counters | ~pmu->counters;
	config->may_wait = true;
	return 0;
}

static int fit_for_direct(const struct pmc_config *config, struct pmc_error *err)
{
	const char *why = pmc_engine.pmu->why_precise_by_perf;

	if (!why || !count_hardware(config, PMC_EVENT_F_PRECISE))
		return 0;
	err->perf_has_pmu = true;
	return pmc_fail(err, -EOPNOTSUPP, "%s; use the shared mode", why);
}

/* In this order, a request that can never work does not disturb the watchdog. */
static int take(struct pmc_config *config, struct pmc_roster *roster, struct pmc_error *err)
{
	const struct pmc_pmu_ops *ops = pmc_engine.pmu->ops;
	u32 flags = PMC_START_PMU_CLAIMED;
	int ret;

	ret = fit_for_direct(config, err) ?: grant_hardware(config, ops, roster, err) ?:
	      ops->claim(&config->cpus, &flags, err);
	if (ret)
		return ret;
	claim.ops = ops;
	claim.flags = flags;
	return 0;
}

static int share(struct pmc_roster *roster, struct pmc_error *err)
{
	int ret = pmc_shared_claim(roster, err);

	if (ret)
		return ret;
	claim.ops = &pmc_shared_ops;
	claim.flags = PMC_START_PMU_SHARED;
	return 0;
}

static int take_or_share(struct pmc_config *config, struct pmc_roster *roster,
			 struct pmc_error *err)
{
	int ret;

	if (config->pmu_mode != PMC_PMU_SHARED) {
		ret = take(config, roster, err);
		if (!ret || config->pmu_mode != PMC_PMU_AUTO || !err->perf_has_pmu)
			return ret;
		config->why_shared = *err;
	}
	return fit_for_sharing(config, err) ?:
	       grant_hardware(config, &pmc_shared_ops, roster, err) ?: share(roster, err);
}

static int claim_first(struct pmc_config *config, struct pmc_roster *roster,
		       struct pmc_error *err)
{
	int ret;

	pmc_engine.split = pmc_engine.pmu->split;
	ret = take_or_share(config, roster, err);
	if (ret || pmc_selftest(roster, &config->cpus))
		return ret;

	if (pmc_engine.split == PMC_SPLIT_FILTERED) {
		pmc_engine.split = PMC_SPLIT_BRACKETED;
		if (pmc_selftest(roster, &config->cpus))
			return grant_hardware(config, claim.ops, roster, err);
	}
	pmc_claim_release();
	return withhold_hardware(config, PMC_REASON_BROKEN_PMU, roster, err);
}

static bool has_counters(const struct pmc_session *session)
{
	return session->config.flags & HAS_COUNTERS;
}

static const struct pmc_session *first_with_counters(const struct pmc_roster *roster)
{
	unsigned int i;

	for (i = 0; i < roster->nr_sessions; i++)
		if (has_counters(roster->sessions[i]))
			return roster->sessions[i];
	return NULL;
}

static int join_shared(struct pmc_config *config, struct pmc_roster *roster,
		       struct pmc_error *err)
{
	const struct pmc_session *first = first_with_counters(roster);

	if (config->pmu_mode == PMC_PMU_DIRECT)
		return pmc_fail(err, -EBUSY,
				"%s (pid %d) shares the PMU with perf, and the first session fixes the mode; use the shared mode too, or stop that first",
				first->comm, first->pid);
	if (config->pmu_mode == PMC_PMU_AUTO)
		pmc_fail(&config->why_shared, 0, "%s (pid %d) shares it already",
			 first->comm, first->pid);
	return fit_for_sharing(config, err) ?: grant_hardware(config, claim.ops, roster, err) ?:
	       pmc_shared_check(roster, err);
}

/* One that wants to share goes along with the others, if it can change over after them. */
static int join_direct(struct pmc_config *config, struct pmc_roster *roster,
		       struct pmc_error *err)
{
	const struct pmc_session *first = first_with_counters(roster);
	bool shares = config->pmu_mode == PMC_PMU_SHARED;

	if (shares ? config->samples : fit_for_direct(config, err))
		return pmc_fail(err, -EBUSY,
				"this needs the shared mode, but %s (pid %d) has the PMU in direct mode; stop that first",
				first->comm, first->pid);
	return (shares ? fit_for_sharing(config, err) : 0) ?:
	       grant_hardware(config, claim.ops, roster, err);
}

static int verify(const struct pmc_roster *roster, const struct cpumask *cpus,
		  struct pmc_error *err)
{
	unsigned int turn;
	int ret = 0;

	for (turn = 0; claim.ops->verify && !ret && turn < roster->schedule.nr_turns; turn++)
		ret = claim.ops->verify(&roster->schedule.plans[turn], cpus, err);
	return ret;
}

static int get_counters(struct pmc_config *config, struct pmc_roster *roster,
			struct pmc_error *err)
{
	int ret;

	if (!claim.ops)
		ret = claim_first(config, roster, err);
	else if (is_shared())
		ret = join_shared(config, roster, err);
	else
		ret = join_direct(config, roster, err);
	if (ret || !claim.ops)
		return ret;

	config->flags = claim.flags | (config->nr_waits ? PMC_START_WAITS : 0) |
			(pmc_engine.split == PMC_SPLIT_BRACKETED ? PMC_START_GUEST_BRACKETED : 0);
	return verify(roster, &config->cpus, err);
}

/* Settles what @session, the newest of @roster, is granted. A failure may leave a claim. */
int pmc_claim_for(struct pmc_session *session, struct pmc_roster *roster, struct pmc_error *err)
{
	struct pmc_config *config = &session->config;
	int ret;

	if (!pmc_engine.pmu->ops || !count_hardware(config, 0))
		ret = withhold_hardware(config, PMC_REASON_NO_PMU, roster, err);
	else if (pmc_kvm_mediates())
		ret = withhold_hardware(config, PMC_REASON_MEDIATED, roster, err);
	else
		ret = get_counters(config, roster, err);
	grant_software(config);
	return ret;
}

/* Those that cannot be told that their events wait are told that the PMU is gone. */
static void go_without(struct pmc_roster *roster, const struct pmc_error *err)
{
	struct pmc_session *session;

	pr_warn("no counters for the sessions that are left: %s\n", err->text);
	pmc_roster_plan(roster, NULL, NULL);
	pmc_for_each_session(session, roster)
		if (has_counters(session) && !session->config.nr_waits)
			WRITE_ONCE(session->flags, PMC_MARKER_PMU_TAKEN);
}

/* For the sessions that are left when one has gone. */
void pmc_claim_keep(struct pmc_roster *roster)
{
	struct pmc_error err;

	if (pmc_roster_plan(roster, first_with_counters(roster) ? claim.ops : NULL, &err))
		go_without(roster, &err);
}

/* In place of a direct claim, which no CPU uses any more. */
void pmc_claim_share(struct pmc_roster *roster)
{
	struct pmc_error err;

	pmc_claim_release();
	if (pmc_roster_plan(roster, &pmc_shared_ops, &err) || share(roster, &err))
		go_without(roster, &err);
}

bool pmc_claim_should_share(const struct pmc_roster *roster)
{
	const struct pmc_session *session;

	pmc_for_each_session(session, roster)
		if (has_counters(session) && session->config.pmu_mode != PMC_PMU_SHARED)
			return false;
	return claim.flags & PMC_START_PMU_CLAIMED;
}

void pmc_claim_release(void)
{
	if (claim.ops)
		claim.ops->release();
	claim.ops = NULL;
	claim.flags = 0;
}
