// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>

#include "dump/dump.h"
#include "options.h"
#include "util/util.h"

#define VM_EVENTS "cycles,instructions,llc-misses"
#define VM_INTERVAL_MS 1000
#define DUMP_INTERVAL_MS 100
#define USUAL_FREQUENCY 997 /* out of step with every kernel's tick */
#define RECORD_INTERVAL_MS 250
#define LONGEST_FLIGHT_INTERVAL_MS 1000
#define RECORD_RING_SIZE (256 * 1024)

#define TASK_LINES                                                         \
	(LINE(LINE_TASK) | LINE(PMC_RECORD_FORK) | LINE(PMC_RECORD_EXEC) | \
	 LINE(PMC_RECORD_EXIT) | LINE(PMC_RECORD_COMM))
#define CODE_LINES (LINE(PMC_RECORD_MAP) | LINE(PMC_RECORD_MODULE))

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

static char *add_details(struct event_list *events, unsigned int level)
{
	char *error = events_parse(
		events,
		"L1-dcache-loads,L1-dcache-load-misses,LLC-loads,LLC-load-misses");

	if (!error && level > 1)
		error = add_optional(
			events,
			"L1-icache-loads,L1-icache-load-misses,dTLB-loads,dTLB-load-misses,iTLB-loads,iTLB-load-misses");
	if (!error && level > 2)
		error = add_optional(
			events,
			"L1-dcache-prefetches,L1-dcache-prefetch-misses");
	return error;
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
	if (options->input)
		return NULL;
	options->events.layout.merged = true;
	if (names_nothing(&options->events))
		add_stat_events(options);
	if (!options->detailed)
		return NULL;
	return add_details(&options->events, options->detailed);
}

static const char *sampling_conflict(const struct options *options)
{
	const struct sampling *sampling = &options->events.sampling;

	if (sampling->period && sampling->frequency)
		return "-c and -F each set how often to sample; drop one";
	if ((options->all_cpus || options->grouping == BY_VM) &&
	    (options->pids.n || options->tids.n))
		return "-p and -t choose tasks, as -a and --vm do; drop one";
	if (options->format == FORMAT_CSV && options->id != COMMAND_TOP)
		return "the records have different fields, so there is no CSV; choose text or json";
	return NULL;
}

/* Naming the lines of switches or exits asks for them too. */
static uint32_t side_band_for(uint32_t lines, bool named)
{
	return (lines & (TASK_LINES | CODE_LINES) ? PMC_SIDE_TASKS : 0) |
	       (lines & CODE_LINES ? PMC_SIDE_CODE : 0) |
	       (lines & LINE(PMC_RECORD_PROGRAM) ? PMC_SIDE_PROGRAM : 0) |
	       (named && lines & LINE(PMC_RECORD_SWITCH) ? PMC_SIDE_SWITCHES :
							   0) |
	       (named && lines & LINE(PMC_RECORD_VM_EXIT) ? PMC_SIDE_EXITS : 0);
}

static char *complete_dump(struct options *options)
{
	uint32_t *lines = &options->line_types;
	bool named = *lines && *lines != ALL_LINES;
	bool counts = options->events.nr_typed || options->input;

	if (!counts && *lines == LINE(PMC_RECORD_COUNTS))
		return xstrdup(
			"nothing is counted; name the events with --also-count");
	if (!*lines)
		*lines = ALL_LINES & ~LINE(PMC_RECORD_MARKER) &
			 ~LINE(PMC_RECORD_PROGRAM);
	if (options->events.sampling.raw)
		*lines |= LINE(PMC_RECORD_PROGRAM);
	if (!counts)
		*lines &= ~LINE(PMC_RECORD_COUNTS);
	options->side_band |= side_band_for(*lines, named);
	options->interval_ms = DUMP_INTERVAL_MS;
	return NULL;
}

/* Guest and host are told apart only where that may be wanted: it takes counters. */
static char *complete_record(struct options *options)
{
	if (!options->output)
		options->output = RECORD_FILE;
	if (options->flight_size && !strcmp(options->output, "-"))
		return xstrdup(
			"--overwrite writes a file for each dump; give -o a name");
	if (options->flight_size &&
	    options->interval_ms > LONGEST_FLIGHT_INTERVAL_MS)
		return xasprintf(
			"--overwrite lets go of whole intervals; keep -I at %d or less",
			LONGEST_FLIGHT_INTERVAL_MS);
	if (!options->interval_ms)
		options->interval_ms = RECORD_INTERVAL_MS;
	if (!options->ring_size)
		options->ring_size = RECORD_RING_SIZE;
	options->side_band |=
		PMC_SIDE_TASKS | PMC_SIDE_CODE | PMC_SIDE_PROGRAM |
		(options->flight_size ? PMC_SIDE_ALL_SWITCHES : 0);
	options->events.layout.merged = has_targets(options);
	return NULL;
}

static char *complete_sampling(struct options *options)
{
	struct sampling *sampling = &options->events.sampling;
	const char *conflict = sampling_conflict(options);

	if (conflict)
		return xstrdup(conflict);
	if (!sampling->period && !sampling->frequency)
		sampling->frequency = USUAL_FREQUENCY;
	if (options->id == COMMAND_TOP)
		return profile_options_complete(options);
	return options->id == COMMAND_DUMP ? complete_dump(options) :
					     complete_record(options);
}

static char *complete_serve(struct options *options)
{
	if (options->command)
		return xstrdup(
			"serve runs until it is interrupted; drop the COMMAND");
	if (!options->interval_ms)
		options->interval_ms = VM_INTERVAL_MS;
	if (options->input || !names_nothing(&options->events))
		return NULL;
	return events_parse(&options->events, VM_EVENTS);
}

/* Returns what has no meaning for a recording. dump takes targets as filters. */
static const char *only_live(const struct options *options)
{
	const struct sampling *sampling = &options->events.sampling;

	if (options->command)
		return "a COMMAND";
	if (options->events.n || options->detailed)
		return "a choice of events";
	if (sampling->period || sampling->frequency || sampling->stacks ||
	    sampling->registers || options->side_band)
		return "how to sample and what to trace";
	if (options->ring_size)
		return "-m";
	if (options->id != COMMAND_DUMP &&
	    (options->pids.n || options->tids.n || options->cpus_given))
		return "a choice of tasks or CPUs";
	return NULL;
}

static char *complete_export(struct options *options)
{
	if (options->nr_patterns || options->command)
		return xstrdup(
			"export takes no operand; name the recording with -i, and the format with --to");
	if (!options->input)
		options->input = RECORD_FILE;
	options->interval_ms = RECORD_INTERVAL_MS;
	return NULL;
}

char *options_complete(struct options *options)
{
	if (options->id == COMMAND_EXPORT)
		return complete_export(options);
	if (options->id & (COMMAND_REPORT | COMMAND_DIFF))
		return profile_options_complete(options);
	if (options->input && only_live(options))
		return xasprintf(
			"-i reads what has been recorded; give %s to pmcread record instead",
			only_live(options));
	if (options->input && options->grouping == BY_CGROUP)
		return xstrdup(
			"a recording has no cgroups; use --per-thread, or count live");
	if (options->id == COMMAND_DOCTOR)
		return options->nr_patterns || options->command ||
				       options->format == FORMAT_CSV ?
			       xstrdup("doctor takes no operand, and prints text or json") :
			       NULL;
	if (options->id == COMMAND_SERVE)
		return complete_serve(options);
	if (options->id == COMMAND_STAT)
		return complete_stat(options);
	if (options->id & COMMANDS_SAMPLING)
		return complete_sampling(options);
	if (options->input)
		return NULL;
	if (!options->command && !options->interval_ms)
		options->interval_ms = VM_INTERVAL_MS;
	if (options->id == COMMAND_VM && names_nothing(&options->events))
		return events_parse(&options->events, VM_EVENTS);
	return NULL;
}

/* Sampling by the timer alone leaves the PMU to others, unless it is for VMs. */
char *options_complete_for(struct options *options, const struct pmc_caps *caps)
{
	struct event_list *events = &options->events;
	bool vms = options->grouping == BY_VM;

	if (options->id & COMMANDS_SAMPLING)
		samplers_add_default(events, caps);
	if (options->id != COMMAND_RECORD || events->nr_typed ||
	    events->asked_metrics || events->optional_metrics)
		return NULL;
	if (!vms)
		events_parse(events, "task-clock,context-switches,page-faults");
	return samplers_add_counts(events, VM_EVENTS, vms);
}

enum pmc_key options_key(const struct options *options)
{
	static const enum pmc_key keys[] = {
		[BY_VM] = PMC_KEY_VM,	      [BY_NOTHING] = PMC_KEY_NONE,
		[BY_CPU] = PMC_KEY_NONE,      [BY_THREAD] = PMC_KEY_THREAD,
		[BY_CGROUP] = PMC_KEY_CGROUP,
	};

	if (options->id & COMMANDS_SAMPLING && options->grouping != BY_VM)
		return PMC_KEY_THREAD;
	return keys[options->grouping];
}

/* Live, the module chooses tasks and CPUs, and follows what the tasks start. */
struct selection options_selection(const struct options *options)
{
	struct selection selection = {
		.vms = options->grouping == BY_VM ? &options->filter : NULL,
	};

	if (options->input) {
		selection.pids = ids_of(&options->pids);
		selection.tids = ids_of(&options->tids);
		selection.cpus = options->cpus_given ? &options->cpus : NULL;
	}
	return selection;
}
