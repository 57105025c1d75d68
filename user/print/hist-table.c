// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "hist-table.h"
#include "padding.h"
#include "util/json-writer.h"
#include "util/text.h"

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
};

enum need {
	NEEDS_NOTHING,
	NEEDS_TOTALS,
	NEEDS_COSTS,
};

struct measure {
	const char *key;
	const char *title; /* NULL if tables leave it out */
	enum rank_figure figure;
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

static const struct measure of_memory[MAX_FIGURES] = {
	{ "latency_share", "latency", FIGURE_COST_SHARE, AS_SHARE,
	  NEEDS_COSTS },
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
	{ "events_before", "events-before", FIGURE_EVENTS_BEFORE, AS_COUNT,
	  NEEDS_NOTHING },
	{ "events_after", "events-after", FIGURE_EVENTS, AS_COUNT,
	  NEEDS_NOTHING },
};

static const struct measure *measures_of(const struct ranking *ranking)
{
	if (ranking->compared)
		return of_changes;
	if (ranking->topic == TOPIC_CODE)
		return of_code;
	return ranking->topic == TOPIC_MEMORY ? of_memory : of_exits;
}

static bool applies(const struct ranking *ranking,
		    const struct measure *measure)
{
	if (measure->need == NEEDS_TOTALS)
		return ranking->has_totals;
	return measure->need != NEEDS_COSTS || ranking->has_costs;
}

static double value_of(const struct ranking *ranking, const struct rank *row,
		       const struct measure *measure)
{
	return applies(ranking, measure) ? row->figures[measure->figure] : NAN;
}

static int places_of(const struct measure *measure)
{
	if (measure->notation == AS_SHARE || measure->notation == AS_CHANGE)
		return SHARE_PLACES;
	return measure->notation == AS_MEAN;
}

static uint32_t rows_shown(const struct printout *printout,
			   const struct ranking *ranking)
{
	return printout->limit ?
		       (uint32_t)MIN(printout->limit, ranking->rows.n) :
		       ranking->rows.n;
}

char *ranks_title(const struct ranking *ranking)
{
	char numbers[4][NUMBER_SIZE];
	const char *samples = format_grouped(numbers[0], ranking->samples);
	const char *events = format_grouped(numbers[1], ranking->events);
	const struct query *query = &ranking->query;

	if (ranking->compared)
		return xasprintf(
			"%s: %s in %s samples before, %s in %s after",
			ranking->event,
			format_grouped(numbers[2], ranking->events_before),
			format_grouped(numbers[3], ranking->samples_before),
			events, samples);
	if (ranking->topic == TOPIC_EXITS)
		return xasprintf(
			"%s VM exits, of which %s have a known end and so a time",
			samples,
			format_grouped(numbers[2], ranking->cost_events));
	return xasprintf("%s: %s in %s samples%s%s", ranking->event, events,
			 samples,
			 !query->relation		     ? "" :
			 query->relation == RELATION_CALLERS ? "; callers of " :
							       "; callees of ",
			 query->relation ? query->function : "");
}

static char *figure_text(const struct measure *measure, double value)
{
	char number[NUMBER_SIZE];

	if (isnan(value))
		return xstrdup("-");
	switch (measure->notation) {
	case AS_COUNT:
		return xstrdup(format_grouped(
			number, value < 0x1p64 ? (uint64_t)value : UINT64_MAX));
	case AS_SHARE:
		return joined(format_decimal(number, 100 * value, 2), "%", "");
	case AS_CHANGE:
		return joined(value > 0 ? "+" : "",
			      format_decimal(number, 100 * value, 2), "");
	case AS_MICROSECONDS:
		return xstrdup(format_decimal(number, value / 1000, 1));
	default:
		return xstrdup(format_decimal(number, value, 1));
	}
}

/* A table's columns: its figures, and then its keys. */
struct table {
	const struct ranking *ranking;
	const struct measure *measures[MAX_FIGURES];
	unsigned int nr_measures, n;
	size_t widths[MAX_FIGURES + NR_KEYS];
};

/* With no @row, the title. To be freed. */
static char *cell_text(const struct table *table, const struct rank *row,
		       unsigned int column)
{
	unsigned int at = column - table->nr_measures;
	const struct measure *measure;
	enum key key;

	if (column < table->nr_measures) {
		measure = table->measures[column];
		return row ? figure_text(measure,
					 row->figures[measure->figure]) :
			     xstrdup(measure->title);
	}
	key = table->ranking->query.keys[at];
	if (!row)
		return xstrdup(key_names[key]);
	if (!row->key[at])
		return xstrdup(key == KEY_VM ? HOST_LABEL : "-");
	return text_for_terminal(row->key[at]);
}

/* With no @out, it only makes the columns wide enough. */
static void put_line(struct table *table, const struct rank *row, FILE *out)
{
	for (unsigned int i = 0; i < table->n; i++) {
		char *text = cell_text(table, row, i);
		size_t width = text_width(text), *room = &table->widths[i];
		size_t gap = MAX(*room, width) - width;
		bool last = i + 1 == table->n, right = i < table->nr_measures;

		if (out) {
			put_spaces(out, right ? gap : 0);
			fputs_unlocked(text, out);
			put_spaces(out, last ? 0 : right ? 2 : gap + 2);
		} else {
			*room = MAX(*room, MIN(width, WIDEST_PADDING));
		}
		free(text);
	}
	if (out)
		fputc_unlocked('\n', out);
}

static void print_table(const struct printout *printout,
			const struct ranking *ranking)
{
	struct table table = { .ranking = ranking };
	uint32_t n = rows_shown(printout, ranking);
	struct rank row;

	for (const struct measure *m = measures_of(ranking); m->key; m++)
		if (m->title && applies(ranking, m))
			table.measures[table.nr_measures++] = m;
	table.n = table.nr_measures + ranking->query.nr_keys;
	for (int pass = 0; pass < 2; pass++) {
		FILE *out = pass ? printout->out : NULL;

		put_line(&table, NULL, out);
		for (uint32_t i = 0; i < n; i++) {
			ranking_row(ranking, i, &row);
			put_line(&table, &row, out);
		}
	}
}

static void put_csv_header(const struct printout *printout,
			   const struct ranking *ranking)
{
	fputs(printout->time ? "time,event" : "event", printout->out);
	for (const struct measure *m = measures_of(ranking); m->key; m++)
		fprintf(printout->out, ",%s", m->key);
	for (unsigned int i = 0; i < ranking->query.nr_keys; i++)
		fprintf(printout->out, ",%s",
			key_names[ranking->query.keys[i]]);
	fputc('\n', printout->out);
}

static void put_csv_row(const struct printout *printout,
			const struct ranking *ranking, const struct rank *row)
{
	char number[NUMBER_SIZE];

	if (printout->time)
		fprintf(printout->out, "%s,",
			format_decimal(number, printout->time, 3));
	put_csv_text(printout->out, ranking->event, ",");
	for (const struct measure *m = measures_of(ranking); m->key; m++) {
		double value = value_of(ranking, row, m);

		fputc_unlocked(',', printout->out);
		if (!isnan(value))
			fputs_unlocked(format_decimal(number, value,
						      places_of(m)),
				       printout->out);
	}
	for (unsigned int i = 0; i < ranking->query.nr_keys; i++) {
		fputc(',', printout->out);
		if (row->key[i])
			put_csv_text(printout->out, row->key[i], ",");
	}
	fputc('\n', printout->out);
}

static struct object begin_json(const struct printout *printout,
				const struct ranking *ranking, const char *type)
{
	struct object object = object_begin(printout->out);

	object_text(&object, "type", type);
	if (printout->time)
		object_decimal(&object, "time", true, printout->time, 3);
	object_text(&object, "event", ranking->event);
	return object;
}

static void put_json_summary(const struct printout *printout,
			     const struct ranking *ranking)
{
	struct object object = begin_json(printout, ranking, "summary");
	const struct tally *tally = printout->tally;

	object_integer(&object, "samples", true, ranking->samples);
	object_integer(&object, "events", true, ranking->events);
	if (ranking->compared) {
		object_integer(&object, "samples_before", true,
			       ranking->samples_before);
		object_integer(&object, "events_before", true,
			       ranking->events_before);
	} else {
		object_integer(&object, "lost", true,
			       ranking->topic == TOPIC_EXITS ?
				       tally->lost.of[LOST_EXITS] :
				       samples_lost(&tally->lost));
		object_bool(&object, "throttled",
			    tally->throttles || tally->pauses);
	}
	object_key(&object, "notes");
	fputc('[', printout->out);
	for (size_t i = 0; i < printout->notes->n; i++) {
		fputs(i ? "," : "", printout->out);
		put_json_text(printout->out, printout->notes->lines[i]);
	}
	fputc(']', printout->out);
	object_end(&object);
}

/* A pid that is used again has the number of that use after its '#'. */
static void put_json_key(struct object *object, enum key key, const char *label)
{
	char *use = NULL;

	if (key != KEY_VCPU && key != KEY_PID && key != KEY_TID &&
	    key != KEY_CPU) {
		object_text(object, key_names[key], label);
		return;
	}
	object_integer(object, key_names[key], label,
		       label ? strtoull(label, &use, 10) : 0);
	if (use && *use)
		object_integer(object, key == KEY_PID ? "pid_use" : "tid_use",
			       true, strtoull(use + 1, NULL, 10));
}

static void put_json_row(const struct printout *printout,
			 const struct ranking *ranking, const struct rank *row)
{
	struct object object = begin_json(printout, ranking, "row");

	for (const struct measure *m = measures_of(ranking); m->key; m++) {
		double value = value_of(ranking, row, m);

		object_decimal(&object, m->key, !isnan(value), value,
			       places_of(m));
	}
	for (unsigned int i = 0; i < ranking->query.nr_keys; i++)
		put_json_key(&object, ranking->query.keys[i], row->key[i]);
	if (query_keys(&ranking->query) & KEY(KEY_VM) && !ranking->compared)
		object_integer(&object, "vm_id", row->vm_id, row->vm_id);
	object_end(&object);
}

void ranks_print(struct printout *printout, const struct ranking *ranking)
{
	bool json = printout->format == FORMAT_JSON;
	struct rank row;

	if (printout->format == FORMAT_TABLE) {
		print_table(printout, ranking);
		return;
	}
	if (json)
		put_json_summary(printout, ranking);
	else if (!printout->has_header)
		put_csv_header(printout, ranking);
	printout->has_header = true;
	for (uint32_t i = 0; i < rows_shown(printout, ranking); i++) {
		ranking_row(ranking, i, &row);
		(json ? put_json_row : put_csv_row)(printout, ranking, &row);
	}
}

void printout_note(const struct printout *printout, const char *line)
{
	char *safe = text_for_terminal(line);

	if (printout->format == FORMAT_TABLE)
		fprintf(printout->out, "%s\n", safe);
	else
		notice("%s", line);
	free(safe);
}

void printout_notes(const struct printout *printout)
{
	for (size_t i = 0; i < printout->notes->n; i++)
		printout_note(printout, printout->notes->lines[i]);
}

void printout_put_ranking(struct printout *printout,
			  const struct ranking *ranking)
{
	char *title = ranks_title(ranking);

	if (printout->format == FORMAT_TABLE) {
		fputc('\n', printout->out);
		printout_note(printout, title);
	}
	free(title);
	ranks_print(printout, ranking);
}
