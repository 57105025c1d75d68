// SPDX-License-Identifier: GPL-2.0-only
/* The formats of export that are made from a whole profile. */
#include <stdlib.h>

#include "print/hist-table.h"
#include "profile-formats.h"
#include "profile/calltree.h"
#include "util/progress.h"
#include "util/text.h"

struct graph {
	const struct export_job *job;
	graph_fn *write;
	struct strpool pool;
	struct profile profile;
};

static void *begin(const struct export_job *job, graph_fn *write)
{
	struct graph *graph = xcalloc(1, sizeof(*graph));
	struct profile *profile = &graph->profile;

	job->model->vms.needs.keep = KEEP_ALL;
	graph->job = job;
	graph->write = write;
	profile->pool = &graph->pool;
	profile->model = job->model;
	profile->caps = &job->header->caps;
	profile->choice = job->choice;
	profile->keys = CALLTREE_KEYS | (write == write_pprof ? KEY(KEY_PID) : 0);
	profile->stacks = write != write_gmon;
	profile->on_progress = progress_show;
	profile_init(profile);
	profile->symbolizer.lines = write == write_pprof;
	return graph;
}

static void dispatch(const struct pmc_record *record, int cpu, void *data)
{
	profile_feed(record, cpu, &((struct graph *)data)->profile);
}

static char *finish(struct graph *graph, uint64_t events)
{
	struct profile *profile = &graph->profile;
	unsigned int event = first_event(fired_events(profile, events));
	struct notes notes = { 0 };

	profile_name(profile);
	if (events & (events - 1))
		notice("this format holds one event, here %s; choose another with -e",
		       profile->model->events->events[event].name);
	notes_add_emptiness(&notes, profile);
	notes_add_doubts(&notes, profile, true);
	notice_notes(&notes);
	return graph->write(graph->job, profile, event);
}

static char *end(void *data)
{
	struct graph *graph = data;
	uint64_t events;
	char *error = choose_events(graph->job->model->events, graph->job->choice, &events);

	if (!error)
		error = finish(graph, events);
	profile_free(&graph->profile);
	strpool_free(&graph->pool);
	free(graph);
	return error;
}

static void *begin_folded(const struct export_job *job)
{
	return begin(job, write_folded);
}

static void *begin_flame_graph(const struct export_job *job)
{
	return begin(job, write_flame_graph);
}

static void *begin_gmon(const struct export_job *job)
{
	return begin(job, write_gmon);
}

static void *begin_pprof(const struct export_job *job)
{
	return begin(job, write_pprof);
}

const struct exporter export_folded = {
	.name = "folded",
	.file = "-",
	.output = EXPORT_TEXT,
	.takes_choice = true,
	.begin = begin_folded,
	.record = dispatch,
	.end = end,
};

const struct exporter export_flamegraph = {
	.name = "flamegraph",
	.file = "pmcread.svg",
	.output = EXPORT_TEXT,
	.takes_choice = true,
	.begin = begin_flame_graph,
	.record = dispatch,
	.end = end,
};

const struct exporter export_gmon = {
	.name = "gmon",
	.file = "pmcread.gmon",
	.output = EXPORT_DIRECTORY,
	.takes_choice = true,
	.begin = begin_gmon,
	.record = dispatch,
	.end = end,
};

const struct exporter export_pprof = {
	.name = "pprof",
	.file = "pmcread.pprof",
	.output = EXPORT_BINARY,
	.takes_choice = true,
	.begin = begin_pprof,
	.record = dispatch,
	.end = end,
};
