// SPDX-License-Identifier: GPL-2.0-only

#include "notices.h"
#include "profile-run.h"
#include "util/text.h"

void profiler_take(const struct pmc_record *record, int cpu, void *data)
{
	const struct run *run = data;

	if (record->type == PMC_RECORD_SWITCH && !run->options->events.sampling.off_cpu)
		return;
	if (record->type != PMC_RECORD_COUNTS && record->type != PMC_RECORD_WAKEUP &&
	    record->type != PMC_RECORD_INTERRUPT)
		run_queue(record, cpu, data);
}

void profiler_init(struct profiler *profiler, struct profile_options *asked, bool stacks,
		   struct strpool *pool)
{
	struct options *options = &asked->common;
	struct profile *profile = &profiler->profile;
	struct run *run = &profiler->run;

	run->options = options;
	run->on_record = profiler_take;
	run->in_order = (struct sink){ profile_feed, profile };
	run->times_sleeps = true;
	run->doing = "reading";
	profiler->asked = asked;
	profiler->selection = options_selection(options);

	profile->pool = pool;
	profile->model = &run->dispatch.model;
	profile->caps = &run->dispatch.header.caps;
	profile->choice = &asked->choice;
	profile->selection = &profiler->selection;
	profile->keys = query_keys(&asked->query);
	profile->stacks = stacks && asked->choice.kind == PROFILE_CODE &&
			  (!asked->self_only || asked->query.relation);
	profile->live = !options->input;
	profile->on_progress = options->input ? progress_show : NULL;
	profile_init(profile);
}

bool profiler_read(struct profiler *profiler, uint64_t *events)
{
	struct run *run = &profiler->run;

	if (!run_init(run) || !run_start(run) ||
	    !run_check(run,
		       choose_events(&run->options->events, profiler->profile.choice, events)) ||
	    !run_finish(run))
		return false;
	profile_name(&profiler->profile);
	return true;
}

void profiler_page(struct profiler *profiler)
{
	const struct profile_options *asked = profiler->asked;

	if (!asked->no_pager && !asked->common.output && asked->common.format == FORMAT_TABLE)
		run_open_pager(&profiler->run);
}

struct query profiler_query(const struct profiler *profiler, bool are_vms)
{
	const struct profile_options *asked = profiler->asked;

	return asked->sort_given || are_vms || asked->common.format != FORMAT_TABLE ?
		       asked->query :
		       query_without(asked->query, KEY_VM);
}

bool profiler_explain(struct profiler *profiler)
{
	const struct query *query = &profiler->asked->query;
	const struct profile *profile = &profiler->profile;
	struct notes notes = { 0 };

	if (profile->stats.samples && profile->stacks && !profile->has_stacks &&
	    (query->relation || query->inclusive))
		notice("no sample has a stack, so there are no callers; record with -g");
	notes_add_emptiness(&notes, profile);
	notice_notes(&notes);
	return notice_selection(&profiler->selection, profile->model, &profile->stats);
}

struct hist_printer hist_printer_of(const struct profiler *profiler, const struct notes *notes)
{
	return (struct hist_printer){ .out = profiler->run.output.file,
				      .format = profiler->run.options->format,
				      .limit = profiler->asked->limit,
				      .least_share = profiler->asked->least_share,
				      .notes = notes,
				      .stats = &profiler->profile.stats };
}

int profiler_free(struct profiler *profiler)
{
	profile_free(&profiler->profile);
	return run_free(&profiler->run);
}
