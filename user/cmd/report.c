// SPDX-License-Identifier: GPL-2.0-only
/* pmcread report */
#include <stdlib.h>

#include "commands.h"
#include "run/profile-run.h"
#include "util/text.h"

static void print_heading(const struct profiler *profiler, const struct hist_printer *printer)
{
	const struct dispatch *dispatch = &profiler->run.dispatch;
	uint64_t ns = dispatch->model.to - dispatch->model.start_time;
	char *title autofree = header_title(&dispatch->header);
	char span[NUMBER_SIZE];
	char *line autofree =
		xasprintf("Profile of %s, over %s s", title, format_decimal(span, seconds(ns), 3));

	if (printer->format == FORMAT_TABLE)
		hist_printer_note(printer, line);
	hist_printer_notes(printer);
}

static void report(struct profiler *profiler, uint64_t events)
{
	const struct profile *profile = &profiler->profile;
	struct run *run = &profiler->run;
	struct query query = profiler_query(profiler, profile->has_vms);
	struct notes notes = { 0 };
	struct hist_printer printer = hist_printer_of(profiler, &notes);
	struct hist hist;
	size_t rows = 0;

	query.limit = printer.limit;
	notes_add_profile(&notes, profile, shows_names(&query));
	print_heading(profiler, &printer);
	for (; events; events &= events - 1) {
		hist_build(&hist, profile, &query, first_event(events));
		hist_printer_put(&printer, &hist);
		rows += hist.rows.n;
		hist_free(&hist);
	}
	notes_free(&notes);
	if (!run_flush_output(run))
		return;
	if (profiler_explain(profiler))
		run->status = EXIT_FAILURE;
	else if (query.relation && !rows)
		run_fail(run, "no stack has a function '%s'; --sort symbol shows which there are",
			 query.function);
}

static int report_main(struct options *options)
{
	struct profile_options *asked = profile_options_of(options);
	struct profiler *profiler autofree = xcalloc(1, sizeof(*profiler));
	struct strpool pool = { 0 };
	uint64_t events;
	int status;

	profiler_init(profiler, asked, query_keys(&asked->query) >= KEY(KEY_MODE), &pool);
	if (profiler_read(profiler, &events))
		report(profiler, events);
	status = profiler_free(profiler);
	strpool_free(&pool);
	return status;
}

static char *complete(struct options *options)
{
	if (options->has_operands || options->command)
		return xstrdup("report takes no operand; name the recording with -i");
	if (!options->input)
		options->input = RECORD_FILE;
	return profile_options_complete(profile_options_of(options), "vm,comm,dso,symbol");
}

/* clang-format off */
static const struct option_def report_options[] = {
	OPTION_RECORDING,
	OPTIONS_TABLE,
	OPTIONS_VIEWS,
	OPTION_SHOWN_EVENT("only this one of those that were sampled"),
	OPTIONS_RECORD_FILTER,
	OPTION_TIME,
	OPTIONS_SYMBOLS,
	{ 0 },
};

const struct cmd cmd_report = {
	.name = "report",
	.usage = "[OPTION]...",
	.summary = "show where a recording's samples are, by function, task or VM",
	.description =
		"Show where a recording's samples are: by default for each vm, comm, dso and symbol.\n",
	.needs = NEEDS_NOTHING,
	.options = report_options,
	.size = sizeof(struct profile_options),
	.behaviour = { .content = CONTENT_SAMPLES, .keep_vms = KEEP_ALL },
	.complete = complete,
	.free = profile_options_free,
	.run = report_main,
};
/* clang-format on */
