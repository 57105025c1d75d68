// SPDX-License-Identifier: GPL-2.0-only
/*
 * Getting counters for the sessions' events. All sessions have them in one way:
 *
 *   reserved   programmed by us, with perf kept out; while a session asks for that
 *   yielding   programmed by us, for as long as they are idle otherwise (perf/yield.c)
 *   shared     programmed by perf (perf/events.c)
 *
 * The first session with a hardware event chooses, and the last gives them back. In
 * between, a yielding claim may become reserved, and either may become shared.
 */
#include <linux/cpu.h>
#include <linux/pm_qos.h>

#include "module/core/kvm.h"
#include "module/count/rotate.h"
#include "module/perf/events.h"
#include "module/perf/read.h"
#include "module/perf/yield.h"
#include "module/sample/sampling.h"
#include "claim.h"
#include "configure.h"
#include "grant.h"
#include "selftest.h"

static struct pmc_claim claim;
static bool reserved;
static u32 reservation_flags;	/* PMC_START_* */
/* As the claim began: the counters that firmware had, and those that perf had for us. */
static u64 firmware, left_by_perf;
static bool filter_fails;	/* in the self-test */
static struct pm_qos_request shallow_idle;

/* Until pmc_claim_release(). */
static void forbid_lossy_idle(void)
{
	u32 us = pmc_engine.pmu->lossy_idle_us;

	if (us && !cpu_latency_qos_request_active(&shallow_idle))
		cpu_latency_qos_add_request(&shallow_idle, us - 1);
}

static bool is_shared(void)
{
	return claim.ops == &pmc_perf_ops;
}

bool pmc_claim_is_reserved(void)
{
	return reserved;
}

static void find_users_here(void *users)
{
	pmc_engine.pmu->ops->find_users(users);
}

/* None of our own counters runs. An offline CPU is looked at when it starts. */
static struct pmc_pmu_users find_users(const struct cpumask *cpus)
{
	struct pmc_pmu_users users = { };
	unsigned int cpu;

	for_each_cpu(cpu, cpus)
		smp_call_function_single(cpu, find_users_here, &users, true);
	return users;
}

static enum pmc_split unless_it_fails(enum pmc_split split)
{
	return split == PMC_SPLIT_FILTERED && filter_fails ? PMC_SPLIT_BRACKETED : split;
}

static struct pmc_claim direct_claim(u64 but, bool yields)
{
	const struct pmc_pmu *pmu = pmc_engine.pmu;

	return (struct pmc_claim) {
		pmu->ops, pmu->counters & ~but, unless_it_fails(pmu->split), yields
	};
}

static struct pmc_claim shared_claim(void)
{
	const struct pmc_pmu *pmu = pmc_engine.pmu;

	return (struct pmc_claim) {
		&pmc_perf_ops, left_by_perf, unless_it_fails(pmu->shared_split)
	};
}

/* Describes a failure that sharing may get around. */
#define leave_to_perf(err, code, ...) ({					\
	(err)->perf_has_pmu = true;					\
	pmc_fail(err, code, __VA_ARGS__);				\
})

static int refuse_firmware(u64 counters, struct pmc_error *err)
{
	return pmc_fail(err, -EBUSY,
			"the PMU is held by firmware or another driver, whose counters (mask %#llx) leave none that are safe to use in this mode; turn off the firmware's processor monitoring, or stop that tool",
			counters);
}

/* perf takes no notice of firmware's counters, and cannot be told which to use. */
static int can_share(struct pmc_error *err)
{
	return firmware & pmc_engine.pmu->general ? refuse_firmware(firmware, err) : 0;
}

static int fit_for_sharing(const struct pmc_config *config, struct pmc_error *err)
{
	if (pmc_count_hardware(config, PMC_EVENT_F_RAW))
		return pmc_fail(err, -EOPNOTSUPP,
				"perf keeps PEBS records to itself, so there are no raw ones while the PMU is shared; drop that, or use the direct mode");
	return can_share(err);
}

static bool has_event(const struct pmc_config *config, bool (*test)(const struct pmc_event *event))
{
	unsigned int i;

	for (i = 0; i < config->nr_events; i++)
		if (config->events[i].type == PMC_EVENT_HARDWARE && test(&config->events[i]))
			return true;
	return false;
}

static bool samples_on_fixed_counter(const struct pmc_event *event)
{
	return event->flags & PMC_EVENT_F_DISTRIBUTED &&
	       !(event->counters & pmc_engine.pmu->general);
}

static int fit_for_direct(const struct pmc_config *config, struct pmc_error *err)
{
	const char *why = pmc_engine.pmu->why_precise_by_perf;

	if (!why && has_event(config, samples_on_fixed_counter))
		why = "only perf samples on the fixed counter that has the precise distribution";
	if (!why || !pmc_count_hardware(config, PMC_EVENT_F_PRECISE))
		return 0;
	return leave_to_perf(err, -EOPNOTSUPP, "%s; use the shared mode", why);
}

static int fit_for_yielding(const struct pmc_config *config, struct pmc_error *err)
{
	if (!pmc_engine.pmu->samples_unreserved && has_event(config, pmc_event_samples))
		return leave_to_perf(err, -EBUSY,
				     "taking this PMU's interrupt would shut perf out; use the shared mode");
	return fit_for_direct(config, err);
}

static bool is_exact_only_by_perf(const struct pmc_config *config)
{
	const struct pmc_pmu *pmu = pmc_engine.pmu;

	return pmu->shared_split != pmu->split && has_event(config, pmc_event_needs_filter);
}

static int reserve(struct pmc_error *err)
{
	int ret = pmc_engine.pmu->ops->reserve(&reservation_flags, err);

	reserved = !ret;
	return ret;
}

/* In this order, a request that can never work does not disturb the watchdog. */
static int take_reserved(struct pmc_config *config, struct pmc_active_config *active,
			 struct pmc_error *err)
{
	struct pmc_claim all = direct_claim(0, false);
	struct pmc_pmu_users users;
	int ret;

	ret = fit_for_direct(config, err) ?: pmc_grant_hardware(config, &all, active, err) ?:
	      reserve(err);
	if (ret)
		return ret;

	/* Whatever runs now is not perf's, though it may look so. */
	users = find_users(&config->cpus);
	firmware = users.firmware | users.perf;
	claim = direct_claim(firmware, false);
	return claim.counters ? pmc_grant_hardware(config, &claim, active, err) :
				refuse_firmware(firmware, err);
}

static int grant_yielding(struct pmc_config *config, const struct pmc_claim *idle,
			  struct pmc_active_config *active, struct pmc_error *err)
{
	return pmc_grant_hardware(config, idle, active, err) ?:
	       pmc_yield_watch(active, pmc_cpu_yield, err);
}

static int take_idle(struct pmc_config *config, const struct pmc_pmu_users *users,
		     struct pmc_active_config *active, struct pmc_error *err)
{
	struct pmc_claim idle = direct_claim(users->perf | users->firmware, true);
	int ret;

	if (users->beyond_watchdog || pmc_demand_exists())
		return leave_to_perf(err, -EBUSY,
				     "perf is using the PMU, for a program or a guest; stop that first");
	if (!idle.counters)
		return refuse_firmware(firmware, err);
	ret = fit_for_yielding(config, err) ?: grant_yielding(config, &idle, active, err);
	if (!ret)
		claim = idle;
	/* perf can move the watchdog to another counter. */
	else if (users->perf)
		err->perf_has_pmu = true;
	return ret;
}

static int start_sharing(const struct pmc_active_config *active, struct pmc_error *err)
{
	int ret = pmc_perf_init(active, pmc_sample_perf_overflow, pmc_perf_work, err);

	if (!ret)
		pmc_demand_watch();
	return ret;
}

static int share(struct pmc_config *config, struct pmc_active_config *active, struct pmc_error *err)
{
	struct pmc_claim perfs = shared_claim();
	int ret;

	ret = fit_for_sharing(config, err) ?: pmc_grant_hardware(config, &perfs, active, err) ?:
	      start_sharing(active, err);
	if (!ret)
		claim = perfs;
	return ret;
}

/* Upper bounds are better than nothing, but not than exact counts that take turns. */
static int take_idle_or_share(struct pmc_config *config, const struct pmc_pmu_users *users,
			      struct pmc_active_config *active, struct pmc_error *err)
{
	struct pmc_error *why = &config->why_shared;
	int ret;

	if (!is_exact_only_by_perf(config)) {
		ret = take_idle(config, users, active, err);
		if (!ret || !err->perf_has_pmu)
			return ret;
		*why = *err;
		return share(config, active, err);
	}

	ret = share(config, active, err);
	if (!ret)
		return pmc_fail(why, 0, "only perf can have this CPU count guests apart");
	return ret != -ENOSPC && !take_idle(config, users, active, why) ? 0 : ret;
}

/* Beside the newest session. */
static const struct pmc_ksession *older_sampler(const struct pmc_active_config *active)
{
	unsigned int i;

	for (i = 0; i < active->nr_sessions - 1; i++)
		if (active->sessions[i]->config.samples_by_pmu &&
		    pmc_session_has_counters(active->sessions[i]))
			return active->sessions[i];
	return NULL;
}

/* An older sampler has gone without counters, and has no interrupt of ours any more. */
static int take(struct pmc_config *config, struct pmc_active_config *active, struct pmc_error *err)
{
	const struct pmc_ksession *sampler = older_sampler(active);
	struct pmc_pmu_users users = find_users(&config->cpus);

	firmware = users.firmware;
	left_by_perf = pmc_engine.pmu->ops->perf_counters(firmware);
	if (config->pmu_mode == PMC_PMU_DIRECT && sampler)
		return pmc_fail(err, -EBUSY,
				"%s (pid %d) waits to sample through perf; use the shared mode, or stop that first",
				sampler->comm, sampler->pid);
	if (config->pmu_mode == PMC_PMU_DIRECT)
		return take_reserved(config, active, err);
	if (config->pmu_mode == PMC_PMU_SHARED || sampler)
		return share(config, active, err);
	return take_idle_or_share(config, &users, active, err);
}

static int claim_first(struct pmc_config *config, struct pmc_active_config *active,
		       struct pmc_error *err)
{
	int ret;

	filter_fails = false;
	forbid_lossy_idle();
	ret = take(config, active, err);
	if (ret || pmc_selftest(active, &claim, &config->cpus))
		return ret;

	if (claim.split == PMC_SPLIT_FILTERED) {
		filter_fails = true;
		claim.split = PMC_SPLIT_BRACKETED;
		if (pmc_selftest(active, &claim, &config->cpus))
			return pmc_grant_hardware(config, &claim, active, err);
	}
	pmc_claim_release();
	return pmc_withhold_hardware(config, PMC_REASON_BROKEN_PMU, &claim, active, err);
}

/* Of those that have counters; with @direct, of those that asked for that mode. */
static const struct pmc_ksession *oldest(const struct pmc_active_config *active, bool direct)
{
	const struct pmc_ksession *session;

	pmc_for_each_session(session, active)
		if (pmc_session_has_counters(session) &&
		    (!direct || session->config.pmu_mode == PMC_PMU_DIRECT))
			return session;
	return NULL;
}

static int join_shared(struct pmc_config *config, struct pmc_active_config *active,
		       struct pmc_error *err)
{
	const struct pmc_ksession *first = oldest(active, false);

	if (config->pmu_mode == PMC_PMU_DIRECT)
		return pmc_fail(err, -EBUSY,
				"%s (pid %d) shares the PMU with perf; use the shared mode too, or stop that first",
				first->comm, first->pid);
	if (config->pmu_mode == PMC_PMU_AUTO)
		pmc_fail(&config->why_shared, 0, "%s (pid %d) shares it already",
			 first->comm, first->pid);
	return fit_for_sharing(config, err) ?: pmc_grant_hardware(config, &claim, active, err) ?:
	       pmc_perf_check(active, err);
}

/* One that wants to share goes along with the others, if it can change over after them. */
static int join_reserved(struct pmc_config *config, struct pmc_active_config *active,
			 struct pmc_error *err)
{
	const struct pmc_ksession *first = oldest(active, true);
	bool shares = config->pmu_mode == PMC_PMU_SHARED;

	if (shares ? config->samples_by_pmu : fit_for_direct(config, err))
		return pmc_fail(err, -EBUSY,
				"this needs the shared mode, but %s (pid %d) has the PMU in direct mode; stop that first",
				first->comm, first->pid);
	return (shares ? fit_for_sharing(config, err) : 0) ?:
	       pmc_grant_hardware(config, &claim, active, err);
}

/* The engine has gone over to perf already, if that could serve the session better. */
static int join_yielding(struct pmc_config *config, struct pmc_active_config *active,
			 struct pmc_error *err)
{
	struct pmc_claim all = direct_claim(firmware, false);
	int ret;

	if (config->pmu_mode == PMC_PMU_SHARED)
		return fit_for_sharing(config, err) ?:
		       pmc_fail(err, -EOPNOTSUPP,
				"perf cannot take over the events of the sessions that run; use the automatic mode");
	if (config->pmu_mode == PMC_PMU_AUTO)
		return fit_for_yielding(config, err) ?: grant_yielding(config, &claim, active, err);

	ret = fit_for_direct(config, err) ?: pmc_grant_hardware(config, &all, active, err) ?:
	      reserve(err);
	if (!ret)
		claim = all;
	return ret;
}

/* Would a session that is about to join those of @active be better served by sharing? */
bool pmc_claim_hinders(const struct pmc_active_config *active, const struct pmc_config *config)
{
	struct pmc_error unused;

	if (!claim.yields || config->pmu_mode == PMC_PMU_DIRECT ||
	    !pmc_count_hardware(config, 0) || fit_for_sharing(config, &unused))
		return false;
	return config->pmu_mode == PMC_PMU_SHARED || is_exact_only_by_perf(config) ||
	       fit_for_yielding(config, &unused) ||
	       (config->samples_by_pmu && pmc_nr_all_samplers(&active->mux.plans[0]));
}

static int verify(const struct pmc_active_config *active, const struct cpumask *cpus,
		  struct pmc_error *err)
{
	unsigned int turn;
	int ret = 0;

	for (turn = 0; claim.ops->verify && !ret && turn < active->mux.nr_turns; turn++)
		ret = claim.ops->verify(&active->mux.plans[turn], cpus, err);
	return ret;
}

static u32 start_flags(const struct pmc_config *config)
{
	bool bracketed = claim.split == PMC_SPLIT_BRACKETED && pmc_splits_guests(config);

	return (is_shared() ? PMC_START_PMU_SHARED : PMC_START_PMU_CLAIMED) | reservation_flags |
	       (claim.yields ? PMC_START_PMU_YIELDS : 0) |
	       (config->nr_waits ? PMC_START_WAITS : 0) |
	       (bracketed ? PMC_START_GUEST_BRACKETED : 0);
}

static int get_counters(struct pmc_config *config, struct pmc_active_config *active,
			struct pmc_error *err)
{
	const struct pmc_ksession *sampler = config->samples_by_pmu ? older_sampler(active) : NULL;
	int ret;

	/* Our own interrupt serves one session; perf's serves any number. */
	if (sampler && claim.ops && !is_shared())
		return pmc_fail(err, -EBUSY,
				"%s (pid %d) samples by the PMU in direct mode, which has room for one such session; sample by cpu-clock, or stop that first",
				sampler->comm, sampler->pid);
	if (!claim.ops)
		ret = claim_first(config, active, err);
	else if (is_shared())
		ret = join_shared(config, active, err);
	else if (reserved)
		ret = join_reserved(config, active, err);
	else
		ret = join_yielding(config, active, err);
	if (ret || !claim.ops)
		return ret;

	if (!is_shared())
		config->why_shared.text[0] = '\0';
	config->flags = start_flags(config);
	return verify(active, &config->cpus, err);
}

/* Settles what @session, the newest of @active, is granted. A failure may leave a claim. */
int pmc_claim_for(struct pmc_ksession *session, struct pmc_active_config *active,
		  struct pmc_error *err)
{
	struct pmc_config *config = &session->config;
	int ret;

	if (!pmc_engine.pmu->ops || !pmc_count_hardware(config, 0))
		ret = pmc_withhold_hardware(config, PMC_REASON_NO_PMU, &claim, active, err);
	else if (pmc_kvm_mediates())
		ret = pmc_withhold_hardware(config, PMC_REASON_MEDIATED, &claim, active, err);
	else
		ret = get_counters(config, active, err);
	pmc_grant_software(config);
	if (pmc_arch_kvm.hook && !pmc_splits_guests(config))
		config->flags |= PMC_START_GUESTS_MERGED;
	return ret;
}

/* Those that cannot be told that their events wait are told that the PMU is gone. */
static void go_without(struct pmc_active_config *active, const struct pmc_error *err)
{
	struct pmc_ksession *session;

	pr_warn_once("no counters for the sessions that run: %s\n", err->text);
	pmc_active_plan(active, &(struct pmc_claim) { }, NULL);
	pmc_for_each_session(session, active)
		if (pmc_session_has_counters(session) && !session->config.nr_waits)
			WRITE_ONCE(session->flags, PMC_MARKER_PMU_TAKEN);
}

/* For the sessions that are left when one has gone. */
void pmc_claim_keep(struct pmc_active_config *active)
{
	struct pmc_error err;

	if (pmc_active_plan(active, oldest(active, false) ? &claim : &(struct pmc_claim) { }, &err))
		go_without(active, &err);
}

/* Do the sessions of the configuration in use need another claim than they have? */
bool pmc_claim_is_outdated(const struct pmc_active_config *active)
{
	if (!oldest(active, false))
		return false;
	if (reserved)
		return !oldest(active, true);
	return !claim.ops || (claim.yields && pmc_yield_is_due());
}

/*
 * A group that was granted the watchdog's counter is left to perf's own rotation. Precise
 * samples go on without their raw records.
 */
static int renew_shared(struct pmc_active_config *active, struct pmc_error *err)
{
	struct pmc_claim perfs = shared_claim();
	int ret = can_share(err);

	if (ret)
		return ret;
	ret = pmc_active_plan(active, &perfs, err);
	if (ret) {
		perfs.counters = pmc_engine.pmu->counters;
		ret = pmc_active_plan(active, &perfs, err);
	}
	ret = ret ?: start_sharing(active, err);
	if (!ret)
		claim = perfs;
	return ret;
}

static bool renew_idle(struct pmc_active_config *active)
{
	struct pmc_pmu_users users = find_users(&active->cpus);
	struct pmc_claim idle = direct_claim(users.perf | users.firmware, true);
	struct pmc_error unused;

	if (users.beyond_watchdog || pmc_demand_exists() ||
	    pmc_active_plan(active, &idle, &unused) || pmc_nr_all_samplers(&active->mux.plans[0]) ||
	    pmc_yield_watch(active, pmc_cpu_yield, &unused))
		return false;
	claim = idle;
	return true;
}

/*
 * Shares the PMU, in place of a yielding claim or of none. Where it cannot be shared
 * and perf has come, the sessions go without, until a later call finds idle counters.
 */
void pmc_claim_renew(struct pmc_active_config *active)
{
	struct pmc_error err;

	forbid_lossy_idle();
	if (!renew_shared(active, &err))
		return;
	if (claim.yields && !pmc_yield_is_due())
		pmc_claim_keep(active);
	else if (claim.ops || !renew_idle(active))
		go_without(active, &err);
}

void pmc_claim_drop_unused(void)
{
	if (!claim.yields)
		pmc_yield_unwatch();
}

void pmc_claim_release(void)
{
	if (is_shared()) {
		pmc_demand_unwatch();
		pmc_perf_exit();
	}
	if (reserved)
		pmc_engine.pmu->ops->unreserve();
	if (cpu_latency_qos_request_active(&shallow_idle))
		cpu_latency_qos_remove_request(&shallow_idle);
	claim = (struct pmc_claim) { };
	reserved = false;
	reservation_flags = 0;
	pmc_claim_drop_unused();
}
