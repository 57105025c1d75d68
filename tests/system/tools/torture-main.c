// SPDX-License-Identifier: GPL-2.0-only
/* The rounds, and what must hold between them. */
#include <err.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/lab/workloads/work.h"
#include "torture.h"

#define WATCHDOG "/proc/sys/kernel/nmi_watchdog"

static const struct actor {
	void (*step)(void);
	unsigned int steps;
	unsigned int absent; /* from one round in so many */
} actors[] = {
	{ step_session, 3, 1000 }, { step_session, 3, 8 }, { step_session, 3, 2 },
	{ step_guests, 3, 6 },	   { step_forks, 2, 4 },   { step_hotplug, 2, 3 },
	{ step_perf, 3, 2 },	   { step_perf, 3, 3 },	   { step_tenant, 2, 2 },
};

struct board *board;
static unsigned short sequence[3];

unsigned int draw(unsigned int n)
{
	return (unsigned int)(erand48(sequence) * n);
}

/* Neighbours among seeds must not give like sequences. */
static void reseed(uint64_t seed)
{
	for (size_t i = 0; i < COUNT(sequence); i++) {
		seed = (seed ^ seed >> 29) * 0x9e3779b97f4a7c15 + 1;
		sequence[i] = (unsigned short)(seed >> 48);
	}
}

pid_t spawn(void)
{
	unsigned int seed = draw(~0U);
	pid_t child = fork();

	if (child < 0)
		err(1, "fork");
	if (!child)
		reseed(seed);
	return child;
}

void fault(const char *format, ...)
{
	char text[600];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	printf("round %lu: %s\n", board->round, text);
	board->faults++;
}

static int start_actors(void)
{
	int n = 0;

	for (const struct actor *actor = actors; actor < actors + COUNT(actors); actor++) {
		if (ONE_IN(actor->absent))
			continue;
		n++;
		if (spawn())
			continue;
		for (unsigned int i = 0; i < actor->steps; i++) {
			sleep_ms(draw(200));
			actor->step();
		}
		_exit(0);
	}
	return n;
}

/* A walk through /proc may hold a session's file for a moment. */
static void check_rest(long watchdog)
{
	for (int i = 0; i < 100 && open_sessions(); i++)
		sleep_ms(50);
	if (open_sessions())
		fault("%ld sessions are left", open_sessions());
	if (number_in(WATCHDOG) != watchdog)
		fault("the watchdog is not as it was");
}

/* Without a control session, the engine and the claim come and go within the round. */
static void play_round(void)
{
	const bool has_control = !ONE_IN(3);
	const long watchdog = number_in(WATCHDOG);
	int status;

	board->mode = draw(PMC_PMU_AUTO + 1);
	if (board->mode == PMC_PMU_SHARED && !perf_has_driver())
		board->mode = PMC_PMU_AUTO;
	board->nr_jobs = 0;
	memset(board->claims, 0, sizeof(board->claims));
	if (has_control)
		control_begin();
	for (int left = start_actors(); left;) {
		if (waitpid(-1, &status, has_control ? WNOHANG : 0) > 0) {
			left--;
			if (status)
				fault("an actor ended with status %#x", status);
		} else {
			control_read();
			sleep_ms(100);
		}
	}
	if (has_control)
		control_end();

	check_rest(watchdog);
	if (ONE_IN(4) && system("rmmod pmcmod && insmod /work/pmcmod.ko"))
		fault("the module cannot be loaded anew");
}

/* For a log that ends with a panic. */
static void log_round(unsigned long seed)
{
	FILE *log = fopen("/dev/kmsg", "we");

	if (!log)
		err(1, "/dev/kmsg");
	fprintf(log, "<4>torture: seed %lu, round %lu\n", seed, board->round);
	fclose(log);
}

static void report(long rounds)
{
	is("no round has a fault", board->faults, 0);
	at_least("rounds", rounds, 1);
	at_least("sessions that were audited to their end", board->sessions, 1);
	at_least("markers at which the counts add up", board->sums, 1);
	printf("%ld samples came and %ld were lost; %ld starts refused, %ld readers killed\n"
	       "%ld hotplugs, %ld reloads of KVM\n"
	       "%ld users of perf and %ld guests read their own counters; %ld users were kept out\n"
	       "%ld jobs were exact and %ld marked as lower bounds; %ld sums equal the machine's\n",
	       board->samples, board->lost, board->refusals, board->kills, board->hotplugs,
	       board->reloads, board->perf_users, board->tenants, board->perf_refusals, exact_jobs,
	       bounded_jobs, machine_sums);
}

int main(int argc, char **argv)
{
	struct pmc_request unused;
	unsigned long seed;
	long rounds = 0;
	uint64_t end;

	if (argc < 3 || argc > 4)
		errx(2, "usage: torture SEED SECONDS [ROUND]");
	setlinebuf(stdout);
	seed = strtoul(argv[1], NULL, 0);
	end = now_ms() + 1000 * strtoul(argv[2], NULL, 0);
	board = shared_memory(sizeof(*board));
	board->round = argv[3] ? strtoul(argv[3], NULL, 0) : 0;
	pmc_session_free(open_session(&unused));

	do {
		log_round(seed);
		reseed(seed << 24 ^ board->round);
		play_round();
		rounds++;
		board->round++;
	} while (!board->faults && now_ms() < end);
	report(rounds);
	return 0;
}
