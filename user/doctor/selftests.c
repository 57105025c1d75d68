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
/* One may be spoiled, as a POWER guest's is when the host stalls. */
#define ATTEMPTS 3

#define REPORT_IT "trust no figure of this host's, and report this output"

enum {
	EVENT,
	CLOCK,
	WAIT,
	NR_VALUES
};

/* A session of one event and the clock, for this thread. */
struct doctor_session {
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
	struct doctor_session *trial = data;

	if (record->type == PMC_RECORD_COUNTS && counts->owner.kind == PMC_OWNER_TASK) {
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

static int run_session(struct pmc_session *session, struct doctor_session *trial)
{
	uint32_t tid = (uint32_t)gettid();
	const struct pmc_request request = {
		.events = { [EVENT] = trial->event,
			    [CLOCK] = { .type = PMC_EVENT_SOFTWARE, .config = PMC_SW_TIME } },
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
	return ret ?: pmc_read(session, PMC_READ_ALL, take, trial);
}

/* A refusal names another session of ours as it does a holder, but for that word. */
static bool is_no_fault(int error, const char *why)
{
	return error == -EPERM || error == -ENOSPC ||
	       (error == -EBUSY && strstr(why, "(pid ") && !strstr(why, " held by "));
}

/* Its text is NULL if the session ran. */
static struct check_result run_trial(struct doctor_session *trial)
{
	struct pmc_session *session = must(pmc_session_new());
	int ret = run_session(session, trial);
	struct check_result result = { STATUS_OK, NULL };

	if (ret)
		result = RESULT(is_no_fault(ret, pmc_error(session)) ? STATUS_SKIPPED :
								       STATUS_FAILED,
				"%s", pmc_error(session));
	else if (trial->grant.events[0].reason == PMC_REASON_MEDIATED)
		result = RESULT(STATUS_SKIPPED, MEDIATED_PMU);
	else if (!trial->grant.events[0].domains)
		result = RESULT(
			STATUS_FAILED,
			"the PMU miscounts a known loop, as some virtual PMUs do; only software events work, and in a VM the remedy is its hypervisor's");
	pmc_session_free(session);
	return result;
}

/* An event that had to wait for its counter needs longer for a fair estimate. */
static struct check_result run_fairly(struct doctor_session *trial, enum pmc_domain domain)
{
	struct doctor_session longer = *trial;
	struct check_result result = run_trial(trial);

	if (result.text || !trial->values[domain][WAIT])
		return result;
	longer.repeats = SCALED_REPEATS;
	*trial = longer;
	return run_trial(trial);
}

static bool has_pmu(const struct doctor_host *host)
{
	return host->catalog.cpu.caps.kind;
}

/* Of instructions; or without a PMU, of time. */
static struct doctor_session trial_for(const struct doctor_host *host, uint32_t modes,
				       int (*work)(void))
{
	struct doctor_session trial = { .pmu_mode = host->pmu_mode,
					.work = work,
					.repeats = !!work };
	struct encoding encoding;

	catalog_built_in(&host->catalog, has_pmu(host) ? "instructions" : "task-clock", &encoding);
	trial.event.type = encoding.type;
	trial.event.config = encoding.config;
	trial.event.modes = has_pmu(host) ? modes : 0;
	return trial;
}

static bool is_near_loop(uint64_t n, unsigned int percent)
{
	uint64_t slack = LOOP_INSTRUCTIONS / 100 * (uint64_t)percent;

	return n + slack >= LOOP_INSTRUCTIONS && n <= LOOP_INSTRUCTIONS + slack;
}

/* @n is what the trial has found in @domain, over all its repeats. */
static struct check_result judge(const char *what, const struct doctor_session *trial,
				 enum pmc_domain domain, uint64_t n, unsigned int percent)
{
	uint64_t time = trial->values[domain][CLOCK];
	uint64_t waited = trial->values[domain][WAIT];
	bool near;

	if (waited && waited >= time - time / SCALED_REPEATS)
		return RESULT(
			STATUS_SKIPPED,
			"others leave it too little time on a counter; try again when they count less");
	if (waited)
		n = (uint64_t)((double)n * (double)time / (double)(time - waited));
	n /= trial->repeats;
	near = is_near_loop(n, waited ? SCALED_PERCENT : percent);
	return RESULT(near ? STATUS_OK : STATUS_FAILED, "%s %s%" PRIu64 " instructions of %d%s",
		      what, waited ? "about " : "", n, LOOP_INSTRUCTIONS,
		      near ? "" : "; " REPORT_IT);
}

static struct check_result try_holding(const struct doctor_host *host)
{
	struct doctor_session trial = trial_for(host, PMC_MODE_ALL, NULL);
	const char *why = trial.grant.why_shared;
	char *text autofree = NULL;
	struct check_result result;

	trial.event.flags = PMC_EVENT_F_MERGED;
	result = run_trial(&trial);
	if (result.text) {
		text = result.text;
		result.text = with_perf_users(text);
		return result;
	}
	if (*why) {
		text = with_perf_users(why);
		return RESULT(STATUS_LIMITED, "%.*s; pmcread shares it, and others come first",
			      (int)strcspn(text, ";"), text);
	}
	if (trial.grant.flags & PMC_START_PMU_SHARED)
		return RESULT(STATUS_OK, "perf can share the PMU");
	if (trial.grant.flags & PMC_START_WATCHDOG_PAUSED)
		return RESULT(STATUS_OK, "only the NMI watchdog, which the direct mode pauses");
	return RESULT(STATUS_OK, "%s",
		      trial.grant.flags & PMC_START_PMU_YIELDS ?
			      "no other user, except the NMI watchdog if that is on" :
			      "no other user");
}

struct check_result check_holder(const struct doctor_host *host)
{
	char *sessions autofree = NULL;
	bool shut_out;

	if (!has_pmu(host))
		return RESULT(STATUS_SKIPPED, "there is no PMU to hold");
	sessions = name_sessions(&shut_out);
	if (!sessions)
		return try_holding(host);
	return RESULT(
		shut_out ? STATUS_LIMITED : STATUS_OK, "pmcmod, for %s%s", sessions,
		shut_out ?
			"; perf and guests get no counters until those that asked for the direct mode end" :
			"");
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

struct check_result check_counting(const struct doctor_host *host)
{
	struct doctor_session trial =
		trial_for(host, PMC_MODE_USER, has_pmu(host) ? loop_once : loop_for_timer);
	struct check_result result = run_fairly(&trial, PMC_HOST);
	uint64_t n = trial.values[PMC_HOST][EVENT];

	if (result.text)
		return result;
	if (has_pmu(host))
		return judge("a loop counts", &trial, PMC_HOST, n, COUNT_PERCENT);
	if (n < TIMER_RUN_NS / 2)
		return RESULT(STATUS_FAILED, "a loop's time is not counted; " REPORT_IT);
	return RESULT(STATUS_OK, "a loop's time is counted");
}

struct check_result check_sampling(const struct doctor_host *host)
{
	struct doctor_session trial =
		trial_for(host, PMC_MODE_USER, has_pmu(host) ? loop_once : loop_for_timer);
	struct check_result result;

	trial.event.period = has_pmu(host) ? SAMPLE_PERIOD : NSEC_PER_SEC / TIMER_HZ;
	result = run_fairly(&trial, PMC_HOST);
	if (result.text)
		return result;
	if (trial.throttled && trial.grant.flags & PMC_START_PMU_SHARED && trial.sampled_in_loop)
		return RESULT(
			STATUS_LIMITED,
			"perf throttles a loop's samples; raise kernel.perf_event_max_sample_rate, or sample less often");
	if (has_pmu(host))
		return judge("a loop's samples stand for", &trial, PMC_HOST, trial.sampled_in_loop,
			     SAMPLE_PERCENT);
	if (trial.sampled_in_loop <= trial.sampled / 4)
		return RESULT(STATUS_FAILED, "the timer's samples miss a loop; " REPORT_IT);
	return RESULT(STATUS_OK, "the timer's samples find a loop");
}

static struct check_result try_guest(const struct doctor_host *host)
{
	struct doctor_session trial = trial_for(host, PMC_MODE_ALL, run_guest_loop);
	struct check_result result = run_fairly(&trial, PMC_GUEST);
	uint64_t n = trial.values[PMC_GUEST][EVENT];

	if (result.text)
		return result;
	if (trial.work_error)
		return RESULT(STATUS_SKIPPED, "cannot run a guest: %s; %s",
			      strerror(-trial.work_error),
			      trial.work_error == -EBUSY ?
				      "stop any other hypervisor, and on POWER8 turn SMT off" :
				      "it takes KVM, and the right to open /dev/kvm");
	if (has_pmu(host))
		return judge("a guest's loop counts", &trial, PMC_GUEST, n, COUNT_PERCENT);
	if (!n)
		return RESULT(STATUS_FAILED, "a guest's time is not counted; " REPORT_IT);
	return RESULT(STATUS_OK, "a guest's time is counted");
}

struct check_result check_guest(const struct doctor_host *host)
{
	struct check_result result = try_guest(host);

	for (int i = 1; i < ATTEMPTS && result.status == STATUS_FAILED; i++) {
		free(result.text);
		result = try_guest(host);
	}
	return result;
}
