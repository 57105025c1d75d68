// SPDX-License-Identifier: GPL-2.0-only
#include <err.h>
#include <sched.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support.h"

struct pmc_caps caps;

void is(const char *what, long long actual, long long expected)
{
	if (actual == expected)
		printf("ok - %s\n", what);
	else
		printf("not ok - %s: got %lld, expected %lld\n", what, actual, expected);
}

void at_least(const char *what, long long actual, long long least)
{
	if (actual >= least)
		printf("ok - %s (%lld)\n", what, actual);
	else
		printf("not ok - %s: got %lld, expected at least %lld\n", what, actual, least);
}

static struct pmc_event_request hardware(uint64_t intel, uint64_t amd, uint64_t power8)
{
	return (struct pmc_event_request){
		.type = PMC_EVENT_HARDWARE,
		.config = caps.kind == PMC_PMU_INTEL ? intel :
			  caps.kind == PMC_PMU_AMD   ? amd :
						       power8,
	};
}

struct pmc_event_request llc_misses(void)
{
	return hardware(0x412e, 0x4843, 0x300fe);
}

struct pmc_event_request instructions(void)
{
	return hardware(0xc0, 0xc0, 0x2);
}

struct pmc_event_request cycles(void)
{
	return hardware(0x3c, 0x76, 0x1e);
}

struct pmc_event_request software(enum pmc_sw_event event)
{
	return (struct pmc_event_request){ .config = event };
}

struct pmc_session *open_session(struct pmc_request *request)
{
	struct pmc_session *session = pmc_session_new();

	if (!session || pmc_open(session, &caps))
		errx(1, "%s", session ? pmc_error(session) : "no memory");
	*request = (struct pmc_request){
		.events[0] = llc_misses(),
		.nr_events = 1,
		.key = PMC_KEY_THREAD,
	};
	return session;
}

void must_start(struct pmc_session *session, const struct pmc_request *request)
{
	struct pmc_grant grant;

	if (pmc_start(session, request, &grant))
		errx(1, "%s", pmc_error(session));
}

struct pmc_session *start_session(uint32_t ring_size)
{
	struct pmc_request request;
	struct pmc_session *session = open_session(&request);

	request.ring_size = ring_size;
	must_start(session, &request);
	return session;
}

long number_in(const char *path)
{
	FILE *file = fopen(path, "re");
	long number;

	if (!file)
		return -1;
	if (fscanf(file, "%ld", &number) != 1)
		number = -1;
	fclose(file);
	return number;
}

long open_sessions(void)
{
	return number_in("/sys/module/pmcmod/refcnt");
}

bool perf_has_driver(void)
{
	return !access("/sys/bus/event_source/devices/cpu", F_OK);
}

void pin(int cpu)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	if (sched_setaffinity(0, sizeof(set), &set))
		err(1, "CPU %d", cpu);
}

void *shared_memory(size_t size)
{
	void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);

	if (memory == MAP_FAILED)
		err(1, "mmap");
	return memory;
}

int status_of(pid_t child)
{
	int status;

	if (child < 0 || waitpid(child, &status, 0) != child)
		err(1, "no child");
	return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}
