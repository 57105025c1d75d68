// SPDX-License-Identifier: GPL-2.0-only
/* pmcread diff */
#include <stdlib.h>
#include <string.h>

#include "commands.h"
#include "run/profile-run.h"
#include "util/text.h"

struct diff_options {
	struct profile_options profile;
	const char *inputs[2];
};

static struct diff_options *own(struct options *options)
{
	return (struct diff_options *)options;
}

/* A recording fills in its options' events, so each has a copy. */
struct side {
	struct profiler profiler;
	struct profile_options options;
	uint64_t events;
};

static const char *event_name(const struct side *side, unsigned int event)
{
	return side->options.common.events.events[event].name;
}

static char *event_names(const struct side *side)
{
	char *names = NULL;

	for (uint64_t left = side->events; left; left &= left - 1)
		append_item(&names, event_name(side, first_event(left)));
	return names;
}

/* -1 if it has none of that name. */
static int counterpart(const struct side *side, const char *name)
{
	if (side->options.choice.kind == PROFILE_EXITS)
		return 0;
	for (uint64_t left = side->events; left; left &= left - 1)
		if (!strcasecmp(event_name(side, first_event(left)), name))
			return (int)first_event(left);
	return -1;
}

static char *nothing_in_common(const struct side *sides)
{
	char *before autofree = event_names(&sides[0]), *after autofree = event_names(&sides[1]);

	return xasprintf("%s sampled %s, and %s %s; record both with the same -e",
			 sides[0].options.common.input, before, sides[1].options.common.input,
			 after);
}

static void add_unmatched(struct notes *notes, const struct side *side, const struct side *other)
{
	for (uint64_t left = side->events; left; left &= left - 1) {
		const char *name = event_name(side, first_event(left));

		if (counterpart(other, name) < 0)
			notes_printf(notes, "only %s sampled %s, so that is left out",
				     side->options.common.input, name);
	}
}

static void add_notes(struct notes *notes, const struct side *side, const struct query *query)
{
	struct notes own = { 0 };

	notes_add_profile(&own, &side->profiler.profile, shows_names(query));
	for (size_t i = 0; i < own.n; i++)
		notes_printf(notes, "%s: %s", side->options.common.input, own.lines[i]);
	notes_free(&own);
}

/* Where one side has no samples, it has no shares. Returns whether both have. */
static bool compare_event(struct hist_printer *printer, const struct side *sides,
			  const struct query *query, const unsigned int *events)
{
	struct hist hists[2];
	bool both = true;

	for (int i = 0; i < 2; i++) {
		hist_build(&hists[i], &sides[i].profiler.profile, query, events[i]);
		both &= hists[i].events != 0;
		if (!hists[i].events)
			notice("%s has no samples of %s to compare", sides[i].options.common.input,
			       hists[i].event);
	}
	if (both) {
		hist_compare(&hists[1], &hists[0]);
		hist_printer_put(printer, &hists[1]);
	}
	hist_free(&hists[0]);
	hist_free(&hists[1]);
	return both;
}

static void compare(struct side *sides)
{
	struct run *run = &sides[1].profiler.run;
	struct query query =
		profiler_query(&sides[1].profiler, sides[0].profiler.profile.has_vms ||
							   sides[1].profiler.profile.has_vms);
	struct notes notes = { 0 };
	struct hist_printer printer = hist_printer_of(&sides[1].profiler, &notes);
	bool shared = false, shown = false;

	add_unmatched(&notes, &sides[0], &sides[1]);
	add_unmatched(&notes, &sides[1], &sides[0]);
	add_notes(&notes, &sides[0], &query);
	add_notes(&notes, &sides[1], &query);
	for (uint64_t left = sides[1].events; left; left &= left - 1) {
		unsigned int event = first_event(left);
		int earlier = counterpart(&sides[0], event_name(&sides[1], event));

		if (earlier < 0)
			continue;
		if (!shared) {
			profiler_page(&sides[1].profiler);
			printer.out = run->output.file;
			hist_printer_notes(&printer);
		}
		shared = true;
		shown |= compare_event(&printer, sides, &query,
				       (unsigned int[]){ (unsigned int)earlier, event });
	}
	notes_free(&notes);
	if (!run_check(run, shared ? NULL : nothing_in_common(sides)) || !run_flush_output(run))
		return;
	for (int i = 0; i < 2; i++)
		if (profiler_explain(&sides[i].profiler) || !shown)
			run->status = EXIT_FAILURE;
}

static int diff_main(struct options *options)
{
	const struct query *query = &own(options)->profile.query;
	bool stacks = query->inclusive && query_keys(query) >= KEY(KEY_MODE);
	struct side *sides autofree = xcalloc(2, sizeof(*sides));
	struct strpool pool = { 0 };
	int status = 0, begun = 0;
	bool read = true;

	for (; read && begun < 2; begun++) {
		struct side *side = &sides[begun];

		side->options = own(options)->profile;
		side->options.common.input = own(options)->inputs[begun];
		profiler_init(&side->profiler, &side->options, stacks, &pool);
		side->profiler.run.own_output = !begun;
		read = profiler_read(&side->profiler, &side->events);
	}
	/* The second has the output. */
	sides[1].profiler.run.damaged |= sides[0].profiler.run.damaged;
	if (read)
		compare(sides);
	while (begun--) {
		int own = profiler_free(&sides[begun].profiler);

		status = MAX(status, own);
		events_free(&sides[begun].options.common.events);
	}
	strpool_free(&pool);
	return status;
}

static char *add_input(struct options *options, const char *path)
{
	const char **inputs = own(options)->inputs;

	if (inputs[1])
		return xasprintf(
			"diff compares two recordings, and '%s' is a third; a VM is chosen as --vm=NAME",
			path);
	inputs[inputs[0] != NULL] = path;
	return NULL;
}

static char *complete(struct options *options)
{
	const char *const *inputs = own(options)->inputs;
	char *error = profile_options_complete(&own(options)->profile, "vm,dso,symbol");

	if (error)
		return error;
	if (!inputs[1])
		return xstrdup(
			"diff compares two recordings; name them, as in: pmcread diff before.data after.data");
	if (!strcmp(inputs[0], "-") && !strcmp(inputs[1], "-"))
		return xstrdup("only one of the recordings can come from standard input");
	return NULL;
}

/* clang-format off */
static const struct option_def diff_options[] = {
	OPTIONS_TABLE,
	OPTION_NO_PAGER,
	OPT_CALLBACK('d', "dsos", "NAMES", parse_dsos, NULL),
	OPTION_SHOWN_EVENT("only this one of those that were sampled"),
	OPTION_OFF_CPU("only the time for which tasks were blocked"),
	OPTIONS_RECORD_FILTER,
	OPTION_TIME,
	OPTIONS_SYMBOLS,
	{ 0 },
};

const struct cmd cmd_diff = {
	.name = "diff",
	.usage = "[OPTION]... BEFORE AFTER",
	.summary = "show what has changed between two recordings",
	.description =
		"Show whose events have changed most between two recordings: by default for each vm,\n"
		"dso and symbol.\n",
	.needs = NEEDS_NOTHING,
	.options = diff_options,
	.size = sizeof(struct diff_options),
	.behaviour = { .content = CONTENT_SAMPLES, .keep_vms = KEEP_ALL },
	.operand = add_input,
	.complete = complete,
	.free = profile_options_free,
	.run = diff_main,
};
/* clang-format on */
