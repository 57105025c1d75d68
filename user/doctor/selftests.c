// SPDX-License-Identifier: GPL-2.0-only
/* The checks that count and sample known work. */
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "doctor.h"
#include "util/util.h"

#define COUNT_PERCENT 2 /* that a figure may be off */
#define SAMPLE_PERCENT 10
#define SCALED_PERCENT 30 /* as it may if the event took turns with others */
#define SCALED_REPEATS 12
#define SAMPLE_PERIOD 500009
#define TIMER_HZ 1000
#define TIMER_RUN_NS (100 * NSEC_PER_MSEC)
/* One may be spoiled, as a POWER8 guest's is when the host stalls. */
#define ATTEMPTS 3

#define REPORT_IT "trust no figure of this host's, and report this output"

enum {
	EVENT,
	CLOCK,
	WAIT,
	NR_VALUES
};

/* A session of one event and the clock, for this thread. */
struct trial {
	struct pmc_event_request event;
	enum pmc_pmu_mode pmu_mode;
	int (*work)(void);
	unsigned int repeats;

	struct pmc_grant grant;
	int work_error;
	bool throttled;
	uint64_t values[PMC_NR_DOMAINS][NR_VALUES];
	uint64_t sampled, sampled_in_loop; /* by their periods */
};

static void take(const struct pmc_record *record, int cpu, void *data)
{
	const struct pmc_record_counts *counts = (const void *)record;
	const struct pmc_record_sample *sample = (const void *)record;
	struct trial *trial = data;

	if (record->type == PMC_RECORD_COUNTS &&
	    counts->owner.kind == PMC_OWNER_TASK) {
		for (int i = 0; i < MIN(record->nr_values, NR_VALUES); i++)
			trial->values[counts->owner.domain == PMC_GUEST][i] +=
				pmc_values(record)[i];
	}
	trial->throttled |= record->type == PMC_RECORD_THROTTLE;
	if (record->type != PMC_RECORD_SAMPLE)
		return;
	trial->sampled += sample->period;
	if (sample->ip - (uintptr_t)run_loop < LOOP_LENGTH)
		trial->sampled_in_loop += sample->period;
}

static int run_session(struct pmc_session *session, struct trial *trial)
{
	uint32_t tid = (uint32_t)gettid();
	const struct pmc_request request = {
		.events = { [EVENT] = trial->event,
			    [CLOCK] = { .type = PMC_EVENT_SOFTWARE,
					.config = PMC_SW_TIME } },
		.nr_events = CLOCK + 1,
		.key = PMC_KEY_THREAD,
		.tids = { &tid, 1 },
		.pmu_mode = trial->pmu_mode,
	};
	struct pmc_caps caps;
	uint64_t sequence;
	int ret = pmc_open(session, &caps);

	if (!ret)
		ret = pmc_start(session, &request, &trial->grant);
	if (ret)
		return ret;
	for (unsigned int i = 0; i < trial->repeats && !trial->work_error; i++)
		trial->work_error = trial->work();
	ret = pmc_stop(session);
	if (!ret)
		ret = pmc_flush(session, &sequence);
	return ret ? ret : pmc_read(session, PMC_READ_ALL, take, trial);
}

/* A refusal names another session of ours as it does a holder, but for that word. */
static bool is_no_fault(int error, const char *why)
{
	return error == -EPERM || error == -ENOSPC ||
	       (error == -EBUSY && strstr(why, "(pid ") &&
		!strstr(why, " held by "));
}

/* Its text is NULL if the session ran. */
static struct finding run_trial(struct trial *trial)
{
	struct pmc_session *session = must(pmc_session_new());
	int ret = run_session(session, trial);
	struct finding finding = { HEALTH_OK, NULL };

	if (ret)
		finding = FINDING(is_no_fault(ret, pmc_error(session)) ?
					  HEALTH_SKIPPED :
					  HEALTH_FAILED,
				  "%s", pmc_error(session));
	else if (trial->grant.events[0].reason == PMC_REASON_MEDIATED)
		finding = FINDING(HEALTH_SKIPPED, MEDIATED_PMU);
	else if (!trial->grant.events[0].domains)
		finding = FINDING(
			HEALTH_FAILED,
			"the PMU miscounts a known loop, as some virtual PMUs do; only software events work, and in a VM the remedy is its hypervisor's");
	pmc_session_free(session);
	return finding;
}

/* An event that had to wait for its counter needs longer for a fair estimate. */
static struct finding run_fairly(struct trial *trial, enum pmc_domain domain)
{
	struct trial longer = *trial;
	struct finding finding = run_trial(trial);

	if (finding.text || !trial->values[domain][WAIT])
		return finding;
	longer.repeats = SCALED_REPEATS;
	*trial = longer;
	return run_trial(trial);
}

static bool has_pmu(const struct patient *patient)
{
	return patient->catalog.cpu.caps.kind;
}

/* Of instructions; or without a PMU, of time. */
static struct trial trial_for(const struct patient *patient, uint32_t modes,
			      int (*work)(void))
{
	struct trial trial = { .pmu_mode = patient->pmu_mode,
			       .work = work,
			       .repeats = !!work };
	struct encoding encoding;

	catalog_built_in(&patient->catalog,
			 has_pmu(patient) ? "instructions" : "task-clock",
			 &encoding);
	trial.event.type = encoding.type;
	trial.event.config = encoding.config;
	trial.event.modes = has_pmu(patient) ? modes : 0;
	return trial;
}

static bool is_near_loop(uint64_t n, unsigned int percent)
{
	uint64_t slack = LOOP_INSTRUCTIONS / 100 * (uint64_t)percent;

	return n + slack >= LOOP_INSTRUCTIONS && n <= LOOP_INSTRUCTIONS + slack;
}

/* @n is what the trial has found in @domain, over all its repeats. */
static struct finding judge(const char *what, const struct trial *trial,
			    enum pmc_domain domain, uint64_t n,
			    unsigned int percent)
{
	uint64_t time = trial->values[domain][CLOCK];
	uint64_t waited = trial->values[domain][WAIT];
	bool near;

	if (waited && waited >= time - time / SCALED_REPEATS)
		return FINDING(
			HEALTH_SKIPPED,
			"others leave it too little time on a counter; try again when they count less");
	if (waited)
		n = (uint64_t)((double)n * (double)time /
			       (double)(time - waited));
	n /= trial->repeats;
	near = is_near_loop(n, waited ? SCALED_PERCENT : percent);
	return FINDING(near ? HEALTH_OK : HEALTH_FAILED,
		       "%s %s%" PRIu64 " instructions of %d%s", what,
		       waited ? "about " : "", n, LOOP_INSTRUCTIONS,
		       near ? "" : "; " REPORT_IT);
}

static struct finding try_holding(const struct patient *patient)
{
	struct trial trial = trial_for(patient, PMC_MODE_ALL, NULL);
	const char *why = trial.grant.why_shared;
	struct finding finding;
	char *text;

	trial.event.flags = PMC_EVENT_F_MERGED;
	finding = run_trial(&trial);
	if (finding.text) {
		text = finding.text;
		finding.text = with_perf_users(text);
		free(text);
		return finding;
	}
	if (*why) {
		text = with_perf_users(why);
		finding = FINDING(
			HEALTH_LIMITED,
			"%.*s; pmcread shares it, and others come first",
			(int)strcspn(text, ";"), text);
		free(text);
		return finding;
	}
	if (trial.grant.flags & PMC_START_PMU_SHARED)
		return FINDING(HEALTH_OK, "perf can share the PMU");
	if (trial.grant.flags & PMC_START_WATCHDOG_PAUSED)
		return FINDING(
			HEALTH_OK,
			"only the NMI watchdog, which the direct mode pauses");
	return FINDING(HEALTH_OK, "%s",
		       trial.grant.flags & PMC_START_PMU_YIELDS ?
			       "nobody, but for any NMI watchdog" :
			       "nobody");
}

struct finding check_holder(const struct patient *patient)
{
	struct finding finding;
	char *sessions;
	bool shut_out;

	if (!has_pmu(patient))
		return FINDING(HEALTH_SKIPPED, "there is no PMU to hold");
	sessions = name_sessions(&shut_out);
	if (!sessions)
		return try_holding(patient);
	finding = FINDING(
		shut_out ? HEALTH_LIMITED : HEALTH_OK, "pmcmod, for %s%s",
		sessions,
		shut_out ?
			"; perf and guests get no counters until those that asked for the direct mode end" :
			"");
	free(sessions);
	return finding;
}

static int loop_once(void)
{
	run_loop();
	return 0;
}

static int loop_for_timer(void)
{
	uint64_t end = clock_ns(CLOCK_THREAD_CPUTIME_ID) + TIMER_RUN_NS;

	while (clock_ns(CLOCK_THREAD_CPUTIME_ID) < end)
		run_loop();
	return 0;
}

struct finding check_counting(const struct patient *patient)
{
	struct trial trial =
		trial_for(patient, PMC_MODE_USER,
			  has_pmu(patient) ? loop_once : loop_for_timer);
	struct finding finding = run_fairly(&trial, PMC_HOST);
	uint64_t n = trial.values[PMC_HOST][EVENT];

	if (finding.text)
		return finding;
	if (has_pmu(patient))
		return judge("a loop counts", &trial, PMC_HOST, n,
			     COUNT_PERCENT);
	if (n < TIMER_RUN_NS / 2)
		return FINDING(HEALTH_FAILED,
			       "a loop's time is not counted; " REPORT_IT);
	return FINDING(HEALTH_OK, "a loop's time is counted");
}

struct finding check_sampling(const struct patient *patient)
{
	struct trial trial =
		trial_for(patient, PMC_MODE_USER,
			  has_pmu(patient) ? loop_once : loop_for_timer);
	struct finding finding;

	trial.event.period = has_pmu(patient) ? SAMPLE_PERIOD :
						NSEC_PER_SEC / TIMER_HZ;
	finding = run_fairly(&trial, PMC_HOST);
	if (finding.text)
		return finding;
	if (trial.throttled && trial.grant.flags & PMC_START_PMU_SHARED &&
	    trial.sampled_in_loop)
		return FINDING(
			HEALTH_LIMITED,
			"perf throttles a loop's samples; raise kernel.perf_event_max_sample_rate, or sample less often");
	if (has_pmu(patient))
		return judge("a loop's samples stand for", &trial, PMC_HOST,
			     trial.sampled_in_loop, SAMPLE_PERCENT);
	if (trial.sampled_in_loop <= trial.sampled / 4)
		return FINDING(HEALTH_FAILED,
			       "the timer's samples miss a loop; " REPORT_IT);
	return FINDING(HEALTH_OK, "the timer's samples find a loop");
}

static struct finding try_guest(const struct patient *patient)
{
	struct trial trial = trial_for(patient, PMC_MODE_ALL, run_guest_loop);
	struct finding finding = run_fairly(&trial, PMC_GUEST);
	uint64_t n = trial.values[PMC_GUEST][EVENT];

	if (finding.text)
		return finding;
	if (trial.work_error)
		return FINDING(
			HEALTH_SKIPPED, "cannot run a guest: %s; %s",
			strerror(-trial.work_error),
			trial.work_error == -EBUSY ?
				"stop any other hypervisor, and on POWER8 turn SMT off" :
				"it takes KVM, and the right to open /dev/kvm");
	if (has_pmu(patient))
		return judge("a guest's loop counts", &trial, PMC_GUEST, n,
			     COUNT_PERCENT);
	if (!n)
		return FINDING(HEALTH_FAILED,
			       "a guest's time is not counted; " REPORT_IT);
	return FINDING(HEALTH_OK, "a guest's time is counted");
}

struct finding check_guest(const struct patient *patient)
{
	struct finding finding = try_guest(patient);

	for (int i = 1; i < ATTEMPTS && finding.health == HEALTH_FAILED; i++) {
		free(finding.text);
		finding = try_guest(patient);
	}
	return finding;
}
