// SPDX-License-Identifier: GPL-2.0-only
/* The table of --vm, in plain lines and with every digit. */
#include <stdlib.h>
#include <string.h>

#include "footnotes.h"
#include "print.h"
#include "util/strbuf.h"
#include "util/table.h"
#include "vm-columns.h"

/* Room for a host name, or a UUID with a prefix. */
#define WIDEST_NAME 64

struct vm_table {
	const struct report *report;
	struct columns columns;
	size_t widths[MAX_COLUMNS];
	struct notes notes;
	/* Of all cells, line by line. Line 0 is the titles. */
	struct strbuf text;
	struct table_cell {
		size_t len, width;
	} * cells;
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

/* Frees @text. Returns its width. */
static size_t add_text(struct vm_table *table, char *text)
{
	size_t width = text_width(text);

	strbuf_add(&table->text, text);
	free(text);
	return width;
}

static size_t add_title(struct vm_table *table, const struct column *column)
{
	char *title autofree = text_for_terminal(column->title);

	return add_text(table, joined(title, column->unit == UNIT_NANOSECONDS ? "-ms" : "", ""));
}

static size_t add_cell(struct vm_table *table, const struct column *column, const struct row *row)
{
	struct cell cell = column_cell(column, table->report, row);
	struct strbuf *text = &table->text;
	size_t start = text->len;
	char number[NUMBER_SIZE];

	if (column->kind == COLUMN_NAME)
		return add_text(table, row_name(row));
	if (column->kind == COLUMN_VCPUS && row->kind == ROW_THREADS)
		return add_text(table, xstrdup("other"));
	if (cell.present && cell.text)
		return add_text(table, text_for_terminal(cell.text));

	if (cell.quality.state)
		notes_add_quality(&table->notes, cell.quality);
	if (!cell.present) {
		strbuf_add(text, cell.quality.state == STATE_NOT_COUNTED ? "n/c" : "-");
		return text->len - start;
	}
	if (cell.quality.state)
		strbuf_add(text, quality_mark(cell.quality));
	strbuf_add(text, format_number(number, column->unit, &cell));
	if (cell.place >= 0) {
		strbuf_add(text, "@");
		strbuf_add(text, format_whole(number, (uint64_t)cell.place));
	} else if (column_shows_coverage(column, cell.quality)) {
		strbuf_add(text, " (");
		strbuf_add(text, format_whole(number,
					      (uint64_t)(quality_percent(cell.quality, 0) + 0.5)));
		strbuf_add(text, "%)");
	}
	return text->len - start;
}

static void fill_cells(struct vm_table *table, size_t nr_lines)
{
	struct table_cell *cell = table->cells =
		xcalloc(nr_lines * table->columns.n, sizeof(*cell));

	for (size_t line = 0; line < nr_lines; line++) {
		for (size_t i = 0; i < table->columns.n; i++, cell++) {
			const struct column *column = &table->columns.all[i];
			size_t start = table->text.len;

			cell->width =
				line ? add_cell(table, column, &table->report->rows[line - 1]) :
				       add_title(table, column);
			cell->len = table->text.len - start;
			table_widen(&table->widths[i], cell->width, i ? SIZE_MAX : WIDEST_NAME);
		}
	}
}

static void put_lines(FILE *out, const struct vm_table *table, size_t nr_lines)
{
	const struct table_cell *cell = table->cells;
	struct table_line line = { .out = out, .spacing = 2 };
	const char *text = table->text.text;

	for (size_t y = 0; y < nr_lines; y++) {
		const struct vm *vm = y ? table->report->rows[y - 1].vm : NULL;

		for (size_t i = 0; i < table->columns.n; i++, text += cell++->len)
			table_put_bytes(&line, text, cell->len, cell->width,
					(i ? 1 : -1) * (int)table->widths[i]);
		if (vm && vm->labels.n)
			table_put(&line, vm_labels_text(vm), 0);
		table_end_line(&line);
	}
}

void view_table(const struct output *output, const struct report *report)
{
	char length[NUMBER_SIZE], end[NUMBER_SIZE];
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
	fill_cells(&table, nr_lines);
	put_lines(out, &table, nr_lines);
	free(table.cells);
	free(table.text.text);

	notes_add_caveats(&table.notes, report, &table.columns);
	notes_print(out, &table.notes);
	notes_free(&table.notes);
}
