// SPDX-License-Identifier: GPL-2.0-only
/*
 * A session's whole life, again and again, with the kernel failing its first
 * allocation or copy, then its second, and so on. For the debug kernel, which finds
 * what that leaks or damages; faults.sh prepares it.
 *
 * Loading is left out: Linux's own loader warns when an allocation fails.
 */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "abi.h"
#include "audit.h"
#include "tests/lab/workloads/work.h"

#define MISSES 123
#define WATCHDOG "/proc/sys/kernel/nmi_watchdog"

static int fail_nth;
static struct pmc_request request;
static struct tally {
	int refused, wrong;
} tally;

static void arm(long n)
{
	if (dprintf(fail_nth, "%ld", n) < 0)
		err(1, "fail-nth");
}

/* Returns how far off the fault still was; 0 if it has struck. */
static long disarm(void)
{
	char text[24] = "";

	/* This read may be what it strikes. */
	if (pread(fail_nth, text, sizeof(text) - 1, 0) < 0)
		return 1;
	while (dprintf(fail_nth, "0") < 0)
		;
	return atol(text);
}

static void wrong(long n, const char *what)
{
	printf("fault %ld: %s\n", n, what);
	tally.wrong++;
}

/* The count is right, or the stream says why not. */
static void check_count(long n, struct audit *audit, const struct pmc_grant *grant)
{
	uint64_t counted;

	if (!audit_finish(audit))
		wrong(n, audit->fault);
	counted = audit_total(audit, 0);
	if (counted == MISSES)
		return;
	if (counted > MISSES ||
	    !(audit->flags & PMC_MARKER_PMU_TAKEN || !grant->events[0].domains ||
	      (grant->flags & PMC_START_WAITS && audit_total(audit, request.nr_events))))
		wrong(n, "a wrong count passes for right");
}

/* Returns false once @n is beyond the last. */
static bool live_once(long n)
{
	struct pmc_request unused;
	struct audit audit = { .session = open_session(&unused), .request = &request };
	struct pmc_grant grant;
	uint64_t sequence;
	long left;
	int ret;

	arm(n);
	ret = pmc_start(audit.session, &request, &grant);
	if (!ret) {
		do_work(&(struct work){ .misses = MISSES });
		ret = pmc_flush(audit.session, &sequence);
	}
	if (!ret)
		ret = pmc_announce(audit.session);
	if (!ret)
		ret = pmc_stop(audit.session);
	left = disarm();

	tally.refused += !!ret;
	if (!ret)
		check_count(n, &audit, &grant);
	else if (left > 1)
		wrong(n, pmc_error(audit.session));
	if (ret == -ENOMEM && strstr(pmc_error(audit.session), "needs a kernel"))
		wrong(n, pmc_error(audit.session));
	pmc_session_free(audit.session);
	return !left;
}

static void fail_each(const char *name)
{
	const long sessions = open_sessions(), watchdog = number_in(WATCHDOG);
	char what[100];
	long n = 1;

	tally = (struct tally){ 0 };
	while (live_once(n)) {
		if (open_sessions() != sessions)
			wrong(n, "the session is left");
		if (number_in(WATCHDOG) != watchdog)
			wrong(n, "the watchdog is left off");
		n++;
	}
	snprintf(what, sizeof(what), "%s: of %ld faults, those that are refusals", name, n - 1);
	at_least(what, tally.refused, 20);
	snprintf(what, sizeof(what), "%s: none has done harm", name);
	is(what, tally.wrong, 0);
}

/* With all that has an allocation of its own. */
static void ask_for_all(enum pmc_pmu_mode mode)
{
	static const struct pmc_cpus first = { { 1 } };
	static uint32_t self;

	pmc_session_free(open_session(&request));
	self = (uint32_t)getpid();
	request.events[0].modes = PMC_MODE_USER;
	request.events[1] = software(PMC_SW_MIGRATIONS);
	request.events[2] = instructions();
	request.events[2].period = 10000019;
	request.events[2].flags = PMC_EVENT_F_STACKS | (caps.precision ? PMC_EVENT_F_PRECISE : 0);
	request.nr_events = 3;
	request.key = PMC_KEY_CGROUP;
	request.cpus = &first;
	request.ring_size = 4096;
	request.pids = (struct pmc_ids){ &self, 1 };
	request.side_band = PMC_SIDE_TASKS | PMC_SIDE_CODE | PMC_SIDE_PROGRAM;
	request.pmu_mode = mode;
}

static void ask_for_traces(void)
{
	ask_for_all(PMC_PMU_DIRECT);
	request.side_band = PMC_SIDE_WAKEUPS | PMC_SIDE_INTERRUPTS;
	request.events[1].period = 1;
	request.events[2] = software(PMC_SW_TIME);
	request.events[2].frequency = 10;
	request.events[3] = (struct pmc_event_request){
		.type = PMC_EVENT_TRACEPOINT,
		.config = (uint64_t)number_in("/sys/kernel/tracing/events/sched/sched_waking/id"),
	};
	request.nr_events = 4;
}

static void fail_opening(void)
{
	long n = 0, left = 0, refused = 0;

	while (!left) {
		int fd;

		arm(++n);
		fd = open("/dev/" PMC_DEVICE_NAME, O_RDWR);
		left = disarm();
		refused += fd < 0;
		close(fd);
	}
	at_least("opens that fail", refused, 2);
	is("leave no session", open_sessions(), 0);
}

static void open_fail_nth(void)
{
	fail_nth = open("/proc/thread-self/fail-nth", O_RDWR);
	if (fail_nth < 0)
		err(1, "this kernel injects no faults");
}

void test_faults(void)
{
	struct pmc_request staying;
	struct audit first = { .request = &staying };

	open_fail_nth();
	fail_opening();
	ask_for_all(PMC_PMU_DIRECT);
	fail_each("direct");
	ask_for_traces();
	fail_each("tracepoints");
	ask_for_all(PMC_PMU_SHARED);
	fail_each("shared");

	first.session = open_session(&staying);
	staying.events[0].modes = PMC_MODE_USER;
	staying.pmu_mode = PMC_PMU_SHARED;
	must_start(first.session, &staying);
	fail_each("beside another");
	audit_report("whose sums hold", &first);
	pmc_session_free(first.session);
}
