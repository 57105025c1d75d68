// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "hist-table.h"
#include "util/csv.h"
#include "util/json-writer.h"
#include "util/table.h"

#define MAX_FIGURES 8
/* One long name must not push all other rows' later columns off the screen. */
#define WIDEST_PADDING 48
#define SHARE_PLACES 6

enum notation {
	AS_COUNT,
	AS_SHARE,
	AS_CHANGE,
	AS_MEAN,
	AS_MICROSECONDS, /* in a table; elsewhere nanoseconds */
	AS_MILLISECONDS, /* likewise */
};

enum need {
	NEEDS_NOTHING,
	NEEDS_TOTALS,
	NEEDS_COSTS,
};

struct measure {
	const char *key;
	const char *title; /* NULL if tables leave it out */
	enum hist_figure figure;
	enum notation notation;
	enum need need;
};

static const struct measure of_code[MAX_FIGURES] = {
	{ "self", "self", FIGURE_SELF, AS_SHARE, NEEDS_NOTHING },
	{ "total", "total", FIGURE_TOTAL, AS_SHARE, NEEDS_TOTALS },
	{ "samples", "samples", FIGURE_SAMPLES, AS_COUNT, NEEDS_NOTHING },
	{ "events", NULL, FIGURE_EVENTS, AS_COUNT, NEEDS_NOTHING },
	{ "total_events", NULL, FIGURE_TOTAL_EVENTS, AS_COUNT, NEEDS_TOTALS },
};

static const struct measure of_sleeps[MAX_FIGURES] = {
	{ "self", "self", FIGURE_SELF, AS_SHARE, NEEDS_NOTHING },
	{ "total", "total", FIGURE_TOTAL, AS_SHARE, NEEDS_TOTALS },
	{ "samples", "sleeps", FIGURE_SAMPLES, AS_COUNT, NEEDS_NOTHING },
	{ "events", "self-ms", FIGURE_EVENTS, AS_MILLISECONDS, NEEDS_NOTHING },
	{ "total_events", "total-ms", FIGURE_TOTAL_EVENTS, AS_MILLISECONDS, NEEDS_TOTALS },
};

static const struct measure of_memory[MAX_FIGURES] = {
	{ "latency_share", "latency", FIGURE_COST_SHARE, AS_SHARE, NEEDS_COSTS },
	{ "self", "share", FIGURE_SELF, AS_SHARE, NEEDS_NOTHING },
	{ "samples", "samples", FIGURE_SAMPLES, AS_COUNT, NEEDS_NOTHING },
	{ "events", NULL, FIGURE_EVENTS, AS_COUNT, NEEDS_NOTHING },
	{ "mean_latency", "mean-cycles", FIGURE_MEAN, AS_MEAN, NEEDS_COSTS },
	{ "max_latency", "max-cycles", FIGURE_MOST, AS_COUNT, NEEDS_COSTS },
};

static const struct measure of_exits[MAX_FIGURES] = {
	{ "share", "share", FIGURE_SELF, AS_SHARE, NEEDS_NOTHING },
	{ "exits", "exits", FIGURE_SAMPLES, AS_COUNT, NEEDS_NOTHING },
	{ "timed", NULL, FIGURE_COST_EVENTS, AS_COUNT, NEEDS_NOTHING },
	{ "time_share", "time", FIGURE_COST_SHARE, AS_SHARE, NEEDS_NOTHING },
	{ "time_ns", "total-us", FIGURE_COST, AS_MICROSECONDS, NEEDS_NOTHING },
	{ "mean_ns", "mean-us", FIGURE_MEAN, AS_MICROSECONDS, NEEDS_NOTHING },
	{ "max_ns", "max-us", FIGURE_MOST, AS_MICROSECONDS, NEEDS_NOTHING },
};

static const struct measure of_changes[MAX_FIGURES] = {
	{ "change", "change", FIGURE_CHANGE, AS_CHANGE, NEEDS_NOTHING },
	{ "before", "before", FIGURE_BEFORE, AS_SHARE, NEEDS_NOTHING },
	{ "after", "after", FIGURE_SELF, AS_SHARE, NEEDS_NOTHING },
	{ "events_before", "events-before", FIGURE_EVENTS_BEFORE, AS_COUNT, NEEDS_NOTHING },
	{ "events_after", "events-after", FIGURE_EVENTS, AS_COUNT, NEEDS_NOTHING },
};

static const struct measure *measures_of(const struct hist *hist)
{
	if (hist->compared)
		return of_changes;
	if (hist->kind == PROFILE_CODE)
		return hist->off_cpu ? of_sleeps : of_code;
	return hist->kind == PROFILE_MEMORY ? of_memory : of_exits;
}

static bool applies(const struct hist *hist, const struct measure *measure)
{
	if (measure->need == NEEDS_TOTALS)
		return hist->has_totals;
	return measure->need != NEEDS_COSTS || hist->has_costs;
}

static double value_of(const struct hist *hist, const struct hist_entry *row,
		       const struct measure *measure)
{
	return applies(hist, measure) ? row->figures[measure->figure] : NAN;
}

static int places_of(const struct measure *measure)
{
	if (measure->notation == AS_SHARE || measure->notation == AS_CHANGE)
		return SHARE_PLACES;
	return measure->notation == AS_MEAN;
}

/* The one that the rows are in the order of. */
static double leading_share(const struct hist *hist, uint32_t i)
{
	struct hist_entry row;
	const double *of = row.figures;

	hist_row(hist, i, &row);
	if (hist->compared)
		return fabs(of[FIGURE_EVENTS] - of[FIGURE_EVENTS_BEFORE]) /
		       (double)hist->events_before;
	if (hist->query.inclusive || hist->query.relation)
		return of[FIGURE_TOTAL];
	return of[hist->kind == PROFILE_MEMORY && hist->has_costs ? FIGURE_COST_SHARE : FIGURE_SELF];
}

static uint32_t rows_shown(const struct hist_printer *printer, const struct hist *hist)
{
	uint32_t most = printer->limit ? (uint32_t)MIN(printer->limit, hist->rows.n) : hist->rows.n;
	uint32_t n = printer->least_share ? 0 : most;

	while (n < most && leading_share(hist, n) >= printer->least_share)
		n++;
	return n;
}

char *hist_table_title(const struct hist *hist)
{
	char numbers[4][NUMBER_SIZE];
	const char *samples = format_grouped(numbers[0], hist->samples);
	const char *events = format_grouped(numbers[1], hist->events);
	const char *function = hist->profile->choice->function;

	if (hist->compared)
		return xasprintf("%s: %s in %s samples before, %s in %s after", hist->event,
				 format_grouped(numbers[2], hist->events_before),
				 format_grouped(numbers[3], hist->samples_before), events, samples);
	if (hist->kind == PROFILE_EXITS)
		return xasprintf("%s VM exits, of which %s have a known end and so a time", samples,
				 format_grouped(numbers[2], hist->cost_events));
	if (hist->off_cpu)
		events = format_decimal(numbers[1], (double)hist->events / NSEC_PER_MSEC, 1);
	return xasprintf(hist->off_cpu ? "%s: %s ms in %s sleeps%s%s" : "%s: %s in %s samples%s%s",
			 hist->event, events, samples,
			 !function				  ? "" :
			 hist->query.relation == RELATION_CALLERS ? "; callers of " :
								    "; callees of ",
			 function ?: "");
}

static char *figure_text(const struct measure *measure, double value)
{
	char number[NUMBER_SIZE];

	if (isnan(value))
		return xstrdup("-");
	switch (measure->notation) {
	case AS_COUNT:
		return xstrdup(
			format_grouped(number, value < 0x1p64 ? (uint64_t)value : UINT64_MAX));
	case AS_SHARE:
		return joined(format_decimal(number, 100 * value, 2), "%", "");
	case AS_CHANGE:
		return joined(value > 0 ? "+" : "", format_decimal(number, 100 * value, 2), "");
	case AS_MICROSECONDS:
		return xstrdup(format_decimal(number, value / 1000, 1));
	case AS_MILLISECONDS:
		return xstrdup(format_decimal(number, value / NSEC_PER_MSEC, 1));
	default:
		return xstrdup(format_decimal(number, value, 1));
	}
}

/* A table's columns: its figures, and then its keys. */
struct hist_table {
	const struct hist *hist;
	const struct measure *measures[MAX_FIGURES];
	unsigned int nr_measures, n;
	size_t widths[MAX_FIGURES + NR_KEYS];
};

/* With no @row, the title. To be freed. */
static char *cell_text(const struct hist_table *table, const struct hist_entry *row,
		       unsigned int column)
{
	unsigned int at = column - table->nr_measures;
	const struct measure *measure;
	enum key key;

	if (column < table->nr_measures) {
		measure = table->measures[column];
		return row ? figure_text(measure, row->figures[measure->figure]) :
			     xstrdup(measure->title);
	}
	key = table->hist->query.keys[at];
	if (!row)
		return xstrdup(key_names[key]);
	if (!row->key[at])
		return xstrdup(key == KEY_VM ? HOST_LABEL : "-");
	return text_for_terminal(row->key[at]);
}

/* With no @out, it only makes the columns wide enough. */
static void put_line(struct hist_table *table, const struct hist_entry *row, FILE *out)
{
	struct table_line line = { .out = out, .spacing = 2 };

	for (unsigned int i = 0; i < table->n; i++) {
		char *text = cell_text(table, row, i);
		size_t *room = &table->widths[i];

		if (out) {
			table_put(&line, text, (i < table->nr_measures ? 1 : -1) * (int)*room);
		} else {
			*room = MAX(*room, MIN(text_width(text), WIDEST_PADDING));
			free(text);
		}
	}
	if (out)
		table_end_line(&line);
}

static void print_table(const struct hist_printer *printer, const struct hist *hist)
{
	struct hist_table table = { .hist = hist };
	uint32_t n = rows_shown(printer, hist);
	struct hist_entry row;

	for (const struct measure *m = measures_of(hist); m->key; m++)
		if (m->title && applies(hist, m))
			table.measures[table.nr_measures++] = m;
	table.n = table.nr_measures + hist->query.nr_keys;
	for (int pass = 0; pass < 2; pass++) {
		FILE *out = pass ? printer->out : NULL;

		put_line(&table, NULL, out);
		for (uint32_t i = 0; i < n; i++) {
			hist_row(hist, i, &row);
			put_line(&table, &row, out);
		}
	}
}

static void put_csv_header(const struct hist_printer *printer, const struct hist *hist)
{
	struct csv csv = { .out = printer->out, .separator = "," };

	csv_put_word(&csv, printer->time ? "time,event" : "event");
	for (const struct measure *m = measures_of(hist); m->key; m++)
		csv_put_word(&csv, m->key);
	for (unsigned int i = 0; i < hist->query.nr_keys; i++)
		csv_put_word(&csv, key_names[hist->query.keys[i]]);
	csv_end_row(&csv);
}

static void put_csv_row(const struct hist_printer *printer, const struct hist *hist,
			const struct hist_entry *row)
{
	struct csv csv = { .out = printer->out, .separator = "," };

	if (printer->time)
		csv_put_decimal(&csv, true, printer->time, 3);
	csv_put_text(&csv, hist->event);
	for (const struct measure *m = measures_of(hist); m->key; m++) {
		double value = value_of(hist, row, m);

		csv_put_decimal(&csv, !isnan(value), value, places_of(m));
	}
	for (unsigned int i = 0; i < hist->query.nr_keys; i++)
		csv_put_text(&csv, row->key[i]);
	csv_end_row(&csv);
}

static struct json_writer begin_json(const struct hist_printer *printer, const struct hist *hist,
				     const char *type)
{
	struct json_writer object = json_begin(printer->out);

	json_put_text(&object, "type", type);
	if (printer->time)
		json_put_decimal(&object, "time", true, printer->time, 3);
	json_put_text(&object, "event", hist->event);
	return object;
}

void hist_printer_summary(const struct hist_printer *printer, const struct hist *hist)
{
	struct json_writer object = begin_json(printer, hist, "summary");
	const struct loss_stats *stats = printer->stats;

	json_put_integer(&object, "samples", true, hist->samples);
	json_put_integer(&object, "events", true, hist->events);
	if (hist->compared) {
		json_put_integer(&object, "samples_before", true, hist->samples_before);
		json_put_integer(&object, "events_before", true, hist->events_before);
	} else {
		json_put_integer(&object, "lost", true,
				 hist->kind == PROFILE_EXITS ? stats->lost.of[LOST_EXITS] :
							       samples_lost(&stats->lost));
		json_put_bool(&object, "throttled", stats->throttles || stats->pauses);
	}
	json_put_key(&object, "notes");
	fputc('[', printer->out);
	for (size_t i = 0; i < printer->notes->n; i++) {
		fputs(i ? "," : "", printer->out);
		put_json_text(printer->out, printer->notes->lines[i]);
	}
	fputc(']', printer->out);
	json_end(&object);
}

/* A pid that is used again has the number of that use after its '#'. */
static void put_json_key(struct json_writer *object, enum key key, const char *label)
{
	char *use = NULL;

	if (key != KEY_VCPU && key != KEY_PID && key != KEY_TID && key != KEY_CPU) {
		json_put_text(object, key_names[key], label);
		return;
	}
	json_put_integer(object, key_names[key], label, label ? strtoull(label, &use, 10) : 0);
	if (use && *use)
		json_put_integer(object, key == KEY_PID ? "pid_use" : "tid_use", true,
				 strtoull(use + 1, NULL, 10));
}

static void put_json_row(const struct hist_printer *printer, const struct hist *hist,
			 const struct hist_entry *row)
{
	struct json_writer object = begin_json(printer, hist, "row");

	for (const struct measure *m = measures_of(hist); m->key; m++) {
		double value = value_of(hist, row, m);

		json_put_decimal(&object, m->key, !isnan(value), value, places_of(m));
	}
	for (unsigned int i = 0; i < hist->query.nr_keys; i++)
		put_json_key(&object, hist->query.keys[i], row->key[i]);
	if (query_keys(&hist->query) & KEY(KEY_VM) && !hist->compared)
		json_put_integer(&object, "vm_id", row->vm_id, row->vm_id);
	json_end(&object);
}

void hist_table_print(struct hist_printer *printer, const struct hist *hist)
{
	bool json = printer->format == FORMAT_JSON;
	struct hist_entry row;

	if (printer->format == FORMAT_TABLE) {
		print_table(printer, hist);
		return;
	}
	if (json)
		hist_printer_summary(printer, hist);
	else if (!printer->has_header)
		put_csv_header(printer, hist);
	printer->has_header = true;
	for (uint32_t i = 0, n = rows_shown(printer, hist); i < n; i++) {
		hist_row(hist, i, &row);
		(json ? put_json_row : put_csv_row)(printer, hist, &row);
	}
}

void hist_printer_note(const struct hist_printer *printer, const char *line)
{
	char *safe autofree = text_for_terminal(line);

	if (printer->format == FORMAT_TABLE)
		fprintf(printer->out, "%s\n", safe);
	else
		notice("%s", line);
}

void hist_printer_notes(const struct hist_printer *printer)
{
	for (size_t i = 0; i < printer->notes->n; i++)
		hist_printer_note(printer, printer->notes->lines[i]);
}

void hist_printer_title(const struct hist_printer *printer, const struct hist *hist)
{
	char *title autofree = hist_table_title(hist);

	if (printer->format == FORMAT_TABLE) {
		fputc('\n', printer->out);
		hist_printer_note(printer, title);
	}
}

void hist_printer_put(struct hist_printer *printer, const struct hist *hist)
{
	hist_printer_title(printer, hist);
	hist_table_print(printer, hist);
}
