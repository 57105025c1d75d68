// SPDX-License-Identifier: GPL-2.0-only
/* pmcread diff */
#include <stdlib.h>
#include <string.h>

#include "commands.h"
#include "profiler.h"
#include "view/text.h"

/* A recording fills in its options' events, so each has a copy. */
struct side {
	struct profiler profiler;
	struct options options;
	uint64_t events;
};

static const char *event_name(const struct side *side, unsigned int event)
{
	return side->options.events.events[event].name;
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
	if (side->options.profile.choice.topic == TOPIC_EXITS)
		return 0;
	for (uint64_t left = side->events; left; left &= left - 1)
		if (!strcasecmp(event_name(side, first_event(left)), name))
			return (int)first_event(left);
	return -1;
}

static char *nothing_in_common(const struct side *sides)
{
	char *before = event_names(&sides[0]), *after = event_names(&sides[1]);
	char *error = xasprintf(
		"%s sampled %s, and %s %s; record both with the same -e",
		sides[0].options.input, before, sides[1].options.input, after);

	free(before);
	free(after);
	return error;
}

static void add_unmatched(struct notes *notes, const struct side *side,
			  const struct side *other)
{
	for (uint64_t left = side->events; left; left &= left - 1) {
		const char *name = event_name(side, first_event(left));

		if (counterpart(other, name) < 0)
			notes_add(
				notes,
				xasprintf(
					"only %s sampled %s, so that is left out",
					side->options.input, name));
	}
}

static void add_notes(struct notes *notes, const struct side *side,
		      const struct query *query)
{
	struct notes own = { 0 };

	notes_add_profile(&own, &side->profiler.profile, shows_names(query));
	for (size_t i = 0; i < own.n; i++)
		notes_add(notes, xasprintf("%s: %s", side->options.input,
					   own.lines[i]));
	notes_free(&own);
}

/* Where one side has no samples, it has no shares. Returns whether both have. */
static bool compare_event(struct printout *printout, const struct side *sides,
			  const struct query *query, const unsigned int *events)
{
	struct ranking rankings[2];
	bool both = true;

	for (int i = 0; i < 2; i++) {
		ranking_build(&rankings[i], &sides[i].profiler.profile, query,
			      events[i]);
		both &= rankings[i].events != 0;
		if (!rankings[i].events)
			notice("%s has no samples of %s to compare",
			       sides[i].options.input, rankings[i].event);
	}
	if (both) {
		ranking_compare(&rankings[1], &rankings[0]);
		printout_put_ranking(printout, &rankings[1]);
	}
	ranking_free(&rankings[0]);
	ranking_free(&rankings[1]);
	return both;
}

static void compare(struct side *sides)
{
	struct run *run = &sides[1].profiler.run;
	struct query query = profiler_query(
		run->options, sides[0].profiler.profile.has_vms ||
				      sides[1].profiler.profile.has_vms);
	struct notes notes = { 0 };
	struct printout printout = printout_of(&sides[1].profiler, &notes);
	bool shared = false, shown = false;

	add_unmatched(&notes, &sides[0], &sides[1]);
	add_unmatched(&notes, &sides[1], &sides[0]);
	add_notes(&notes, &sides[0], &query);
	add_notes(&notes, &sides[1], &query);
	for (uint64_t left = sides[1].events; left; left &= left - 1) {
		unsigned int event = first_event(left);
		int earlier =
			counterpart(&sides[0], event_name(&sides[1], event));

		if (earlier < 0)
			continue;
		if (!shared)
			printout_notes(&printout);
		shared = true;
		shown |= compare_event(&printout, sides, &query,
				       (unsigned int[]){ (unsigned int)earlier,
							 event });
	}
	notes_free(&notes);
	if (!shared)
		run_fail(run, EXIT_FAILURE, nothing_in_common(sides));
	else if (run_flush_output(run) &&
		 profiler_explain(&sides[0].profiler) +
			 profiler_explain(&sides[1].profiler) + !shown)
		run->status = EXIT_FAILURE;
}

int cmd_diff(struct options *options)
{
	struct side *sides = xcalloc(2, sizeof(*sides));
	struct pool pool = { 0 };
	int status = 0, begun = 0;
	bool read = true;

	for (; read && begun < 2; begun++) {
		struct side *side = &sides[begun];

		side->options = *options;
		side->options.input = options->profile.inputs[begun];
		profiler_init(&side->profiler, &side->options, &pool);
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
		events_free(&sides[begun].options.events);
	}
	pool_free(&pool);
	free(sides);
	return status;
}
