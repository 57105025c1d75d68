// SPDX-License-Identifier: GPL-2.0-only
/* pmcread stat */
#include <stdlib.h>
#include <string.h>

#include "commands.h"
#include "model/repeat.h"
#include "run.h"
#include "util/util.h"

static void build(struct run *run, struct report *report, enum span span)
{
	const struct feed *feed = &run->feed;

	report_build(report, &feed->model, span, NULL, false);
	report->what = feed->description.what;
	report->has_usage = feed->has_usage;
	report->user_ns = feed->user_ns;
	report->system_ns = feed->system_ns;
}

static bool print_interval(struct run *run)
{
	struct report report;
	bool printed;

	build(run, &report, SPAN_INTERVAL);
	printed = run_print(run, &report);
	report_free(&report);
	return printed;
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
		if (runs && (!run->ending.interrupted || !repeat.runs))
			repeat_add(&repeat, &report);
		/* A signal that came between two runs would reach no child. */
		ending_check(&run->ending);
	} while (repeat.runs < runs && !run->ending.interrupted);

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

	if (run_init(&run))
		count(&run);
	return run_free(&run);
}
