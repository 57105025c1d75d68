// SPDX-License-Identifier: GPL-2.0-only
/*
 * stat -x: the fields of perf stat -x, in its order. They have no place for a
 * doubt's reason, which therefore goes to standard error.
 */

#include "footnotes.h"
#include "print.h"
#include "stat-lines.h"
#include "util/csv.h"

struct writer {
	struct csv csv;
	const struct report *report;
	struct notes notes;
};

static void put_event(struct writer *writer, const struct line *line, const char *cgroup)
{
	struct quality quality = line->value.quality;
	bool clock = event_is_clock(line->event);
	struct csv *csv = &writer->csv;

	if (line_gap(line))
		csv_put_word(csv, line_gap(line));
	else if (clock)
		csv_put_decimal(csv, true, (double)line->value.n / 1e6, 2);
	else
		csv_put_integer(csv, true, line->value.n);
	csv_put_word(csv, clock ? "msec" : NULL);
	csv_put_text(csv, line->event->name);
	if (cgroup)
		csv_put_text(csv, cgroup);
	if (writer->report->runs > 1) {
		csv_put_decimal(csv, true, 100 * line->spread, 2);
		fputc('%', csv->out);
	}
	csv_put_integer(csv, true, quality.running);
	csv_put_decimal(csv, true, quality_percent(quality, 2), 2);
}

static void put_no_event(struct writer *writer, const char *cgroup)
{
	csv_put_empty(&writer->csv, 3);
	if (cgroup)
		csv_put_text(&writer->csv, cgroup);
	csv_put_empty(&writer->csv, writer->report->runs > 1 ? 3 : 2);
}

static void put_metric(struct csv *csv, const struct line *line)
{
	const struct metric_info *info = line->metric ? line->metric->info : NULL;
	bool named = info && (info->style == STYLE_COUNT || info->form == FORM_EXPRESSION ||
			      !line->result.known);

	if (info && info->form == FORM_SUM)
		csv_put_integer(csv, line->result.known, line->result.n);
	else
		csv_put_decimal(csv, line->result.known, line->result.value,
				info && info->style == STYLE_PERCENT ? 2 : 3);
	if (named)
		csv_put_text(csv, info->name);
	else
		csv_put_word(csv, line->unit);
	csv_end_row(csv);
}

static void put_line(const struct line *line, void *data)
{
	struct writer *writer = data;
	const struct report *report = writer->report;
	enum grouping grouping = report->model->grouping;
	struct quality quality = line->event ? line->value.quality : line->result.quality;
	char *label autofree = line_label(line->row), number[NUMBER_SIZE];

	if (report->span == SPAN_INTERVAL) {
		format_decimal(number, seconds(report->time_ns), 9);
		fprintf(writer->csv.out, "%16s%s", number, writer->csv.separator);
	}
	if (grouping == BY_CPU || grouping == BY_THREAD)
		csv_put_text(&writer->csv, label);
	if (line->event)
		put_event(writer, line, grouping == BY_CGROUP ? label : NULL);
	else
		put_no_event(writer, grouping == BY_CGROUP ? label : NULL);
	put_metric(&writer->csv, line);

	/* What is never counted has had its notice. */
	if (quality.reason && !(line->event && event_never_counted(line->event)))
		notes_add_quality(&writer->notes,
				  (struct quality){ quality.state, quality.reason, 0, 0 });
}

/* After intervals, totals would have other fields; perf prints none either. */
void view_separated(const struct output *output, const struct report *report)
{
	struct writer writer = { .csv = { .out = output->file, .separator = output->separator },
				 .report = report };

	if (report->span == SPAN_TOTAL && output->printed)
		return;
	lines_walk(report, put_line, &writer);
	if (!output->printed)
		notes_add_caveats(&writer.notes, report, NULL);
	notice_notes(&writer.notes);
}
