// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "count/guest-split.h"
#include "util/util.h"
#include "vm-list.h"

#define MANY_ROWS 256

/* A row of the list's report, while those are sorted. */
struct vm_rows {
	struct row *first;
	struct cell key;
};

static struct row_key key_of(const struct row *row)
{
	return (struct row_key){ row->vm ? row->vm->id : 0, row->kind + 1,
				 row->vcpu ? row->vcpu->id : 0 };
}

struct track_entry {
	struct row_key key;
	struct row_history *track; /* lines point to it, so it must not move */
};

static struct row_history *get_track(struct vm_list *list, const struct row *row)
{
	size_t length = list->columns.n * HISTORY_LENGTH;
	struct row_key key = key_of(row);
	struct track_entry *entry = hashmap_get(&list->tracks, &key);
	struct row_history *track = entry->track;

	if (track)
		return track;
	entry->track = track = xcalloc(1, sizeof(*track) + length * sizeof(*track->past));
	track->key = key;
	track->unfolded = list->unfolded;
	for (size_t i = 0; i < length; i++)
		track->past[i] = NAN;
	return track;
}

float *history_at(const struct vm_list *list, struct row_history *track, size_t age)
{
	return &track->past[(list->updates + HISTORY_LENGTH - age) % HISTORY_LENGTH *
			    list->columns.n];
}

static void free_track(struct row_history *track)
{
	report_free(&track->members);
	free(track);
}

/* Of the VM on @line, as of this update. */
static struct report *members_of(const struct vm_list *list, struct vm_list_line line)
{
	if (line.track->members_seen != list->updates) {
		report_free(&line.track->members);
		report_build_members(&line.track->members, &list->report, line.row->vm);
		line.track->members_seen = list->updates;
	}
	return &line.track->members;
}

struct cell vm_list_cell(const struct vm_list *list, size_t column, const struct row *row)
{
	const struct report *report = &list->report;
	struct cell cell = column_cell(&list->columns.all[column], report, row);
	enum unit unit = list->columns.all[column].unit;

	if (unit == UNIT_NANOSECONDS && list->columns.all[column].kind == COLUMN_EVENT &&
	    row_is_guest(row)) {
		struct value host =
			row_value(report, row, list->columns.all[column].event, PMC_HOST);

		cell.number += (double)host.n;
		if (split_is_the_doubt(cell.quality))
			cell.quality = (struct quality){ 0 };
	}
	if (unit != UNIT_COUNT && unit != UNIT_NANOSECONDS)
		return cell;
	cell.present &= report->interval_ns > 0;
	if (cell.present)
		cell.number *= (unit == UNIT_COUNT ? 1e9 : 1) / (double)report->interval_ns;
	return cell;
}

static size_t find_cpu_column(const struct vm_list *list)
{
	size_t column = 0;

	while (list->columns.all[column].unit != UNIT_NANOSECONDS)
		column++;
	return column;
}

size_t vm_list_history_column(const struct vm_list *list)
{
	return list->columns.all[list->sorted_by].unit == UNIT_ID ? find_cpu_column(list) :
								    list->sorted_by;
}

/* Largest first, but names and ids as in an index. What is missing comes last. */
static int compare_families(const void *left, const void *right, void *data)
{
	const struct vm_rows *a = left, *b = right;
	const struct vm_list *list = data;
	const struct column *column = &list->columns.all[list->sorted_by];
	int order = (a->key.number < b->key.number) - (a->key.number > b->key.number);

	if (!a->first->vm || !b->first->vm)
		return row_compare(a->first, b->first);
	if (column->kind == COLUMN_NAME)
		return list->reversed ? row_compare(b->first, a->first) :
					row_compare(a->first, b->first);
	if (a->key.present != b->key.present)
		return a->key.present ? -1 : 1;
	if (!order || !a->key.present)
		return row_compare(a->first, b->first);
	return list->reversed != (column->kind == COLUMN_PID) ? -order : order;
}

static bool is_wanted(const struct vm_list *list, const struct row *row)
{
	if (!row->vm)
		return !*list->pattern;
	return strcasestr(row->vm->label.name, list->pattern);
}

static size_t find_families(struct vm_list *list, struct vm_rows *families)
{
	size_t n = 0;

	for_each_row(row, &list->report) {
		if (!is_wanted(list, row))
			continue;
		families[n] = (struct vm_rows){ row, vm_list_cell(list, list->sorted_by, row) };
		n++;
	}
	return n;
}

static void keep_selection_in_view(struct vm_list *list)
{
	size_t height = MAX(list->height, 1), n = list->nr_lines;

	list->selected = MIN(list->selected, n - !!n);
	list->top = MIN(list->top, n - MIN(n, height));
	list->top = MIN(list->top, list->selected);
	if (list->selected >= list->top + height)
		list->top = list->selected + 1 - height;
}

static struct vm_list_line add_line(struct vm_list *list, struct row *row)
{
	struct vm_list_line line = { row, get_track(list, row) };

	if (!memcmp(&line.track->key, &list->selected_key, sizeof(struct row_key)))
		list->selected = list->nr_lines;
	list->lines = grow(list->lines, list->nr_lines, sizeof(line));
	list->lines[list->nr_lines++] = line;
	return line;
}

static void add_family(struct vm_list *list, struct row *first)
{
	struct vm_list_line line = add_line(list, first);
	struct report *members;

	if (!first->vm || !line.track->unfolded)
		return;
	members = members_of(list, line);
	for_each_row(row, members)
		add_line(list, row);
}

void vm_list_arrange(struct vm_list *list)
{
	struct vm_rows *families autofree = xcalloc(list->report.nr_rows, sizeof(*families));
	size_t n = find_families(list, families);

	qsort_r(families, n, sizeof(*families), compare_families, list);
	free(list->lines);
	list->lines = NULL;
	list->nr_lines = 0;
	for (size_t i = 0; i < n; i++)
		add_family(list, families[i].first);
	keep_selection_in_view(list);
}

void vm_list_move(struct vm_list *list, long lines)
{
	if (!list->nr_lines)
		return;
	list->selected = (size_t)MAX((long)list->selected + lines, 0);
	keep_selection_in_view(list);
	list->selected_key = list->lines[list->selected].track->key;
}

/* On a vCPU's line, folds its VM. */
void vm_list_toggle(struct vm_list *list)
{
	if (!list->nr_lines || !list->lines[list->selected].row->vm)
		return;
	while (list->lines[list->selected].row->kind != ROW_VM)
		list->selected--;
	list->lines[list->selected].track->unfolded ^= true;
	vm_list_move(list, 0);
	vm_list_arrange(list);
}

/* Their vCPUs then have a past as soon as they are unfolded. */
static void build_members_in_view(struct vm_list *list)
{
	for (size_t i = list->top; i < MIN(list->nr_lines, list->top + list->height); i++)
		if (list->lines[i].row->kind == ROW_VM)
			members_of(list, list->lines[i]);
}

static float figure_of(const struct vm_list *list, size_t column, const struct row *row)
{
	struct cell cell = vm_list_cell(list, column, row);

	return cell.present ? (float)cell.number : NAN;
}

/* Without @all, only of the column that is drawn. */
static void remember(struct vm_list *list, struct vm_list_line line, bool all)
{
	size_t drawn = vm_list_history_column(list);
	float *now = history_at(list, line.track, 0);

	line.track->seen = list->updates;
	for (size_t column = 0; column < list->columns.n; column++)
		now[column] = all || column == drawn ? figure_of(list, column, line.row) : NAN;
}

/*
 * vCPUs have a past while their VM is unfolded or in view. On a large host, only then
 * are they told apart, and has their VM a past in every column.
 */
static void remember_family(struct vm_list *list, struct row *first)
{
	struct vm_list_line line = { first, get_track(list, first) };
	bool watched = line.track->unfolded || line.track->members_seen == list->updates;
	bool all = watched || list->report.nr_rows <= MANY_ROWS;

	remember(list, line, all);
	if (!first->vm)
		return;
	if (watched) {
		for_each_row(row, members_of(list, line))
			remember(list, (struct vm_list_line){ row, get_track(list, row) }, true);
	}
	/* --per-vcpu ends with their totals. */
	vm_set_folded(first->vm, !all && !list->unfolded);
}

static bool keep_if_seen(void *item, void *list)
{
	struct row_history *track = ((struct track_entry *)item)->track;

	if (track->seen == ((struct vm_list *)list)->updates)
		return true;
	free_track(track);
	return false;
}

/* A VM may bring a column along, such as its id. Histories are by column, and start again then. */
static void choose_columns(struct vm_list *list)
{
	struct column sorted = list->columns.all[list->sorted_by];
	struct columns columns;

	columns_choose(&columns, &list->report);
	if (columns.n <= list->columns.n)
		return;
	if (!list->columns.n)
		list->tracks = HASHMAP_OF(struct track_entry);
	hashmap_filter(&list->tracks, keep_if_seen, list);
	list->columns = columns;
	list->sorted_by = find_cpu_column(list);
	for (size_t i = 0; i < columns.n; i++)
		if (columns.all[i].title == sorted.title)
			list->sorted_by = i;
}

void vm_list_update(struct vm_list *list, const struct model *model, const struct vm_filter *filter)
{
	report_free(&list->report);
	report_build_unsorted(&list->report, model, SPAN_INTERVAL, filter, false);
	list->updates++;
	choose_columns(list);
	usage_begin(&list->usage, model, SPAN_INTERVAL);
	usage_add_interval(&list->usage);
	vm_list_arrange(list);
	build_members_in_view(list);
	for_each_row(row, &list->report)
		remember_family(list, row);
	for (uint32_t i = list->tracks.n; i--;)
		if (!keep_if_seen(hashmap_at(&list->tracks, i), list))
			hashmap_remove(&list->tracks, hashmap_at(&list->tracks, i));
}

void vm_list_free(struct vm_list *list)
{
	hashmap_for_each(struct track_entry, entry, &list->tracks)
		free_track(entry->track);
	hashmap_free(&list->tracks);
	free(list->lines);
	usage_free(&list->usage);
	report_free(&list->report);
}
