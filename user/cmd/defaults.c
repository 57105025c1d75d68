// SPDX-License-Identifier: GPL-2.0-only
#include "options.h"
#include "util/util.h"
#include "view/records.h"

#define VM_EVENTS "cycles,instructions,llc-misses"
#define VM_INTERVAL_MS 1000
#define DUMP_INTERVAL_MS 100
#define DUMP_FREQUENCY 1000

static bool names_nothing(const struct event_list *events)
{
	return !events->n && !events->asked_metrics &&
	       !events->optional_metrics;
}

static char *add_optional(struct event_list *events, const char *names)
{
	unsigned int first = events->n;
	char *error = events_parse(events, names);

	while (first < events->n)
		events->events[first++].optional = true;
	return error;
}

/* Those of perf stat, in its order and under its names. */
static void add_stat_events(struct options *options)
{
	struct event_list *events = &options->events;

	events_parse(events, has_targets(options) ? "task-clock" : "cpu-clock");
	events_parse(events,
		     "context-switches,cpu-migrations,page-faults,cycles");
	add_optional(events, "stalled-cycles-frontend,stalled-cycles-backend");
	events_parse(events, "instructions,branches,branch-misses");
}

static const char *stat_conflict(const struct options *options)
{
	if (options->all_cpus && (options->pids.n || options->tids.n))
		return "-a counts every task; drop it, or -p and -t";
	if (options->separator && options->format_given)
		return "-x and --format each choose a format; drop one";
	if (options->runs && !options->command)
		return "-r repeats a COMMAND; name one";
	if (options->runs && options->interval_ms)
		return "-r gives the mean of totals; drop it, or -I";
	if (options->runs && options->grouping == BY_THREAD)
		return "each of -r's runs has other threads; drop it, or --per-thread";
	return NULL;
}

static char *complete_stat(struct options *options)
{
	const char *conflict = stat_conflict(options);

	if (conflict)
		return xstrdup(conflict);
	options->events.layout.merged = true;
	if (names_nothing(&options->events))
		add_stat_events(options);
	if (!options->detailed)
		return NULL;
	return events_parse(
		&options->events,
		"L1-dcache-loads,L1-dcache-load-misses,LLC-loads,LLC-load-misses");
}

static const char *dump_conflict(const struct options *options)
{
	const struct sampling *sampling = &options->events.sampling;

	if (sampling->period && sampling->frequency)
		return "-c and -F each set how often to sample; drop one";
	if ((options->all_cpus || options->grouping == BY_VM) &&
	    (options->pids.n || options->tids.n))
		return "-p and -t choose tasks, as -a and --vm do; drop one";
	if (options->format == FORMAT_CSV)
		return "the records have different fields, so there is no CSV; choose text or json";
	return NULL;
}

static char *complete_dump(struct options *options)
{
	struct sampling *sampling = &options->events.sampling;
	const char *conflict = dump_conflict(options);
	bool counts = options->events.nr_typed;

	if (conflict)
		return xstrdup(conflict);
	if (!counts && options->line_types == 1U << PMC_RECORD_COUNTS)
		return xstrdup(
			"nothing is counted; name the events with --also-count");
	if (!sampling->period && !sampling->frequency)
		sampling->frequency = DUMP_FREQUENCY;
	if (!options->line_types)
		options->line_types = ~(1U << PMC_RECORD_MARKER);
	if (!counts)
		options->line_types &= ~(1U << PMC_RECORD_COUNTS);
	else if (options->grouping != BY_VM)
		options->grouping = BY_THREAD;
	options->interval_ms = DUMP_INTERVAL_MS;
	return NULL;
}

char *options_complete(struct options *options)
{
	if (options->id == COMMAND_STAT)
		return complete_stat(options);
	if (options->id == COMMAND_DUMP)
		return complete_dump(options);
	if (!options->command && !options->interval_ms)
		options->interval_ms = VM_INTERVAL_MS;
	if (options->id == COMMAND_VM && names_nothing(&options->events))
		return events_parse(&options->events, VM_EVENTS);
	return NULL;
}
