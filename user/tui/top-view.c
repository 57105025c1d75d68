// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>

#include "print/hist-table.h"
#include "top-view.h"
#include "util/text.h"

/* The notes get no more than such a part of the screen. */
#define NOTES_PART 4

static const struct query groupings[] = {
	{ .keys = { KEY_VM, KEY_COMM, KEY_DSO }, .nr_keys = 3 },
	{ .keys = { KEY_VM, KEY_VCPU, KEY_PID, KEY_COMM }, .nr_keys = 4 },
	{ .keys = { KEY_VM }, .nr_keys = 1 },
};

static struct query query_of(const struct top_view *view)
{
	struct query query = view->query;

	if (view->grouping) {
		query = groupings[view->grouping - 1];
		query.inclusive = view->query.inclusive;
	}
	if (!view->profile->has_vms && query.nr_keys > 1 && (view->usual || view->grouping))
		query = query_without(query_without(query, KEY_VM), KEY_VCPU);
	return query;
}

static unsigned int event_of(const struct top_view *view)
{
	uint64_t events = shown_events(view->profile->model->events, view->profile->choice->kind);
	unsigned int n = view->event % (unsigned int)__builtin_popcountll(events);

	while (n--)
		events &= events - 1;
	return first_event(events);
}

static void put(struct frame *frame, size_t y, const char *text, enum look look)
{
	char *safe autofree = text_for_terminal(text);

	if (y < frame->height && !frame->lines[y].text)
		frame->lines[y] =
			(struct frame_line){ text_fit(safe, frame->width, frame->unicode), look };
}

/* On request a note goes on over further lines. Returns the line after it. */
static size_t put_note(struct frame *frame, size_t y, const char *text)
{
	char *whole autofree = text_for_terminal(text), *rest = whole;

	do {
		char *part autofree = text_fit(rest, frame->width, true);
		size_t len = strlen(part);

		put(frame, y++, part, LOOK_FAINT);
		rest += len ?: strlen(rest);
	} while (frame->help && *rest);
	return y;
}

static void put_table(struct frame *frame, size_t y, const struct hist *hist)
{
	struct hist_printer printer = { .limit = MAX(frame->height - MIN(y, frame->height), 1) };
	enum look look = LOOK_HEADER;
	char *text, *rest;
	size_t size;

	printer.out = must(open_memstream(&text, &size));
	hist_table_print(&printer, hist);
	fclose(printer.out);
	for (rest = text; rest; look = LOOK_PLAIN)
		put(frame, y++, strsep(&rest, "\n"), look);
	free(text);
}

static void put_profile(struct frame *frame, const struct top_view *view)
{
	const struct model *model = view->profile->model;
	struct query query = query_of(view);
	struct notes notes = { 0 };
	char span[NUMBER_SIZE], *title, *line;
	struct hist hist;
	size_t y = 0;

	query.limit = frame->height;
	hist_build(&hist, view->profile, &query, event_of(view));
	title = hist_table_title(&hist);
	line = xasprintf("pmcread top   last %s s   %s",
			 format_decimal(span, seconds(model->to - model->from), 1), title);
	put(frame, y++, line, LOOK_PLAIN);
	notes_add_profile(&notes, view->profile, shows_names(&query));
	notes_add(&notes, shutout_text(view->profile->model));
	for (size_t i = 0; i < notes.n && (frame->help || i < frame->height / NOTES_PART); i++)
		y = put_note(frame, y, notes.lines[i]);
	put_table(frame, y, &hist);
	notes_free(&notes);
	hist_free(&hist);
	free(line);
	free(title);
}

static void compose(struct frame *frame, void *data)
{
	const struct top_view *view = data;

	frame->lines = xcalloc(frame->height, sizeof(*frame->lines));
	put(frame, frame->height - 1,
	    "q quit   s group   e next event   i self or total   ? whole notes", LOOK_FAINT);
	if (view->ready)
		put_profile(frame, view);
	else
		put(frame, 0, "pmcread top   sampling", LOOK_PLAIN);
}

static void press(int key, void *data)
{
	struct top_view *view = data;

	if (key == 's' || key == 'S')
		view->grouping = (view->grouping + 1) % (ARRAY_SIZE(groupings) + 1);
	else if (key == 'e' || key == 'E')
		view->event++;
	else if (key == 'i' || key == 'I')
		view->query.inclusive = !view->query.inclusive;
}

struct panel top_panel(struct top_view *view)
{
	return (struct panel){ compose, press, view };
}
