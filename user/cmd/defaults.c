// SPDX-License-Identifier: GPL-2.0-only
#include "options.h"
#include "util/util.h"

#define VM_EVENTS "cycles,instructions,llc-misses"
#define VM_INTERVAL_MS 1000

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

char *options_complete(struct options *options)
{
	if (options->id == COMMAND_STAT)
		return complete_stat(options);
	if (!options->command && !options->interval_ms)
		options->interval_ms = VM_INTERVAL_MS;
	if (options->id == COMMAND_VM && names_nothing(&options->events))
		return events_parse(&options->events, VM_EVENTS);
	return NULL;
}
