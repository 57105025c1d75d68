// SPDX-License-Identifier: GPL-2.0-only
/* pmcread stat */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

#include "commands.h"
#include "count/repeat.h"
#include "run/run.h"
#include "util/text.h"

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
	const struct options *options = run->options;
	struct report report;
	bool printed;

	build(run, &report, SPAN_INTERVAL);
	printed = run_print(run, &report);
	report_free(&report);
	/* A cgroup that is forgotten and then removed could not be named again. */
	if (options->separator && tells_tasks_apart(options->grouping))
		aggr_table_prune(
			&run->dispatch.model.aggrs,
			options->grouping == BY_CGROUP ? cgroup_exists : NULL,
			run->live.cgroup_mount);
	return printed;
}

/* The module sees only the unified hierarchy, where those of v1 leave no trace. */
static bool can_tell_cgroups(struct run *run)
{
	size_t len;
	char *memberships = read_file(AT_FDCWD, "/proc/self/cgroup", &len);
	char *mount = cgroups_mount();
	bool v1 = memberships && cgroups_have_v1(memberships);
	bool useless = v1 && !(mount && cgroups_are_populated(mount));

	if (useless)
		run_fail(
			run, EXIT_FAILURE,
			xstrdup("--per-cgroup knows only cgroup v2, and this host keeps its tasks in v1; count a group with -p $(paste -sd, GROUP/cgroup.procs), or boot with systemd.unified_cgroup_hierarchy=1 or cgroup_no_v1=all"));
	else if (v1)
		notice("the rows are the cgroups of v2, under %s; those of v1 are not told apart",
		       mount);
	else if (!mount)
		notice("cgroup v2 is not mounted, so the rows have no paths; see cgroups(7)");
	free(mount);
	free(memberships);
	return !useless;
}

/* A run that a signal cut short would spoil the mean of the others. */
static void count(struct run *run)
{
	uint64_t runs = run->options->runs;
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

int cmd_stat(struct options *options)
{
	struct run run = { .options = options,
			   .view = options->separator ? view_separated :
							view_stat,
			   .on_interval = print_interval };

	if (run_init(&run) &&
	    (options->grouping != BY_CGROUP || can_tell_cgroups(&run)))
		count(&run);
	return run_free(&run);
}
