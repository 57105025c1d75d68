// SPDX-License-Identifier: GPL-2.0-only
/* The limits in docs/reference/module.md: each can be reached, and no request gets beyond. */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <netlink/genl/genl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#include "abi.h"
#include "audit.h"
#include "tests/lab/workloads/work.h"

/* Far more than any takes, since the emulator may be kept waiting. */
#define LONGEST_REFUSAL_MS 5000
#define MIB (1ULL << 20)

static void check_refusal(const char *what, uint64_t began, int error, int expected,
			  const char *text, const char *words)
{
	uint64_t took = now_ms() - began;

	if (error == expected && strstr(text, words) && took < LONGEST_REFUSAL_MS)
		printf("ok - %s\n", what);
	else
		printf("not ok - %s: error %d after %llu ms, '%s'; expected %d, '%s'\n", what,
		       error, (unsigned long long)took, text, expected, words);
}

static void refused(const char *what, const struct pmc_request *request, int expected,
		    const char *words)
{
	struct pmc_request unused;
	struct pmc_session *session = open_session(&unused);
	uint64_t began = now_ms();
	struct pmc_grant grant;
	int error = -pmc_start(session, request, &grant);

	check_refusal(what, began, error, expected, pmc_error(session), words);
	pmc_session_free(session);
}

static struct pmc_session *granted(const char *what, const struct pmc_request *request)
{
	struct pmc_request unused;
	struct pmc_session *session = open_session(&unused);
	struct pmc_grant grant;

	is(what, pmc_start(session, request, &grant), 0);
	return session;
}

static struct pmc_request many(struct pmc_event_request event, unsigned int n)
{
	struct pmc_request request = { .nr_events = n };

	for (unsigned int i = 0; i < n; i++) {
		request.events[i] = event;
		request.events[i].group = i;
	}
	return request;
}

static void test_events(void)
{
	struct pmc_request request;
	struct pmc_session *session = open_session(&request);
	struct nl_msg *msg =
		raw_begin(PMC_CMD_START, ATTRS({ PMC_ATTR_FD, 4, (uint64_t)pmc_fd(session) },
					       { PMC_ATTR_KEY, 4, 0 }));
	uint64_t began = now_ms();

	raw_put_events(msg, ATTRS({ PMC_EVENT_ATTR_TYPE, 4, 0 }, { PMC_EVENT_ATTR_CONFIG, 8, 0 }),
		       PMC_MAX_EVENTS + 1, NLA_F_NESTED);
	check_refusal("65 events", began, raw_send(msg), ERANGE, raw_error, "at most 64 events");
	pmc_session_free(session);

	request = many(llc_misses(), PMC_MAX_EVENTS);
	session = granted("64 events", &request);
	request.nr_events = 1;
	refused("a 65th hardware event in another session", &request, ENOSPC, "no room");
	pmc_session_free(session);

	request = many(cycles(), PMC_MAX_SAMPLERS + 1);
	for (unsigned int i = 0; i < request.nr_events; i++)
		request.events[i].frequency = 1;
	refused("9 samplers", &request, ERANGE, "8 hardware events");
	request.events[0].type = request.events[1].type = PMC_EVENT_SOFTWARE;
	request.events[0].config = request.events[1].config = PMC_SW_TIME;
	request.nr_events = 2;
	refused("2 timers", &request, ERANGE, "one timer");
}

/* Different events that all need the first counter. */
static void test_turns(void)
{
	struct pmc_request request = many(llc_misses(), PMC_MAX_TURNS + 1);

	for (unsigned int i = 0; i < request.nr_events; i++) {
		request.events[i].flags = PMC_EVENT_F_MERGED;
		if (caps.kind >= PMC_PMU_POWER8) {
			request.events[i].config = 0x10002 + 2 * i;
		} else {
			request.events[i].config |= (uint64_t)i << 24;
			request.events[i].counters = 1;
		}
	}
	refused("33 turns", &request, ENOSPC, "over 32 turns");
	request.nr_events--;
	pmc_session_free(granted("32 turns", &request));
}

static void test_sessions(void)
{
	struct pmc_request request = many(software(PMC_SW_TIME), 1);
	struct pmc_session *sessions[PMC_MAX_SESSIONS];

	for (int i = 0; i < PMC_MAX_SESSIONS; i++)
		sessions[i] = start_session(0);
	refused("17 sessions", &request, EBUSY, "16 sessions already");
	pmc_stop(sessions[3]);
	pmc_session_free(granted("one in the place of another", &request));
	for (int i = 0; i < PMC_MAX_SESSIONS; i++)
		pmc_session_free(sessions[i]);
}

static void test_targets(void)
{
	struct pmc_request request = many(software(PMC_SW_TIME), 1);
	uint32_t ids[PMC_MAX_TARGETS + 1];

	for (size_t i = 0; i < COUNT(ids); i++)
		ids[i] = (uint32_t)getpid();
	request.pids = request.tids = (struct pmc_ids){ ids, PMC_MAX_TARGETS };
	pmc_session_free(granted("1,024 processes and threads", &request));
	request.pids.n++;
	refused("1,025 processes", &request, ERANGE, "at most 1024");
	request.pids.n--;
	request.tids.n++;
	refused("1,025 threads", &request, ERANGE, "at most 1024");
}

/* What is mapped in vmalloc's space, which is all that is large in a session. */
static long long vmalloc_bytes(void)
{
	FILE *file = fopen("/proc/vmallocinfo", "re");
	long long bytes = 0, size;
	char line[300];

	if (!file)
		err(1, "/proc/vmallocinfo");
	while (fgets(line, sizeof(line), file))
		if (strstr(line, "[pmcmod]") && sscanf(line, "%*s %lld", &size))
			bytes += size;
	fclose(file);
	return bytes;
}

/* Stopped sessions are not counted, so only the cap keeps them from all memory. */
static void test_memory(uint32_t ring_size, uint64_t eighth)
{
	struct pmc_request request = many(software(PMC_SW_TIME), 1), unused;
	const long long before = vmalloc_bytes();
	const uint32_t self = (uint32_t)getpid();
	struct pmc_session *sessions[300];
	struct pmc_grant grant;
	uint64_t began = 0;
	size_t n = 0;
	int ret = 0;

	request.ring_size = ring_size;
	request.pids = (struct pmc_ids){ &self, 1 };
	while (!ret && n < COUNT(sessions) && vmalloc_bytes() - before < 2 * (long long)eighth) {
		sessions[n] = open_session(&unused);
		began = now_ms();
		ret = pmc_start(sessions[n], &request, &grant);
		if (!ret)
			pmc_stop(sessions[n]);
		n++;
	}
	check_refusal("more rings than an eighth of memory", began, -ret, ENOMEM,
		      pmc_error(sessions[n - 1]), "an eighth");
	/* Each refusal could leave a set of targets behind. */
	for (int i = 0; i < 32 && n < COUNT(sessions); i++) {
		sessions[n] = open_session(&unused);
		pmc_start(sessions[n++], &request, &grant);
	}
	at_least("MiB to spare, with an eighth more for tables",
		 ((long long)(eighth + eighth / 8) + before - vmalloc_bytes()) / (long long)MIB, 0);
	while (n--)
		pmc_session_free(sessions[n]);
	pmc_session_free(granted("which all comes back", &request));
}

struct names {
	char comm[16];
	size_t longest;
	unsigned int name_only;
};

static void note_names(const struct pmc_record *record, int cpu, void *data)
{
	struct names *names = data;

	if (record->type == PMC_RECORD_COMM)
		memcpy(names->comm, ((const struct pmc_record_task *)record)->comm,
		       sizeof(names->comm));
	if (record->type != PMC_RECORD_MAP)
		return;
	if (record->size > names->longest)
		names->longest = record->size;
	names->name_only += record->misc & PMC_MAP_NAME_ONLY && !strcmp(pmc_text(record), "code");
}

/* Maps a file whose path has @length bytes. */
static void map_deep_file(size_t length)
{
	char name[NAME_MAX] = "";
	int fd;

	if (chdir("/tmp"))
		err(1, "/tmp");
	for (length -= strlen("/tmp/code"); length; length -= strlen(name) + 1) {
		memset(name, 0, sizeof(name));
		memset(name, 'd', length > 200 ? 99 : length - 1);
		mkdir(name, 0700);
		if (chdir(name))
			err(1, "chdir");
	}
	fd = open("code", O_RDWR | O_CREAT, 0700);
	if (mmap(NULL, 1, PROT_READ | PROT_EXEC, MAP_PRIVATE, fd, 0) == MAP_FAILED)
		err(1, "mmap");
	close(fd);
}

static void test_names(void)
{
	struct pmc_request request = many(software(PMC_SW_TIME), 1);
	const uint32_t self = (uint32_t)getpid();
	struct names names = { 0 };
	struct audit audit = { .request = &request, .also = note_names, .data = &names };

	request.pids = (struct pmc_ids){ &self, 1 };
	request.side_band = PMC_SIDE_TASKS | PMC_SIDE_CODE;
	audit.session = granted("a side band", &request);
	prctl(PR_SET_NAME, "fifteen letters and more");
	map_deep_file(PATH_MAX - 1);
	map_deep_file(PATH_MAX);
	audit_report("its records are sound", &audit);
	is("a task's name is cut", strcmp(names.comm, "fifteen letters"), 0);
	is("the longest path is whole", (long long)names.longest,
	   sizeof(struct pmc_record_map) + sizeof(struct pmc_map_user) + PATH_MAX);
	is("of a longer one, the last part is left", names.name_only, 1);
	pmc_session_free(audit.session);
}

void test_limits(void)
{
	const uint32_t self = (uint32_t)getpid();
	struct pmc_session *staying;
	struct pmc_request request;
	struct sysinfo info;
	uint64_t eighth;

	test_events();
	test_turns();
	test_sessions();
	test_targets();
	test_names();

	sysinfo(&info);
	eighth = (uint64_t)info.totalram * info.mem_unit / 8;
	if (eighth > 256 * MIB) {
		puts("skip - the cap on memory: filling it would take too long here");
		return;
	}
	/* Beside one that keeps the hooks, the others start much sooner. */
	staying = open_session(&request);
	request.pids = (struct pmc_ids){ &self, 1 };
	must_start(staying, &request);
	test_memory(4 * MIB, eighth);
	test_memory((uint32_t)sysconf(_SC_PAGESIZE), eighth);
	pmc_session_free(staying);
}
