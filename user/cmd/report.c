// SPDX-License-Identifier: GPL-2.0-only
/* pmcread report */
#include <stdlib.h>

#include "commands.h"
#include "run/profile-run.h"
#include "util/text.h"

static void print_heading(const struct profiler *profiler,
			  const struct printout *printout)
{
	const struct feed *feed = &profiler->run.feed;
	uint64_t ns = feed->model.to - feed->model.start_time;
	char *title = description_title(&feed->description);
	char span[NUMBER_SIZE], *line;

	line = xasprintf("Profile of %s, over %s s", title,
			 format_decimal(span, (double)ns / NSEC_PER_SEC, 3));
	if (printout->format == FORMAT_TABLE)
		printout_note(printout, line);
	free(line);
	free(title);
	printout_notes(printout);
}

static void report(struct profiler *profiler, uint64_t events)
{
	const struct profile *profile = &profiler->profile;
	struct run *run = &profiler->run;
	struct query query = profiler_query(run->options, profile->has_vms);
	struct notes notes = { 0 };
	struct printout printout = printout_of(profiler, &notes);
	struct ranking ranking;
	size_t rows = 0;

	query.limit = printout.limit;
	notes_add_profile(&notes, profile, shows_names(&query));
	print_heading(profiler, &printout);
	for (; events; events &= events - 1) {
		ranking_build(&ranking, profile, &query, first_event(events));
		printout_put_ranking(&printout, &ranking);
		rows += ranking.rows.n;
		ranking_free(&ranking);
	}
	notes_free(&notes);
	if (!run_flush_output(run))
		return;
	if (profiler_explain(profiler))
		run->status = EXIT_FAILURE;
	else if (query.relation && !rows)
		run_fail(
			run, EXIT_FAILURE,
			xasprintf(
				"no stack has a function '%s'; --sort symbol shows which there are",
				query.function));
}

int cmd_report(struct options *options)
{
	struct profiler *profiler = xcalloc(1, sizeof(*profiler));
	struct pool pool = { 0 };
	uint64_t events;
	int status;

	profiler_init(profiler, options, &pool);
	if (profiler_read(profiler, &events))
		report(profiler, events);
	status = profiler_free(profiler);
	pool_free(&pool);
	free(profiler);
	return status;
}
