// SPDX-License-Identifier: GPL-2.0-only
/*
 * stat -x: the fields of perf stat -x, in its order. They have no place for a
 * doubt's reason, which therefore goes to standard error.
 */
#include <inttypes.h>
#include <stdlib.h>

#include "footnotes.h"
#include "print.h"
#include "stat-lines.h"
#include "util/text.h"

struct writer {
	const struct output *output;
	const struct report *report;
	struct notes notes;
};

static void put(const struct writer *writer, const char *text)
{
	fputs(text, writer->output->file);
	fputs(writer->output->separator, writer->output->file);
}

static void put_text(const struct writer *writer, const char *text)
{
	put_csv_text(writer->output->file, text, writer->output->separator);
	put(writer, "");
}

static void put_decimal(const struct writer *writer, double value, int places,
			const char *suffix)
{
	char number[NUMBER_SIZE];

	fputs(format_decimal(number, value, places), writer->output->file);
	put(writer, suffix);
}

static void put_integer(const struct writer *writer, uint64_t n)
{
	fprintf(writer->output->file, "%" PRIu64, n);
	put(writer, "");
}

static void put_event(const struct writer *writer, const struct line *line,
		      const char *cgroup)
{
	struct quality quality = line->value.quality;
	bool clock = event_is_clock(line->event);

	if (line_gap(line))
		put(writer, line_gap(line));
	else if (clock)
		put_decimal(writer, (double)line->value.n / 1e6, 2, "");
	else
		put_integer(writer, line->value.n);
	put(writer, clock ? "msec" : "");
	put_text(writer, line->event->name);
	if (cgroup)
		put_text(writer, cgroup);
	if (writer->report->runs > 1)
		put_decimal(writer, 100 * line->spread, 2, "%");
	put_integer(writer, quality.running);
	put_decimal(writer, quality_percent(quality, 2), 2, "");
}

static void put_no_event(const struct writer *writer, const char *cgroup)
{
	for (int i = 0; i < 3; i++)
		put(writer, "");
	if (cgroup)
		put_text(writer, cgroup);
	for (int i = 0; i < (writer->report->runs > 1 ? 3 : 2); i++)
		put(writer, "");
}

static void put_metric(const struct writer *writer, const struct line *line)
{
	const struct metric_info *info = line->metric ? line->metric->info :
							NULL;
	bool named = info &&
		     (info->style == STYLE_COUNT || !line->result.known);

	if (!line->result.known)
		put(writer, "");
	else if (info && info->form == FORM_SUM)
		put_integer(writer, line->result.n);
	else
		put_decimal(writer, line->result.value,
			    info && info->style == STYLE_PERCENT ? 2 : 3, "");
	fprintf(writer->output->file, "%s\n",
		named	   ? info->name :
		line->unit ? line->unit :
			     "");
}

static void put_line(const struct line *line, void *data)
{
	struct writer *writer = data;
	const struct report *report = writer->report;
	enum grouping grouping = report->model->grouping;
	struct quality quality = line->event ? line->value.quality :
					       line->result.quality;
	char *label = line_label(line->row), number[NUMBER_SIZE];

	if (report->span == SPAN_INTERVAL) {
		fprintf(writer->output->file, "%16s",
			format_decimal(number, (double)report->time_ns / 1e9,
				       9));
		put(writer, "");
	}
	if (grouping == BY_CPU || grouping == BY_THREAD)
		put_text(writer, label);
	if (line->event)
		put_event(writer, line, grouping == BY_CGROUP ? label : NULL);
	else
		put_no_event(writer, grouping == BY_CGROUP ? label : NULL);
	put_metric(writer, line);
	free(label);

	/* What is never counted has had its notice. */
	if (quality.reason &&
	    !(line->event && event_never_counted(line->event)))
		notes_add_quality(&writer->notes,
				  (struct quality){ quality.state,
						    quality.reason, 0, 0 });
}

/* After intervals, totals would have other fields; perf prints none either. */
void view_separated(const struct output *output, const struct report *report)
{
	struct writer writer = { output, report, { { 0 }, 0 } };

	if (report->span == SPAN_TOTAL && output->printed)
		return;
	lines_walk(report, put_line, &writer);
	if (!output->printed)
		notes_add_caveats(&writer.notes, report);
	for (size_t i = 0; i < writer.notes.n; i++)
		notice("%s", writer.notes.lines[i]);
	notes_free(&writer.notes);
}
