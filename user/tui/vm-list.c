// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "util/util.h"
#include "vm-list.h"

/* A row of the board's report, while those are sorted. */
struct family {
	struct row *first;
	size_t position;
	struct cell key;
};

static struct row_key key_of(const struct row *row)
{
	return (struct row_key){ row->vm ? row->vm->id : 0, row->kind + 1,
				 row->vcpu ? row->vcpu->id : 0 };
}

static int compare_keys(const struct row_key *a, const struct row_key *b)
{
	if (a->vm_id != b->vm_id)
		return a->vm_id < b->vm_id ? -1 : 1;
	if (a->kind != b->kind)
		return a->kind < b->kind ? -1 : 1;
	return (a->vcpu > b->vcpu) - (a->vcpu < b->vcpu);
}

static struct track *get_track(struct board *board, const struct row *row)
{
	size_t low = 0, high = board->nr_tracks;
	size_t length = board->columns.n * HISTORY_LENGTH;
	struct row_key key = key_of(row);
	struct track *track;

	while (low < high) {
		size_t middle = low + (high - low) / 2;
		int order = compare_keys(&board->tracks[middle]->key, &key);

		if (!order)
			return board->tracks[middle];
		if (order < 0)
			low = middle + 1;
		else
			high = middle;
	}

	track = xcalloc(1, sizeof(*track) + length * sizeof(*track->past));
	track->key = key;
	track->unfolded = board->unfolded;
	for (size_t i = 0; i < length; i++)
		track->past[i] = NAN;
	board->tracks = xreallocarray(board->tracks, board->nr_tracks + 1,
				      sizeof(struct track *));
	memmove(&board->tracks[low + 1], &board->tracks[low],
		(board->nr_tracks++ - low) * sizeof(struct track *));
	board->tracks[low] = track;
	return track;
}

static void free_track(struct track *track)
{
	report_free(&track->members);
	free(track);
}

/* Of the VM on @line, as of this update. */
static struct report *members_of(const struct board *board,
				 struct board_line line)
{
	if (line.track->members_seen != board->updates) {
		report_free(&line.track->members);
		report_build_members(&line.track->members, &board->report,
				     line.row->vm);
		line.track->members_seen = board->updates;
	}
	return &line.track->members;
}

struct cell board_cell(const struct board *board, size_t column,
		       const struct row *row)
{
	const struct report *report = &board->report;
	struct cell cell =
		column_cell(&board->columns.all[column], report, row);
	enum unit unit = board->columns.all[column].unit;

	if (unit != UNIT_COUNT && unit != UNIT_NANOSECONDS)
		return cell;
	cell.present &= report->interval_ns > 0;
	if (cell.present)
		cell.number *= (unit == UNIT_COUNT ? 1e9 : 1) /
			       (double)report->interval_ns;
	return cell;
}

static size_t find_cpu_column(const struct board *board)
{
	size_t column = 0;

	while (board->columns.all[column].unit != UNIT_NANOSECONDS)
		column++;
	return column;
}

size_t board_history_column(const struct board *board)
{
	return board->columns.all[board->sorted_by].unit == UNIT_ID ?
		       find_cpu_column(board) :
		       board->sorted_by;
}

/* Largest first, but names and ids as in an index. What is missing comes last. */
static int compare_families(const void *left, const void *right, void *data)
{
	const struct family *a = left, *b = right;
	const struct board *board = data;
	const struct column *column = &board->columns.all[board->sorted_by];
	int by_name = a->position < b->position ? -1 : 1;
	int order = (a->key.number < b->key.number) -
		    (a->key.number > b->key.number);

	if (!a->first->vm || !b->first->vm)
		return by_name;
	if (column->kind == COLUMN_NAME)
		return board->reversed ? -by_name : by_name;
	if (a->key.present != b->key.present)
		return a->key.present ? -1 : 1;
	if (!order || !a->key.present)
		return by_name;
	return board->reversed != (column->kind == COLUMN_PID) ? -order : order;
}

static bool is_wanted(const struct board *board, const struct row *row)
{
	if (!row->vm)
		return !*board->pattern;
	return strcasestr(row->vm->label.name, board->pattern);
}

static size_t find_families(struct board *board, struct family *families)
{
	struct row *row = board->report.rows,
		   *end = row + board->report.nr_rows;
	size_t n = 0;

	for (; row < end; row++) {
		if (!is_wanted(board, row))
			continue;
		families[n] = (struct family){
			row, n, board_cell(board, board->sorted_by, row)
		};
		n++;
	}
	return n;
}

static void keep_selection_in_view(struct board *board)
{
	size_t height = MAX(board->height, 1), n = board->nr_lines;

	board->selected = MIN(board->selected, n - !!n);
	board->top = MIN(board->top, n - MIN(n, height));
	board->top = MIN(board->top, board->selected);
	if (board->selected >= board->top + height)
		board->top = board->selected + 1 - height;
}

static struct board_line add_line(struct board *board, struct row *row)
{
	struct board_line line = { row, get_track(board, row) };

	if (!compare_keys(&line.track->key, &board->selected_key))
		board->selected = board->nr_lines;
	board->lines = grow(board->lines, board->nr_lines, sizeof(line));
	board->lines[board->nr_lines++] = line;
	return line;
}

static void add_family(struct board *board, struct row *first)
{
	struct board_line line = add_line(board, first);
	struct report *members;

	if (!first->vm || !line.track->unfolded)
		return;
	members = members_of(board, line);
	for (size_t i = 0; i < members->nr_rows; i++)
		add_line(board, &members->rows[i]);
}

void board_arrange(struct board *board)
{
	struct family *families =
		xcalloc(board->report.nr_rows, sizeof(*families));
	size_t n = find_families(board, families);

	qsort_r(families, n, sizeof(*families), compare_families, board);
	free(board->lines);
	board->lines = NULL;
	board->nr_lines = 0;
	for (size_t i = 0; i < n; i++)
		add_family(board, families[i].first);
	free(families);
	keep_selection_in_view(board);
}

void board_move(struct board *board, long lines)
{
	if (!board->nr_lines)
		return;
	board->selected = (size_t)MAX((long)board->selected + lines, 0);
	keep_selection_in_view(board);
	board->selected_key = board->lines[board->selected].track->key;
}

/* On a vCPU's line, folds its VM. */
void board_toggle(struct board *board)
{
	if (!board->nr_lines || !board->lines[board->selected].row->vm)
		return;
	while (board->lines[board->selected].row->kind != ROW_VM)
		board->selected--;
	board->lines[board->selected].track->unfolded ^= true;
	board_move(board, 0);
	board_arrange(board);
}

/* With all its vCPUs, so that they have figures as soon as it is unfolded. */
static void read_vm(struct board *board, const struct board_line *line)
{
	struct report *members;

	if (!line->row->vm)
		return;
	while (line->row->kind != ROW_VM)
		line--;
	row_read_pressure(&board->report, line->row);
	members = members_of(board, *line);
	for (size_t i = 0; i < members->nr_rows; i++)
		row_read_pressure(members, &members->rows[i]);
}

/* An order by a figure from /proc needs it of all that could come into view. */
static void read_and_arrange(struct board *board)
{
	bool all = board->columns.all[board->sorted_by].kind >= COLUMN_WAIT;

	for (size_t i = 0; all && i < board->report.nr_rows; i++)
		if (is_wanted(board, &board->report.rows[i]))
			row_read_pressure(&board->report,
					  &board->report.rows[i]);
	board_arrange(board);
	for (size_t i = board->top;
	     i < MIN(board->nr_lines, board->top + board->height); i++)
		read_vm(board, &board->lines[i]);
}

static struct track *remember(struct board *board, const struct row *row)
{
	struct track *track = get_track(board, row);

	track->seen = board->updates;
	for (size_t column = 0; column < board->columns.n; column++) {
		float *past = &track->past[column * HISTORY_LENGTH];
		struct cell cell = board_cell(board, column, row);

		memmove(past, past + 1, (HISTORY_LENGTH - 1) * sizeof(*past));
		past[HISTORY_LENGTH - 1] = cell.present ? (float)cell.number :
							  NAN;
	}
	return track;
}

/* vCPUs have a past while their VM is unfolded or in view. */
static void remember_family(struct board *board, struct row *first)
{
	struct board_line line = { first, remember(board, first) };
	const struct report *members;

	if (!first->vm || (!line.track->unfolded &&
			   line.track->members_seen != board->updates))
		return;
	members = members_of(board, line);
	for (size_t i = 0; i < members->nr_rows; i++)
		remember(board, &members->rows[i]);
}

static void forget_the_dead(struct board *board)
{
	size_t kept = 0;

	for (size_t i = 0; i < board->nr_tracks; i++) {
		if (board->tracks[i]->seen == board->updates)
			board->tracks[kept++] = board->tracks[i];
		else
			free_track(board->tracks[i]);
	}
	board->nr_tracks = kept;
}

void board_update(struct board *board, const struct model *model,
		  const struct filter *filter)
{
	report_free(&board->report);
	report_build(&board->report, model, SPAN_INTERVAL, filter, false);
	if (!board->updates++) {
		columns_choose(&board->columns, &board->report);
		board->sorted_by = find_cpu_column(board);
	}

	read_and_arrange(board);
	for (size_t i = 0; i < board->report.nr_rows; i++)
		remember_family(board, &board->report.rows[i]);
	forget_the_dead(board);
}

void board_free(struct board *board)
{
	while (board->nr_tracks)
		free_track(board->tracks[--board->nr_tracks]);
	free(board->tracks);
	free(board->lines);
	report_free(&board->report);
}
