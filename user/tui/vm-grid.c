// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "util/text.h"
#include "vm-grid.h"

#define LEAST_NAME_WIDTH 14
#define LEAST_HISTORY 8
#define NUMBER_WIDTH 5

/* When the screen is narrow, columns go from the last of these to the first. */
enum column_rank {
	ESSENTIAL, /* to tell a fight for CPUs from one for cache, and both from exits */
	USEFUL,
	SPARE,
	NR_RANKS
};

static bool is_in_a_ratio(const struct vm_list *list, const struct event *event)
{
	const struct event_list *events = list->report.events;

	for (size_t i = 0; i < list->columns.n; i++) {
		const struct metric *metric = list->columns.all[i].metric;

		if (metric && metric->info->form == FORM_RATIO && metric->under.n &&
		    !strcmp(events->events[metric->under.terms[0].event].name, event->name))
			return true;
	}
	return false;
}

static enum column_rank rank_of(const struct vm_list *list, const struct column *column)
{
	switch (column->kind) {
	case COLUMN_PID:
	case COLUMN_POLL:
	case COLUMN_NODE:
		return SPARE;
	case COLUMN_ID:
	case COLUMN_VCPUS:
	case COLUMN_RESIDENT:
	case COLUMN_EXIT_REASON:
	case COLUMN_SIBLINGS:
	case COLUMN_OCCUPANCY:
	case COLUMN_BANDWIDTH:
		return USEFUL;
	case COLUMN_EVENT:
		if (column->unit == UNIT_NANOSECONDS)
			return ESSENTIAL;
		return is_in_a_ratio(list, column->event) ? SPARE : USEFUL;
	default:
		return ESSENTIAL;
	}
}

static char *title_of(const struct grid *grid, size_t index)
{
	const struct vm_list *list = grid->list;
	const struct column *column = &list->columns.all[index];
	bool falling = list->reversed == (column->kind <= COLUMN_PID);
	const char *arrow = grid->unicode ? (falling ? "▼" : "▲") : (falling ? "v" : "^");
	char *title autofree = text_for_terminal(column->title);

	return xasprintf("%s%s%s", index == list->sorted_by ? arrow : "", title,
			 column->unit == UNIT_NANOSECONDS ? "%" :
			 column->unit == UNIT_COUNT	  ? "/s" :
							    "");
}

static char *name_of(const struct vm_list_line *line)
{
	const struct row *row = line->row;
	char *name autofree = NULL;

	if (row->vcpu)
		return xasprintf("    vCPU %u", row->vcpu->id);
	if (row->kind == ROW_THREADS)
		return xstrdup("    (threads)");
	name = row_name(row);
	return xasprintf("%s %s", !row->vm ? " " : line->track->unfolded ? "-" : "+", name);
}

static char *text_of(const struct grid *grid, size_t index, const struct row *row,
		     struct notes *notes)
{
	const struct column *column = &grid->list->columns.all[index];
	struct cell cell = vm_list_cell(grid->list, index, row);
	char number[NUMBER_SIZE], suffix[NUMBER_SIZE] = "";

	if (notes)
		notes_add_quality(notes, cell.quality);
	if (column->unit == UNIT_ID && row->vm && row->kind != ROW_VM)
		return xstrdup("");
	if (!cell.present)
		return xstrdup(cell.quality.state == STATE_NOT_COUNTED ? "n/c" : "-");

	if (cell.text)
		return text_for_terminal(cell.text);
	if (column->unit == UNIT_ID)
		snprintf(number, sizeof(number), "%" PRIu64, cell.n);
	else if (column->unit == UNIT_NANOSECONDS || column->unit == UNIT_FRACTION)
		format_decimal(number, 100 * cell.number, cell.number < 1 && cell.place < 0);
	else if (column->unit == UNIT_DECIMAL)
		format_decimal(number, cell.number, cell.number < 100 ? 2 : 0);
	else
		format_short(number, cell.number, column->unit == UNIT_BYTES ? 1024 : 1000);

	if (cell.place >= 0)
		snprintf(suffix, sizeof(suffix), "@%d", cell.place);
	else if (column_shows_coverage(column, cell.quality))
		snprintf(suffix, sizeof(suffix), "(%d%%)",
			 (int)(quality_percent(cell.quality, 0) + 0.5));
	return joined(quality_mark(cell.quality), number, suffix);
}

static size_t width_and_free(char *text)
{
	size_t width = text_width(text);

	free(text);
	return width;
}

static size_t width_needed(const struct grid *grid, size_t index)
{
	const struct vm_list *list = grid->list;
	size_t end = MIN(list->nr_lines, list->top + list->height);
	size_t width = MAX(width_and_free(title_of(grid, index)), NUMBER_WIDTH);

	for (const struct vm_list_line *line = list->lines + list->top; line < list->lines + end;
	     line++) {
		size_t needed = width_and_free(index ? text_of(grid, index, line->row, NULL) :
						       name_of(line));

		width = MAX(width, needed);
	}
	return width;
}

/* Takes @width and the space before it from @left, if it has that much. */
static size_t take(size_t *left, size_t width)
{
	if (*left <= width)
		return 0;
	*left -= width + 1;
	return width;
}

static void take_columns(struct grid *grid, size_t *left, enum column_rank rank)
{
	const struct vm_list *list = grid->list;

	for (size_t i = 1; i < list->columns.n; i++)
		if (!grid->widths[i] && rank_of(list, &list->columns.all[i]) == rank)
			grid->widths[i] = take(left, width_needed(grid, i));
}

static void widen(size_t *width, size_t *left, size_t wanted)
{
	size_t more = *width && wanted > *width ? MIN(*left, wanted - *width) : 0;

	*width += more;
	*left -= more;
}

/* The sorted column is always there, so that the arrow keys can reach them all. */
void grid_init(struct grid *grid, const struct vm_list *list, size_t width, bool unicode)
{
	size_t left, name;

	*grid = (struct grid){ .list = list, .unicode = unicode };
	name = width_needed(grid, 0);
	grid->widths[0] = MIN(MIN(name, LEAST_NAME_WIDTH), width);
	left = width - grid->widths[0];
	if (list->sorted_by)
		grid->widths[list->sorted_by] = take(&left, width_needed(grid, list->sorted_by));
	grid->history = take(&left, LEAST_HISTORY);

	take_columns(grid, &left, ESSENTIAL);
	take_columns(grid, &left, USEFUL);
	widen(&grid->widths[0], &left, MIN(name, width / 3));
	take_columns(grid, &left, SPARE);
	widen(&grid->history, &left, HISTORY_LENGTH);
	widen(&grid->widths[0], &left, name);
}

static char *fit_visibly(const char *text, size_t width, bool unicode)
{
	char *fitted = text_fit(text, SIZE_MAX, unicode), *start;

	if (text_width(fitted) <= width)
		return fitted;
	start = text_fit(fitted, width - !!width, unicode);
	free(fitted);
	fitted = joined(start, !width ? "" : unicode ? "…" : ">", "");
	free(start);
	return fitted;
}

/* Managers number their VMs at the end, so a name loses its middle. */
static char *fit_name(const char *text, size_t width, bool unicode)
{
	char *whole autofree = text_fit(text, SIZE_MAX, unicode), *start autofree = NULL;
	const char *end = whole + strlen(whole);
	size_t kept = width / 2 - !!(width / 2);

	if (text_width(whole) <= width || width < LEAST_NAME_WIDTH)
		return fit_visibly(whole, width, unicode);
	for (const char *at = end;
	     at-- > whole && ((*at & 0xc0) == 0x80 || text_width(at) <= kept);)
		if ((*at & 0xc0) != 0x80)
			end = at;
	start = text_fit(whole, width - 1 - text_width(end), unicode);
	return joined(start, unicode ? "…" : ">", end);
}

static char *fitted_name_of(const struct grid *grid, const struct vm_list_line *line)
{
	char *name autofree = name_of(line);

	return fit_name(name, grid->widths[0], grid->unicode);
}

/* Where another VM in view would look the same, its pid tells it apart; or else its number. */
static char *distinct_name_of(const struct grid *grid, const struct vm_list_line *line)
{
	const struct vm_list *list = grid->list;
	const struct vm *vm = line->row->kind == ROW_VM ? line->row->vm : NULL;
	char *name autofree = fitted_name_of(grid, line), *tag autofree = NULL,
		   *start autofree = NULL;
	bool cut = vm && !strstr(name, vm->label.name), same_look = false, same_pid = false;

	for (size_t i = list->top; vm && i < MIN(list->nr_lines, list->top + list->height); i++) {
		const struct row *row = list->lines[i].row;
		char *other autofree =
			row->kind == ROW_VM && row->vm != vm &&
					(cut || !strcmp(row->vm->label.name, vm->label.name)) ?
				fitted_name_of(grid, &list->lines[i]) :
				NULL;

		if (other && *name && !strcmp(name + 1, other + 1)) {
			same_look = true;
			same_pid |= row->vm->pid == vm->pid;
		}
	}
	if (!same_look || (grid->widths[1] && !same_pid))
		return xstrdup(name);
	tag = same_pid ? xasprintf(" #%" PRIu64, vm->id) : xasprintf(" %u", vm->pid);
	start = fit_visibly(name, grid->widths[0] - MIN(grid->widths[0], strlen(tag)),
			    grid->unicode);
	return joined(start, tag, "");
}

/* Frees @text. */
static void put_cell(FILE *out, const struct grid *grid, size_t index, char *text)
{
	char *fitted autofree = fit_visibly(text, grid->widths[index], grid->unicode);
	int gap = (int)(grid->widths[index] - text_width(fitted));

	if (index)
		fprintf(out, " %*s%s", gap, "", fitted);
	else
		fprintf(out, "%s%*s", fitted, gap, "");
	free(text);
}

char *grid_header(const struct grid *grid)
{
	char *text;
	size_t size;
	FILE *out = must(open_memstream(&text, &size));

	for (size_t i = 0; i < grid->list->columns.n; i++)
		if (grid->widths[i])
			put_cell(out, grid, i, title_of(grid, i));
	if (grid->history)
		fprintf(out, " %*s", (int)grid->history, "history");
	fclose(out);
	return text;
}

static void put_history(FILE *out, const struct grid *grid, struct row_history *track)
{
	static const char *const bars[2][8] = {
		{ "_", ".", ",", "-", "=", "+", "*", "#" },
		{ "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█" },
	};
	size_t column = vm_list_history_column(grid->list);
	float peak = 0;

	for (size_t age = grid->history; age--;)
		peak = fmaxf(peak, history_at(grid->list, track, age)[column]);
	fputc(' ', out);
	for (size_t age = grid->history; age--;) {
		float value = history_at(grid->list, track, age)[column];

		fputs(isnan(value) ? " " :
				     bars[grid->unicode][peak > 0 ? lroundf(value / peak * 7) : 0],
		      out);
	}
}

char *grid_line(const struct grid *grid, const struct vm_list_line *line, struct notes *notes)
{
	char *text;
	size_t size;
	FILE *out = must(open_memstream(&text, &size));

	put_cell(out, grid, 0, distinct_name_of(grid, line));
	for (size_t i = 1; i < grid->list->columns.n; i++)
		if (grid->widths[i])
			put_cell(out, grid, i, text_of(grid, i, line->row, notes));
	if (grid->history)
		put_history(out, grid, line->track);
	fclose(out);
	return text;
}
