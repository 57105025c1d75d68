// SPDX-License-Identifier: GPL-2.0-only
/* pmcread stat */
#include <fcntl.h>
#include <string.h>

#include "commands.h"
#include "count/repeat.h"
#include "run/run.h"
#include "util/text.h"

#define MAX_RUNS 1000

struct stat_options {
	struct options common;
	unsigned int detailed; /* how often -d was given */
	uint64_t runs; /* 0 without -r */
	const char *separator;
};

static struct stat_options *own(struct options *options)
{
	return (struct stat_options *)options;
}

static void build(struct run *run, struct report *report, enum span span)
{
	const struct dispatch *dispatch = &run->dispatch;

	report_build(report, &dispatch->model, span, NULL, false);
	report->what = dispatch->header.what;
	report->has_usage = dispatch->has_usage;
	report->user_ns = dispatch->user_ns;
	report->system_ns = dispatch->system_ns;
}

/* With -x, no totals follow the intervals. */
static bool print_interval(struct run *run)
{
	struct options *options = run->options;
	struct report report;
	bool printed;

	build(run, &report, SPAN_INTERVAL);
	printed = run_print(run, &report);
	report_free(&report);
	/* A cgroup that is forgotten and then removed could not be named again. */
	if (own(options)->separator && tells_tasks_apart(options->grouping))
		aggr_table_prune(&run->dispatch.model.aggrs,
				 options->grouping == BY_CGROUP ? cgroup_exists : NULL,
				 run->live.cgroup_mount);
	return printed;
}

/* The module sees only the unified hierarchy, where those of v1 leave no trace. */
static bool can_tell_cgroups(struct run *run)
{
	char *memberships autofree = read_file(AT_FDCWD, "/proc/self/cgroup", NULL);
	char *mount autofree = cgroups_mount();
	bool v1 = memberships && cgroups_have_v1(memberships);
	bool useless = v1 && !(mount && cgroups_are_populated(mount));

	if (useless)
		run_fail(
			run,
			"--per-cgroup knows only cgroup v2, and this host keeps its tasks in v1; count a group with -p $(paste -sd, GROUP/cgroup.procs), or boot with systemd.unified_cgroup_hierarchy=1 or cgroup_no_v1=all");
	else if (v1)
		notice("the rows are the cgroups of v2, under %s; those of v1 are not told apart",
		       mount);
	else if (!mount)
		notice("cgroup v2 is not mounted, so the rows have no paths; see cgroups(7)");
	return !useless;
}

/* A run that a signal cut short would spoil the mean of the others. */
static void count(struct run *run)
{
	uint64_t runs = own(run->options)->runs;
	struct repeat repeat = { 0 };
	struct report report = { 0 };
	bool counted;

	do {
		report_free(&report);
		counted = run_start(run) && run_finish(run);
		if (!counted)
			break;
		build(run, &report, SPAN_TOTAL);
		if (runs && (!run->workload.interrupted || !repeat.runs))
			repeat_add(&repeat, &report);
		/* A signal that came between two runs would reach no child. */
		workload_check(&run->workload);
	} while (repeat.runs < runs && !run->workload.interrupted);

	if (counted && runs)
		repeat_finish(&repeat, &report);
	if (counted)
		run_print(run, &report);
	report_free(&report);
	repeat_free(&repeat);
}

static int stat_main(struct options *options)
{
	struct run run = { .options = options,
			   .view = own(options)->separator ? view_separated : view_stat,
			   .on_interval = print_interval,
			   .output.separator = own(options)->separator };

	if (run_init(&run) && (options->grouping != BY_CGROUP || can_tell_cgroups(&run)))
		count(&run);
	return run_free(&run);
}

static char *parse_runs(struct options *options, const char *text)
{
	if (parse_number(text, 1, MAX_RUNS, &own(options)->runs))
		return NULL;
	return xasprintf("-r takes a number from 1 to %d, not '%s'", MAX_RUNS, text);
}

/* As in perf, a tab may be spelled out. */
static char *parse_separator(struct options *options, const char *text)
{
	own(options)->separator = strcmp(text, "\\t") != 0 ? text : "\t";
	return *text ? NULL : xstrdup("-x needs a separator, as in -x,");
}

static char *set_grouping(struct options *options, enum grouping grouping)
{
	if (options->grouping != BY_NOTHING && options->grouping != grouping)
		return xstrdup("choose one of --per-thread, --per-cpu and --per-cgroup");
	options->grouping = grouping;
	return NULL;
}

static char *parse_per_thread(struct options *options, const char *text)
{
	return set_grouping(options, BY_THREAD);
}

static char *parse_per_cpu(struct options *options, const char *text)
{
	return set_grouping(options, BY_CPU);
}

static char *parse_per_cgroup(struct options *options, const char *text)
{
	return set_grouping(options, BY_CGROUP);
}

static char *parse_detailed(struct options *options, const char *text)
{
	own(options)->detailed++;
	return NULL;
}

static char *parse_json(struct options *options, const char *text)
{
	return parse_format(options, "json");
}

static char *parse_topdown(struct options *options, const char *text)
{
	return parse_metrics(options, "topdown");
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
	events_parse(events, "context-switches,cpu-migrations,page-faults,cycles");
	add_optional(events, "stalled-cycles-frontend,stalled-cycles-backend");
	events_parse(events, "instructions,branches,branch-misses");
}

static char *add_details(struct event_list *events, unsigned int level)
{
	char *error = events_parse(
		events, "L1-dcache-loads,L1-dcache-load-misses,LLC-loads,LLC-load-misses");

	if (!error && level > 1)
		error = add_optional(
			events,
			"L1-icache-loads,L1-icache-load-misses,dTLB-loads,dTLB-load-misses,iTLB-loads,iTLB-load-misses");
	if (!error && level > 2)
		error = add_optional(events, "L1-dcache-prefetches,L1-dcache-prefetch-misses");
	return error;
}

static const char *conflict_of(struct options *options)
{
	if (options->all_cpus && (options->pids.n || options->tids.n))
		return "-a counts every task; drop it, or -p and -t";
	if (own(options)->separator && options->format_given)
		return "-x and --format each choose a format; drop one";
	if (own(options)->runs && !options->command)
		return "-r repeats a COMMAND; name one";
	if (own(options)->runs && options->interval_ms)
		return "-r gives the mean of totals; drop it, or -I";
	if (own(options)->runs && options->grouping == BY_THREAD)
		return "each of -r's runs has other threads; drop it, or --per-thread";
	return NULL;
}

static char *check_input(struct options *options)
{
	char *error = options_check_input(options);

	if (error || !options->input)
		return error;
	if (own(options)->detailed)
		return refuse_for_input("a choice of events");
	if (options->grouping == BY_CGROUP)
		return xstrdup("a recording has no cgroups; use --per-thread, or count live");
	return NULL;
}

static char *complete(struct options *options)
{
	char *error = check_input(options);

	if (!error && conflict_of(options))
		error = xstrdup(conflict_of(options));
	if (error || options->input)
		return error;
	/* As with perf stat, standard output is then the command's. */
	options->behaviour.to_stderr = options->command && !options->format_given &&
				       !own(options)->separator && !options->output;
	options->events.layout.merged = true;
	if (options_name_no_event(options))
		add_stat_events(options);
	return own(options)->detailed ? add_details(&options->events, own(options)->detailed) :
					NULL;
}

/* clang-format off */
static const struct option_def stat_options[] = {
	OPTIONS_TARGETS,
	OPT_CALLBACK(0, "per-thread", NULL, parse_per_thread, "a row for each thread"),
	OPT_CALLBACK('A', "per-cpu", NULL, parse_per_cpu, "a row for each CPU"),
	OPT_CALLBACK(0, "no-aggr", NULL, parse_per_cpu, NULL),
	OPT_CALLBACK(0, "per-cgroup", NULL, parse_per_cgroup, "a row for each cgroup"),
	OPT_CALLBACK('r', "repeat", "N", parse_runs, "run COMMAND N times; print the mean and its error"),
	OPT_CALLBACK('d', "detailed", NULL, parse_detailed,
	  "add the L1 and last-level cache events;\n"
	  "twice, the TLBs' too; three times, prefetches"),
	OPT_CALLBACK('x', "field-separator", "S", parse_separator, "print the fields of perf stat -x"),
	OPT_CALLBACK('j', "json-output", NULL, parse_json, "the same as --format json"),
	OPT_CALLBACK(0, "topdown", NULL, parse_topdown, "the same as -M topdown"),
	OPTIONS_COUNTING,
	{ 0 },
};

const struct cmd cmd_stat = {
	.name = "stat",
	.usage = "[OPTION]... [COMMAND...]",
	.summary = "count for a command, for running tasks, or for the whole host",
	.description =
		"Count for COMMAND and its children. With -p, -t, -a or -C, count for those, until\n"
		"they end or pmcread is interrupted, or for as long as COMMAND runs.\n"
		"With COMMAND and no --format, -x or -o, the table goes to standard error.\n",
	.needs = NEEDS_MODULE,
	.options = stat_options,
	.size = sizeof(struct stat_options),
	.behaviour = { .content = CONTENT_COUNTS, .rows = true, .streams = true,
		       .unnamed_vms = true, .keep_vms = KEEP_NONE },
	.takes_command = true,
	.complete = complete,
	.run = stat_main,
};
/* clang-format on */
