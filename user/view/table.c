// SPDX-License-Identifier: GPL-2.0-only
/* The table for people: a VM's row shows its guest, any other row the host. */
#include <stdlib.h>
#include <string.h>

#include "model/metrics.h"
#include "text.h"
#include "view.h"

#define MAX_COLUMNS (MAX_NAMED_EVENTS + NR_METRICS + 5)
#define MAX_NOTES 16

struct table;
struct column;

typedef char *cell_fn(struct table *table, const struct column *column,
		      const struct row *row);

struct column {
	const char *title;
	cell_fn *cell;
	const struct event *event;
	enum metric_id metric;
	size_t width;
};

struct table {
	const struct report *report;
	struct column columns[MAX_COLUMNS];
	size_t nr_columns;
	struct quality notes[MAX_NOTES]; /* the doubts that its cells mark */
	size_t nr_notes;
};

static const struct {
	const char *title;
	double scale;
	int places;
} metric_styles[NR_METRICS] = {
	[METRIC_IPC] = { "IPC", 1, 2 },
	[METRIC_LLC_MPKI] = { "MPKI", 1, 2 },
	[METRIC_LLC_MISS_RATIO] = { "miss%", 100, 1 },
	[METRIC_EXITS_PER_SECOND] = { "exits/s", 1, 0 },
	[METRIC_HOST_SHARE] = { "host%", 100, 1 },
};

static void add_note(struct table *table, struct quality quality)
{
	for (size_t i = 0; i < table->nr_notes; i++)
		if (table->notes[i].state == quality.state &&
		    table->notes[i].reason == quality.reason)
			return;
	if (table->nr_notes < MAX_NOTES)
		table->notes[table->nr_notes++] = quality;
}

static char *format_value(struct table *table, const struct event *event,
			  struct value value)
{
	const char *mark = value.quality.state == STATE_PARTIAL ? ">=" : "";
	char number[NUMBER_SIZE];

	if (value.quality.state != STATE_EXACT)
		add_note(table, value.quality);
	if (value.quality.state == STATE_NOT_COUNTED)
		return xstrdup("n/c");
	if (event->id == EVENT_TASK_CLOCK)
		value.n /= NSEC_PER_MSEC;
	return xasprintf("%s%s", mark, format_grouped(number, value.n));
}

static char *name_cell(struct table *table, const struct column *column,
		       const struct row *row)
{
	if (row->vm)
		return text_for_terminal(row->vm->label.name);
	return xasprintf("(%s)", row_kind_name(row->kind));
}

static char *pid_cell(struct table *table, const struct column *column,
		      const struct row *row)
{
	return row->vm && row->vm->pid ? xasprintf("%u", row->vm->pid) :
					 xstrdup("-");
}

static char *vcpu_cell(struct table *table, const struct column *column,
		       const struct row *row)
{
	if (row->kind == ROW_VM)
		return xasprintf("%zu", row->vm->nr_vcpus);
	if (row->kind == ROW_VCPU)
		return xasprintf("%u", row->vcpu);
	return xstrdup(row->kind == ROW_THREADS ? "other" : "-");
}

static bool host_only(const struct event *event)
{
	return event->withheld[PMC_GUEST] && !event->withheld[PMC_HOST];
}

static char *host_cell(struct table *table, const struct column *column,
		       const struct row *row)
{
	if (!row_is_guest(row))
		return xstrdup("-");
	return format_value(table, column->event,
			    row_value(row, column->event, PMC_HOST));
}

static char *event_cell(struct table *table, const struct column *column,
			const struct row *row)
{
	const struct event *event = column->event;
	bool guest = row_is_guest(row) && !host_only(event);
	struct value value =
		row_value(row, event, guest ? PMC_GUEST : PMC_HOST);

	if (row->kind == ROW_UNATTRIBUTED)
		value.n += row_value(row, event, PMC_GUEST).n;
	return format_value(table, event, value);
}

static char *metric_cell(struct table *table, const struct column *column,
			 const struct row *row)
{
	enum metric_id id = column->metric;
	char number[NUMBER_SIZE];
	double value;

	if (!metric_value(table->report, row, id, &value))
		return xstrdup("-");
	value *= metric_styles[id].scale;
	if (!metric_styles[id].places)
		return xstrdup(format_grouped(number, (uint64_t)(value + 0.5)));
	return xstrdup(format_decimal(number, value, metric_styles[id].places));
}

static void add_column(struct table *table, const char *title, cell_fn *cell,
		       const struct event *event)
{
	table->columns[table->nr_columns++] = (struct column){
		.title = title,
		.cell = cell,
		.event = event,
	};
}

/* Adds it at most once, and only if the session can give it. */
static bool add_metric(struct table *table, enum metric_id id)
{
	for (size_t i = 0; i < table->nr_columns; i++)
		if (table->columns[i].title == metric_styles[id].title)
			return true;
	if (!metric_available(table->report->events, id))
		return false;
	add_column(table, metric_styles[id].title, metric_cell, NULL);
	table->columns[table->nr_columns - 1].metric = id;
	return true;
}

/* An event that is never counted has had its notice, and gets no column. */
static void choose_columns(struct table *table)
{
	const struct event_list *events = table->report->events;
	const struct event *clock = events_find(events, EVENT_TASK_CLOCK);

	add_column(table, "VM", name_cell, NULL);
	add_column(table, "pid", pid_cell, NULL);
	add_column(table, table->report->per_vcpu ? "vCPU" : "vCPUs", vcpu_cell,
		   NULL);
	add_column(table, "CPU-ms", event_cell, clock);

	for (unsigned int i = 0; i < events->n; i++) {
		const struct event *event = &events->events[i];

		if (event->implicit || event == clock ||
		    (event->withheld[PMC_GUEST] && event->withheld[PMC_HOST]))
			continue;
		add_column(table, event->name, event_cell, event);
		if (event->id == EVENT_INSTRUCTIONS)
			add_metric(table, METRIC_IPC);
		if (event->id == EVENT_LLC_MISSES)
			add_metric(table, METRIC_LLC_MPKI);
		if (event->id == EVENT_LLC_REFERENCES)
			add_metric(table, METRIC_LLC_MISS_RATIO);
	}

	add_metric(table, METRIC_EXITS_PER_SECOND);
	if (!add_metric(table, METRIC_HOST_SHARE))
		add_column(table, "host-ms", host_cell, clock);
}

/* Line 0 is the titles. */
static char **fill_cells(struct table *table, size_t nr_lines)
{
	char **cells = xcalloc(nr_lines * table->nr_columns, sizeof(*cells));

	for (size_t i = 0; i < nr_lines * table->nr_columns; i++) {
		struct column *column = &table->columns[i % table->nr_columns];
		size_t line = i / table->nr_columns;

		cells[i] = line ? column->cell(table, column,
					       &table->report->rows[line - 1]) :
				  xstrdup(column->title);
		if (text_width(cells[i]) > column->width)
			column->width = text_width(cells[i]);
	}
	return cells;
}

static void put_line(FILE *out, const struct table *table, char **cells)
{
	for (size_t i = 0; i < table->nr_columns; i++) {
		int gap = (int)(table->columns[i].width - text_width(cells[i]));

		if (i)
			fprintf(out, "  %*s%s", gap, "", cells[i]);
		else
			fprintf(out, "%s%*s", cells[i], gap, "");
		free(cells[i]);
	}
	fputc('\n', out);
}

void view_table(FILE *out, const struct report *report, bool first)
{
	char length[NUMBER_SIZE], end[NUMBER_SIZE], **cells;
	struct table table = { .report = report };
	size_t nr_lines = report->nr_rows + 1;

	format_decimal(length, (double)report->interval_ns / 1e9, 3);
	format_decimal(end, (double)report->time_ns / 1e9, 3);
	if (!first)
		fputc('\n', out);
	if (report->final)
		fprintf(out, "Totals over %s s\n", length);
	else
		fprintf(out, "At %s s, over %s s\n", end, length);

	choose_columns(&table);
	cells = fill_cells(&table, nr_lines);
	for (size_t line = 0; line < nr_lines; line++)
		put_line(out, &table, &cells[line * table.nr_columns]);
	free(cells);

	for (size_t i = 0; i < table.nr_notes; i++)
		fprintf(out, "%s %s: %s\n",
			table.notes[i].state == STATE_PARTIAL ? ">=" : "n/c",
			state_name(table.notes[i].state),
			table.notes[i].reason);
}
