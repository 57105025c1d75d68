// SPDX-License-Identifier: GPL-2.0-only
/* The names of events that are no vendor's. */
#include <string.h>

#include "encoding.h"
#include "util/util.h"

#define HARDWARE(name, alias, text)                    \
	{                                              \
		name, alias, text, GENERIC_HARDWARE, 0 \
	}
#define SOFTWARE(name, alias, event, text)                 \
	{                                                  \
		name, alias, text, GENERIC_SOFTWARE, event \
	}
#define PERF_ONLY(name, text)                          \
	{                                              \
		name, NULL, text, GENERIC_PERF_ONLY, 0 \
	}

const struct generic generic_events[] = {
	HARDWARE("cycles", "cpu-cycles", "core cycles, while not halted"),
	HARDWARE("instructions", NULL, "instructions retired"),
	HARDWARE("ref-cycles", NULL, "cycles at the nominal frequency, while not halted"),
	HARDWARE("bus-cycles", NULL, "cycles of the bus or crystal clock, while not halted"),
	HARDWARE("branches", "branch-instructions", "branches"),
	HARDWARE("branch-misses", NULL, "mispredicted branches"),
	HARDWARE("llc-references", NULL, "requests to the last-level cache"),
	HARDWARE("llc-misses", NULL, "misses of the last-level cache"),
	HARDWARE("cache-references", NULL, "as in perf, whose cache level differs by CPU"),
	HARDWARE("cache-misses", NULL, "as in perf, whose cache level differs by CPU"),
	HARDWARE("stalled-cycles-frontend", "idle-cycles-frontend",
		 "cycles in which the front end delivered nothing"),
	HARDWARE("stalled-cycles-backend", "idle-cycles-backend",
		 "cycles in which the back end was stalled"),
	SOFTWARE("task-clock", "cpu-clock", PMC_SW_TIME, "nanoseconds on a CPU"),
	SOFTWARE("exits", NULL, PMC_SW_EXITS, "VM exits"),
	SOFTWARE("context-switches", "cs", PMC_SW_SWITCHES, "times that a task left its CPU"),
	SOFTWARE("cpu-migrations", "migrations", PMC_SW_MIGRATIONS, "moves to another CPU"),
	SOFTWARE(
		"page-faults", "faults", PMC_SW_FAULTS,
		"page faults that were served, as getrusage() has them: unlike in perf, also those of MAP_POPULATE, mlock() and KVM"),
	SOFTWARE("minor-faults", NULL, PMC_SW_MINOR_FAULTS,
		 "those of page-faults that took no I/O"),
	SOFTWARE("major-faults", NULL, PMC_SW_MAJOR_FAULTS, "those of page-faults that took I/O"),
	{ OFF_CPU_EVENT, NULL, "nanoseconds from going to sleep until running again; only sampled",
	  GENERIC_OFF_CPU, PMC_SW_SWITCHES },
	PERF_ONLY("alignment-faults", "unaligned accesses that were fixed up"),
	PERF_ONLY("emulation-faults", "instructions that were emulated"),
	PERF_ONLY("cgroup-switches", "switches to a task of another cgroup"),
	PERF_ONLY("duration_time", "elapsed time, which every report has"),
	PERF_ONLY("user_time", "user time, which stat prints for a command"),
	PERF_ONLY("system_time", "system time, which stat prints likewise"),
	{ 0 },
};

const struct generic *generic_find(const char *name)
{
	for (const struct generic *event = generic_events; event->name; event++)
		if (!strcasecmp(name, event->name) ||
		    (event->alias && !strcasecmp(name, event->alias)))
			return event;
	return NULL;
}

#define MAX_SPELLINGS 6

/* The usual spelling comes first; for an operation, then its plural. */
typedef const char *const spellings[MAX_SPELLINGS];

static spellings caches[] = {
	{ "L1-dcache", "l1-d", "l1d", "L1-data" },
	{ "L1-icache", "l1-i", "l1i", "L1-instruction" },
	{ "LLC" },
	{ "dTLB", "d-tlb", "Data-TLB" },
	{ "iTLB", "i-tlb", "Instruction-TLB" },
	{ "branch", "bpu", "btb", "bpc" },
	{ "node" },
	{ 0 },
};

static spellings operations[] = {
	{ "load", "loads", "read" },
	{ "store", "stores", "write" },
	{ "prefetch", "prefetches", "speculative-read", "speculative-load" },
	{ 0 },
};

static spellings results[] = {
	{ "refs", "Reference", "ops", "access" },
	{ "misses", "miss" },
	{ 0 },
};

/* Takes a word and its dash off @text. Returns its row, or -1. */
static int take_word(const char **text, spellings *words)
{
	for (int row = 0; words[row][0]; row++) {
		for (int i = 0; i < MAX_SPELLINGS && words[row][i]; i++) {
			size_t len = strlen(words[row][i]);

			if (strncasecmp(*text, words[row][i], len) != 0 ||
			    !strchr("-", (*text)[len]))
				continue;
			*text += len + !!(*text)[len];
			return row;
		}
	}
	return -1;
}

/* CACHE[-OPERATION][-RESULT], for loads and accesses unless it says otherwise. */
char *generic_cache_name(const char *name)
{
	int cache = take_word(&name, caches);
	int operation = take_word(&name, operations);
	bool misses = take_word(&name, results) == 1;

	if (cache < 0 || *name)
		return NULL;
	return xasprintf("%s-%s%s", caches[cache][0],
			 operations[operation < 0 ? 0 : operation][!misses],
			 misses ? "-misses" : "");
}
