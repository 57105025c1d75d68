// SPDX-License-Identifier: GPL-2.0-only
/* From the top: a title, the table, the chosen VM, each cache's suspects, notes and the keys. */
#include <stdlib.h>
#include <string.h>

#include "explain/causes.h"
#include "frame.h"
#include "util/text.h"
#include "vm-grid.h"

#define HEAD_LINES 2
#define NOTE_LINES 2
#define CHOSEN_LINES 2
#define MAX_CACHE_LINES 4
#define NR_SUSPECTS 3
/* Below this height, the table gets all the room. */
#define ROOMY_HEIGHT 14

static const char *const help[] = {
	"Up, Down, PgUp, PgDn, Home, End   choose a row; also j and k",
	"Enter, Space                      unfold a VM into its vCPUs, or fold it",
	"Left, Right                       sort by another column; also < and >",
	"e                                 explain what slows the chosen VM",
	"r                                 reverse the order",
	"/                                 show only names with some text; Esc for all",
	"q                                 quit, and print the totals",
	"",
	"CPU% is a VM's time, in the guest and on the host, and wait% the time that its",
	"vCPUs were ready but had no CPU; 100 is one CPU. LLC% is its share of the host's",
	"last-level cache misses; after @ stands the cache that has most of them.",
	"The history is of the sorted column, from zero to the row's own peak.",
	"",
};

static size_t cache_lines(const struct frame *frame, const struct model *model)
{
	if (frame->height < ROOMY_HEIGHT || model->events->layout.llc_misses < 0)
		return 0;
	return MIN(model->topology->nr_llcs, MAX_CACHE_LINES);
}

size_t frame_room(const struct frame *frame, const struct model *model)
{
	size_t other = HEAD_LINES + cache_lines(frame, model) + 1 +
		       (frame->height < ROOMY_HEIGHT ? 0 : CHOSEN_LINES + NOTE_LINES);

	return frame->height - MIN(frame->height, other);
}

/* Frees @text. */
static void put(struct frame *frame, size_t y, enum look look, char *text)
{
	if (y < frame->height) {
		free(frame->lines[y].text);
		frame->lines[y].text = text_fit(text, frame->width, frame->unicode);
		frame->lines[y].look = look;
	}
	free(text);
}

static char *title(const struct vm_list *list)
{
	const struct report *report = &list->report;
	char time[NUMBER_SIZE], *pattern autofree = text_for_terminal(list->pattern);
	size_t vms = 0;

	for_each_row(row, report)
		vms += row->kind == ROW_VM;
	return xasprintf("pmcread --vm   %s s   %zu VM%s   rows %zu-%zu of %zu%s%s",
			 format_decimal(time, seconds(report->time_ns), 1), vms,
			 vms == 1 ? "" : "s", list->top + !!list->nr_lines,
			 MIN(list->nr_lines, list->top + list->height), list->nr_lines,
			 *pattern ? "   filter: " : "", pattern);
}

/* The row with the largest share that is not among the @n in @taken, or NULL. */
static const struct row *next_suspect(const struct report *report, size_t llc,
				      const struct row **taken, size_t n, double *largest)
{
	const struct row *suspect = NULL;
	double share;

	*largest = 0;
	for_each_row(row, report) {
		size_t i = 0;

		while (i < n && taken[i] != row)
			i++;
		if (i == n && row_llc_share(report, row, llc, &share) && share > *largest) {
			*largest = share;
			suspect = row;
		}
	}
	return suspect;
}

static char *suspects(const struct report *report, size_t llc)
{
	const struct row *taken[NR_SUSPECTS];
	char *list autofree = NULL;
	double share;

	for (size_t n = 0; n < NR_SUSPECTS; n++) {
		char *name, *item;

		taken[n] = next_suspect(report, llc, taken, n, &share);
		if (!taken[n])
			break;
		name = row_name(taken[n]);
		item = xasprintf("%s %s%d%%", name, quality_mark(row_llc_quality(report, taken[n])),
				 (int)(100 * share + 0.5));
		append_item(&list, item);
		free(item);
		free(name);
	}
	return xasprintf("LLC %zu (CPUs %s) misses: %s", llc, report->model->topology->llcs[llc],
			 list ?: "no guest's");
}

static int compare_caches(const void *left, const void *right, void *data)
{
	size_t a = *(const size_t *)left, b = *(const size_t *)right;
	uint64_t x = span_counts_get(data, a, SPAN_INTERVAL);
	uint64_t y = span_counts_get(data, b, SPAN_INTERVAL);

	return x != y ? (x < y) - (x > y) : cmp_int(a, b);
}

/* If they do not all fit, those with the most misses. */
static size_t put_caches(struct frame *frame, const struct report *report, size_t y)
{
	size_t n = report->model->topology->nr_llcs;
	size_t *order = xcalloc(n, sizeof(*order));
	size_t shown = cache_lines(frame, report->model);

	for (size_t llc = 0; llc < n; llc++)
		order[llc] = llc;
	if (shown < n)
		qsort_r(order, n, sizeof(*order), compare_caches,
			(void *)&report->model->llc_misses);
	for (size_t i = 0; i < shown; i++)
		put(frame, y++, LOOK_PLAIN, suspects(report, order[i]));
	free(order);
	return y;
}

static void put_table(struct frame *frame, const struct vm_list *list, struct notes *notes)
{
	struct grid grid;

	grid_init(&grid, list, frame->width, frame->unicode);
	put(frame, 1, LOOK_HEADER, grid_header(&grid));
	for (size_t i = list->top; i < MIN(list->nr_lines, list->top + list->height); i++)
		put(frame, HEAD_LINES + i - list->top,
		    i == list->selected ? LOOK_SELECTED : LOOK_PLAIN,
		    grid_line(&grid, &list->lines[i], notes));

	if (list->nr_lines < list->height && (!list->nr_lines || !list->lines[0].row->vm))
		put(frame, HEAD_LINES + list->nr_lines, LOOK_FAINT,
		    xstrdup(*list->pattern || !list->report.nr_rows ?
				    "No VM matches." :
				    "No VMs are running; start one with KVM acceleration, and it will appear."));
}

static void clear_below_title(struct frame *frame)
{
	for (size_t i = 1; i < frame->height; i++)
		put(frame, i, LOOK_PLAIN, xstrdup(""));
}

/* Folds it between words. Returns the next line. */
static size_t put_folded(struct frame *frame, size_t y, const char *text)
{
	char *safe autofree = text_fit(text, SIZE_MAX, frame->unicode);

	for (const char *rest = safe; *rest && y < frame->height;) {
		char *line = text_fit(rest, frame->width, frame->unicode),
		     *space = strrchr(line, ' ');

		if (rest[strlen(line)] && space && space > line)
			*space = '\0';
		rest += strlen(line);
		rest += *rest == ' ';
		put(frame, y++, LOOK_PLAIN, line);
	}
	return y;
}

static void put_help(struct frame *frame, const struct notes *notes)
{
	size_t y = 1;

	clear_below_title(frame);
	for (size_t i = 0; i < ARRAY_SIZE(help); i++)
		put(frame, y++, LOOK_PLAIN, xstrdup(help[i]));
	for (size_t i = 0; i < notes->n; i++)
		y = put_folded(frame, y, notes->lines[i]);
}

static char *identity_of(const struct vm *vm)
{
	char *labels autofree = vm_labels_text(vm);

	return xasprintf("%s: %s%spid %u%s%s%s%s", vm->label.name, labels, *labels ? ", " : "",
			 vm->pid, *vm->label.id ? ", id " : "", vm->label.id,
			 *vm->label.uuid ? ", uuid " : "", vm->label.uuid);
}

static char *summary_of(const struct findings *findings)
{
	char *causes autofree = NULL;

	for (const struct finding *at = findings->of; at < findings->of + findings->n; at++) {
		char *name autofree =
			at->suspect && at->suspect->vm != at->vm ? tenant_name(at->suspect) : NULL;
		const char *detail = name ?: at->reason;
		char *item autofree = xasprintf("%sby %s%s%s",
						at->measured ? "" :
						causes	     ? "perhaps " :
							       "",
						cause_name(at->cause), detail ? ": " : "",
						detail ?: "");

		append_item(&causes, item);
	}
	return findings->of->cause == CAUSE_NONE ?
		       xstrdup("Nothing on the host slows it.") :
		       xasprintf("%s %s", findings->of->measured ? "Slowed" : "Perhaps slowed",
				 causes);
}

static void put_explanation(struct frame *frame, const char *identity,
			    const struct findings *findings)
{
	size_t y;

	clear_below_title(frame);
	y = put_folded(frame, HEAD_LINES, identity);
	for (const struct finding *at = findings->of; at < findings->of + findings->n; at++) {
		char *next autofree = joined("-> ", at->next, "");

		y = put_folded(frame, put_folded(frame, y + 1, at->text), next);
	}
}

/* Whose it is, and what slows it in this interval. */
static void put_chosen(struct frame *frame, const struct vm_list *list, size_t y)
{
	const struct vm *vm = list->nr_lines ? list->lines[list->selected].row->vm : NULL;
	char *identity autofree = vm ? identity_of(vm) : NULL;
	struct findings findings = { 0 };

	if (!vm)
		return;
	if (!findings_add(&findings, &list->usage, vm))
		findings_add_none(&findings, &list->usage, vm);
	if (frame->explaining) {
		put_explanation(frame, identity, &findings);
	} else if (frame->height >= ROOMY_HEIGHT) {
		char *summary autofree = summary_of(&findings);

		put(frame, y, LOOK_FAINT, text_for_terminal(identity));
		put(frame, y + 1, LOOK_PLAIN, text_for_terminal(summary));
	}
	findings_free(&findings);
}

static char *key_line(const struct frame *frame, const struct vm_list *list)
{
	char *pattern autofree = text_for_terminal(list->pattern);

	if (frame->help || frame->explaining)
		return xstrdup("Any key goes back");
	if (!frame->typing)
		return xstrdup(
			"q quit   e explain   Enter unfold   < > sort   r reverse   / filter   ? help");
	return xasprintf("Filter (Enter keeps it, Esc drops it): %s_", pattern);
}

void frame_compose(struct frame *frame, const struct vm_list *list)
{
	struct notes notes = { 0 };
	size_t y = HEAD_LINES + list->height;

	frame->lines = xcalloc(frame->height, sizeof(*frame->lines));
	if (!list->updates) {
		put(frame, 0, LOOK_PLAIN, xstrdup("pmcread --vm   counting..."));
		return;
	}

	put(frame, 0, LOOK_PLAIN, title(list));
	notes_add(&notes, shutout_text(list->report.model));
	notes_add_caveats(&notes, &list->report, &list->columns);
	put_table(frame, list, &notes);
	notes_add_withheld(&notes, list->report.events);
	y = put_caches(frame, &list->report, y + (frame->height < ROOMY_HEIGHT ? 0 : CHOSEN_LINES));
	for (size_t i = 0; i < notes.n && y + 1 < frame->height; i++)
		put(frame, y++, LOOK_FAINT, xstrdup(notes.lines[i]));

	put_chosen(frame, list, HEAD_LINES + list->height);
	if (frame->help)
		put_help(frame, &notes);
	if (frame->height > HEAD_LINES)
		put(frame, frame->height - 1, LOOK_HEADER, key_line(frame, list));
	notes_free(&notes);
}

void frame_free(struct frame *frame)
{
	for (size_t y = 0; frame->lines && y < frame->height; y++)
		free(frame->lines[y].text);
	free(frame->lines);
	frame->lines = NULL;
}
