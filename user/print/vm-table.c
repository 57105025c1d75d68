// SPDX-License-Identifier: GPL-2.0-only
/* The table of --vm, in plain lines and with every digit. */
#include <stdlib.h>
#include <string.h>

#include "footnotes.h"
#include "print.h"
#include "util/table.h"
#include "vm-columns.h"

/* Room for a host name, or a UUID with a prefix. */
#define WIDEST_NAME 64

struct vm_table {
	const struct report *report;
	struct columns columns;
	size_t widths[MAX_COLUMNS];
	struct notes notes;
};

static const char *format_number(char buffer[NUMBER_SIZE], enum unit unit, const struct cell *cell)
{
	switch (unit) {
	case UNIT_ID:
		return format_whole(buffer, cell->n);
	case UNIT_COUNT:
		return format_grouped(buffer, cell->n);
	case UNIT_NANOSECONDS:
		return format_grouped(buffer, cell->n / NSEC_PER_MSEC);
	case UNIT_RATE:
		return format_grouped(buffer, (uint64_t)(cell->number + 0.5));
	case UNIT_BYTES:
		return format_short(buffer, cell->number, 1024);
	case UNIT_DECIMAL:
		return format_decimal(buffer, cell->number, 2);
	case UNIT_FRACTION:
		break;
	}
	return format_decimal(buffer, 100 * cell->number, 1);
}

static char *format_cell(struct vm_table *table, const struct column *column, const struct row *row)
{
	struct cell cell = column_cell(column, table->report, row);
	char number[NUMBER_SIZE], suffix[NUMBER_SIZE] = "";

	if (column->kind == COLUMN_NAME)
		return row_name(row);
	if (column->kind == COLUMN_VCPUS && row->kind == ROW_THREADS)
		return xstrdup("other");

	notes_add_quality(&table->notes, cell.quality);
	if (!cell.present)
		return xstrdup(cell.quality.state == STATE_NOT_COUNTED ? "n/c" : "-");
	if (cell.llc >= 0)
		snprintf(suffix, sizeof(suffix), "@%d", cell.llc);
	else if (column_shows_coverage(column, cell.quality))
		snprintf(suffix, sizeof(suffix), " (%d%%)",
			 (int)(quality_percent(cell.quality, 0) + 0.5));
	return joined(quality_mark(cell.quality), format_number(number, column->unit, &cell),
		      suffix);
}

static char *format_title(const struct column *column)
{
	char *title autofree = text_for_terminal(column->title);

	return xasprintf("%s%s", title, column->unit == UNIT_NANOSECONDS ? "-ms" : "");
}

/* Line 0 is the titles. */
static char **fill_cells(struct vm_table *table, size_t nr_lines)
{
	size_t n = table->columns.n;
	char **cells = xcalloc(nr_lines * n, sizeof(*cells));

	for (size_t i = 0; i < nr_lines * n; i++) {
		const struct column *column = &table->columns.all[i % n];

		cells[i] = i < n ? format_title(column) :
				   format_cell(table, column, &table->report->rows[i / n - 1]);
		table_widen(&table->widths[i % n], text_width(cells[i]),
			    i % n ? SIZE_MAX : WIDEST_NAME);
	}
	return cells;
}

static void put_line(FILE *out, const struct vm_table *table, char **cells)
{
	struct table_line line = { .out = out, .spacing = 2 };

	for (size_t i = 0; i < table->columns.n; i++)
		table_put(&line, cells[i], (i ? 1 : -1) * (int)table->widths[i]);
	table_end_line(&line);
}

void view_table(const struct output *output, const struct report *report)
{
	char length[NUMBER_SIZE], end[NUMBER_SIZE], **cells;
	struct vm_table table = { .report = report };
	size_t nr_lines = report->nr_rows + 1;
	FILE *out = output->file;

	format_decimal(length, seconds(report->interval_ns), 3);
	format_decimal(end, seconds(report->time_ns), 3);
	if (output->printed)
		fputc('\n', out);
	if (report->span == SPAN_TOTAL)
		fprintf(out, "Totals over %s s\n", length);
	else
		fprintf(out, "At %s s, over %s s\n", end, length);

	columns_choose(&table.columns, report);
	cells = fill_cells(&table, nr_lines);
	for (size_t line = 0; line < nr_lines; line++)
		put_line(out, &table, &cells[line * table.columns.n]);
	free(cells);

	notes_add_caveats(&table.notes, report);
	notes_print(out, &table.notes);
	notes_free(&table.notes);
}
