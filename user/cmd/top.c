// SPDX-License-Identifier: GPL-2.0-only
/* pmcread top: what record and report do, an interval at a time and with no file. */
#include <stdlib.h>

#include "commands.h"
#include "run/backlog.h"
#include "run/notices.h"
#include "run/profile-run.h"
#include "symbol/embed.h"
#include "tui/top-view.h"
#include "util/text.h"

#define USUAL_LIMIT 20

struct top {
	struct profiler profiler; /* first, so that one leads to the other */
	struct pool pool;
	struct witness witness;
	struct backlog backlog;
	struct annex annex;
	struct top_view view;
	struct printout printout;
	struct notes said;
};

static void keep(const struct pmc_record *record, int cpu, void *data)
{
	annex_take(&((struct top *)data)->annex, record, cpu);
	profiler_take(record, cpu, data);
}

static void take(const struct pmc_record *record, int cpu, void *data)
{
	backlog_pass(&((struct top *)data)->backlog, record, cpu, keep);
}

static void settle(struct run *run)
{
	backlog_settle(&((struct top *)run)->backlog, keep);
}

/* Beside CSV and JSON, what has been said once is not said at each interval. */
static void print_notes(struct top *top, const struct notes *notes)
{
	for (size_t i = 0; i < notes->n; i++) {
		size_t before = top->said.n;
		bool is_tally = !i;

		if (!is_tally)
			notes_add(&top->said, xstrdup(notes->lines[i]));
		if (top->printout.format == FORMAT_TABLE ||
		    top->said.n > before ||
		    (is_tally && samples_lost(&top->printout.tally->lost)))
			printout_note(&top->printout, notes->lines[i]);
	}
}

static bool print_interval(struct top *top)
{
	const struct profile *profile = &top->profiler.profile;
	const struct model *model = profile->model;
	struct run *run = &top->profiler.run;
	struct query query = profiler_query(run->options, profile->has_vms);
	uint64_t events = shown_events(model->events, profile->choice->topic);
	struct notes notes = { 0 };
	struct ranking ranking;
	char time[NUMBER_SIZE];

	notes_add_profile(&notes, profile, shows_names(&query));
	top->printout.notes = &notes;
	top->printout.time =
		(double)(model->to - model->start_time) / NSEC_PER_SEC;
	if (top->printout.format == FORMAT_TABLE)
		fprintf(top->printout.out, "%sAt %s s\n",
			run->output.printed ? "\n" : "",
			format_decimal(time, top->printout.time, 3));
	run->output.printed = true;
	print_notes(top, &notes);
	for (; events; events &= events - 1) {
		ranking_build(&ranking, profile, &query, first_event(events));
		printout_put_ranking(&top->printout, &ranking);
		ranking_free(&ranking);
	}
	top->printout.notes = NULL;
	notes_free(&notes);
	return run_flush_output(run);
}

static bool show_interval(struct run *run)
{
	struct top *top = (struct top *)run;
	struct profile *profile = &top->profiler.profile;
	struct model *model = &run->feed.model;

	profile_clear(profile);
	pool_free(&top->pool);
	if (spaces_sweep_is_due(&profile->spaces)) {
		namer_need_images(&profile->namer);
		spaces_sweep(&profile->spaces);
	}
	profiler_catch_up(&top->profiler, model->to);
	backlog_begin(&top->backlog);
	annex_send(&top->annex, model->to,
		   (struct sink){ profile_feed, profile });
	profile_name(profile);
	backlog_end(&top->backlog);
	if (run->screen) {
		top->view.ready = true;
		screen_update(run->screen);
	} else if (!print_interval(top)) {
		return false;
	}
	return true;
}

static void watch(struct top *top)
{
	struct run *run = &top->profiler.run;
	const struct options *options = run->options;
	const struct filter *vms = top->profiler.selection.vms;

	if (!run_init(run) || !run_start(run))
		return;
	settle(run);
	if (vms && !options->command)
		notice_missing_vms(&run->feed.model, vms, false);
	top->printout = printout_of(&top->profiler, NULL);
	top->printout.limit = top->printout.limit ? top->printout.limit :
						    USUAL_LIMIT;
	top->view = (struct top_view){ .profile = &top->profiler.profile,
				       .query = options->profile.query,
				       .usual = !options->profile.sort_given };
	if (run_wants_screen(run)) {
		top->profiler.profile.keys |= TOP_KEYS;
		run->screen = screen_open_panel(top_panel(&top->view));
	}
	if (run_finish(run) && vms && vms->n &&
	    notice_missing_vms(&run->feed.model, vms, true) &&
	    !options->command)
		run->status = EXIT_FAILURE;
}

int cmd_top(struct options *options)
{
	struct top *top = xcalloc(1, sizeof(*top));
	int status;

	witness_init(&top->witness);
	annex_init(&top->annex, &top->witness);
	profiler_init(&top->profiler, options, &top->pool);
	top->backlog = (struct backlog){ .run = &top->profiler.run,
					 .witness = &top->witness,
					 .hurried = true };
	top->profiler.run.tap = take;
	top->profiler.run.after_drain = settle;
	top->profiler.run.on_interval = show_interval;
	watch(top);
	status = profiler_free(&top->profiler);
	annex_free(&top->annex);
	witness_free(&top->witness);
	pool_free(&top->pool);
	notes_free(&top->said);
	free(top);
	return status;
}
