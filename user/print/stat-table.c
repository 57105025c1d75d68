// SPDX-License-Identifier: GPL-2.0-only
/* stat's table, which looks like perf stat's. */
#include <string.h>

#include "footnotes.h"
#include "print.h"
#include "stat-lines.h"
#include "util/table.h"

#define VALUE_WIDTH 18
#define LEAST_NAME_WIDTH 24
#define COMMENT_WIDTH 36
/* Room for the path of a container's cgroup under Kubernetes. */
#define WIDEST_LABEL 256

struct stat_table {
	FILE *out;
	const struct report *report;
	size_t label_width, name_width;
	struct notes notes;
	struct table_line line;
};

static bool is_own_line(const struct line *line)
{
	return !line->event && (line->metric->info->style == STYLE_COUNT ||
				line->metric->info->form == FORM_EXPRESSION || !line->result.known);
}

static char *name_of(const struct line *line)
{
	if (line->event)
		return text_for_terminal(line->event->name);
	return xstrdup(is_own_line(line) ? line->metric->info->name : "");
}

static char *label_of(const struct row *row)
{
	char *raw autofree = line_label(row);

	return text_for_terminal(raw);
}

static void measure(const struct line *line, void *data)
{
	char *label autofree = label_of(line->row), *name autofree = name_of(line);
	struct stat_table *table = data;

	table_widen(&table->label_width, text_width(label), WIDEST_LABEL);
	table->name_width = MAX(table->name_width, text_width(name));
}

static char *format_value(const struct line *line)
{
	const char *mark = quality_mark(line->value.quality);
	char number[NUMBER_SIZE];
	uint64_t hundredths = (line->value.n + 5000) / 10000;

	if (line_gap(line))
		return xstrdup(line_gap(line));
	if (!event_is_clock(line->event))
		return xasprintf("%s%s", mark, format_grouped(number, line->value.n));
	return xasprintf("%s%s.%02u", mark, format_grouped(number, hundredths / 100),
			 (unsigned int)(hundredths % 100));
}

static char *format_sum(const struct line *line)
{
	const struct result *result = &line->result;
	char number[NUMBER_SIZE];

	if (!is_own_line(line))
		return xstrdup("");
	if (!result->known)
		return xstrdup(line->metric->unavailable ? "<not supported>" : "<not counted>");
	if (line->metric->info->form == FORM_EXPRESSION)
		return xstrdup("");
	return xasprintf("%s%s", quality_mark(result->quality),
			 format_grouped(number, line->metric->info->form == FORM_SUM ?
							result->n :
							(uint64_t)(result->value + 0.5)));
}

static char *format_comment(const struct line *line)
{
	bool percent = line->metric && line->metric->info->style == STYLE_PERCENT;
	char number[NUMBER_SIZE], *marked autofree = NULL;

	if (!line->unit || !line->result.known)
		return xstrdup("");
	if (is_own_line(line) && line->metric->info->style == STYLE_COUNT)
		format_short(number, line->result.value, 1000);
	else
		format_decimal(number, line->result.value, percent ? 2 : 3);
	marked =
		xasprintf("%s%s%s", quality_mark(line->result.quality), number, percent ? "%" : "");
	return xasprintf("# %8s %s", marked, line->unit);
}

static void put_line(const struct line *line, void *data)
{
	struct quality quality = line->event ? line->value.quality : line->result.quality;
	bool clock = line->event && event_is_clock(line->event);
	struct stat_table *table = data;
	char number[NUMBER_SIZE];

	if (table->report->span == SPAN_INTERVAL)
		table_put(&table->line,
			  xstrdup(format_decimal(number, seconds(table->report->time_ns), 3)), 10);
	if (table->label_width || line->row->kind != ROW_ALL)
		table_put(&table->line, label_of(line->row), -(int)table->label_width);
	table_put(&table->line, line->event ? format_value(line) : format_sum(line), VALUE_WIDTH);
	table_put(&table->line, xstrdup(clock ? "msec" : ""), -4);
	table_put(&table->line, name_of(line), -(int)table->name_width);
	table_put(&table->line, format_comment(line), -COMMENT_WIDTH);

	if (table->report->runs > 1 && line->event && !line_gap(line))
		table_put(&table->line,
			  xasprintf("( +- %5s%% )", format_decimal(number, 100 * line->spread, 2)),
			  0);
	if (quality.running < quality.enabled)
		table_put(&table->line,
			  xasprintf("(%s%%)",
				    format_decimal(number, quality_percent(quality, 2), 2)),
			  0);
	table_end_line(&table->line);
	notes_add_quality(&table->notes, quality);
}

static void put_seconds(FILE *out, uint64_t ns, const char *what)
{
	char number[NUMBER_SIZE];

	fprintf(out, "%*s seconds %s", VALUE_WIDTH, format_decimal(number, seconds(ns), 9), what);
}

static void put_heading(FILE *out, const struct report *report)
{
	char *what autofree = text_for_terminal(report->what);

	fprintf(out, "\n Counts for %s", what);
	if (report->runs > 1)
		fprintf(out, " (%u runs)", report->runs);
	fputs(":\n\n", out);
}

static void put_times(FILE *out, const struct report *report)
{
	char number[NUMBER_SIZE];

	fputc('\n', out);
	put_seconds(out, report->interval_ns, "time elapsed");
	if (report->runs > 1)
		fprintf(out, "  ( +- %5s%% )",
			format_decimal(number, 100 * report->interval_spread, 2));
	fputs("\n\n", out);
	if (!report->has_usage)
		return;
	put_seconds(out, report->user_ns, "user\n");
	put_seconds(out, report->system_ns, "sys\n\n");
}

void view_stat(const struct output *output, const struct report *report)
{
	struct stat_table table = { .out = output->file,
				    .line = { .out = output->file, .spacing = 1 },
				    .report = report,
				    .name_width = LEAST_NAME_WIDTH };

	if (report->span == SPAN_TOTAL)
		put_heading(table.out, report);
	lines_walk(report, measure, &table);
	lines_walk(report, put_line, &table);
	if (report->span == SPAN_TOTAL)
		put_times(table.out, report);
	notes_add_caveats(&table.notes, report, NULL);
	notes_print(table.out, &table.notes);
	notes_free(&table.notes);
}
