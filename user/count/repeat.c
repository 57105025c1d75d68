// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <stdlib.h>

#include "repeat.h"
#include "util/util.h"

/* A row that a run lacks had nothing to count in it. */
struct series {
	struct {
		uint64_t kind, id;
	} key;
	struct aggr aggr; /* without its account */
	struct {
		struct moments moments;
		struct quality quality;
		unsigned int missed; /* runs in which it was not counted */
		const char *why_missed;
	} of[MAX_EVENTS];
};

static void add_moment(struct moments *moments, uint64_t n)
{
	moments->sum += n;
	moments->squares += (long double)n * n;
}

static uint64_t mean(const struct moments *moments, unsigned int n)
{
	return n ? (uint64_t)(moments->sum / n + 0.5L) : 0;
}

/* As perf has it: the standard error of the mean, over the mean. */
static double spread(const struct moments *moments, unsigned int n)
{
	long double deviations;

	if (n < 2 || !(moments->sum > 0))
		return 0;
	deviations = moments->squares - moments->sum * moments->sum / n;
	return sqrt((double)(MAX(deviations, 0) / (n - 1) / n)) / (double)(moments->sum / n);
}

static struct series *series_for(struct repeat *repeat, const struct row *row)
{
	uint64_t id = row->aggr ? row->aggr->key.id : 0;
	const uint64_t key[] = { row->kind, id };
	struct series *series = hashmap_get(&repeat->series, key);

	series->aggr.key.id = id;
	if (!series->aggr.name && row->aggr && row->aggr->name)
		series->aggr.name = xstrdup(row->aggr->name);
	return series;
}

static void add_row(struct series *series, const struct row *row, unsigned int nr_events)
{
	for (unsigned int i = 0; i < nr_events; i++) {
		struct value value = row->values[0][i];
		struct quality *all = &series->of[i].quality;
		struct quality times = *all;

		if (value.quality.state == STATE_NOT_COUNTED) {
			series->of[i].missed++;
			series->of[i].why_missed = value.quality.reason;
		} else {
			add_moment(&series->of[i].moments, value.n);
			quality_join(all, value.quality);
		}
		all->enabled = times.enabled + value.quality.enabled;
		all->running = times.running + value.quality.running;
	}
}

void repeat_add(struct repeat *repeat, const struct report *report)
{
	if (!repeat->runs)
		repeat->series = HASHMAP_OF(struct series);
	for_each_row(row, report)
		add_row(series_for(repeat, row), row, report->events->n);
	add_moment(&repeat->elapsed, report->interval_ns);
	repeat->user_ns += report->user_ns;
	repeat->system_ns += report->system_ns;
	repeat->runs++;
}

/* An event that some runs missed is estimated from the others. */
static void fill_row(struct row *row, const struct series *series, unsigned int nr_events,
		     unsigned int runs)
{
	row->aggr = series->key.kind < ROW_IDLE ? &series->aggr : NULL;
	row->spreads = xcalloc(nr_events, sizeof(*row->spreads));
	for (unsigned int i = 0; i < nr_events; i++) {
		unsigned int counted = runs - series->of[i].missed;
		struct value *value = &row->values[0][i];

		value->n = mean(&series->of[i].moments, counted);
		value->quality = series->of[i].quality;
		value->quality.enabled /= runs;
		value->quality.running /= runs;
		if (!counted) {
			value->quality.state = STATE_NOT_COUNTED;
			value->quality.reason = series->of[i].why_missed;
		} else if (counted < runs && value->quality.state <= STATE_SCALED) {
			value->quality.state = STATE_SCALED;
			value->quality.reason =
				"it is the mean of only those runs in which it was counted";
		}
		row->spreads[i] = spread(&series->of[i].moments, counted);
	}
}

void repeat_finish(const struct repeat *repeat, struct report *report)
{
	report_free(report);
	hashmap_for_each(const struct series, series, &repeat->series)
		fill_row(report_add_row(report, series->key.kind), series, report->events->n,
			 repeat->runs);
	report_sort(report);

	report->runs = repeat->runs;
	report->interval_ns = mean(&repeat->elapsed, repeat->runs);
	report->time_ns = report->interval_ns;
	report->interval_spread = spread(&repeat->elapsed, repeat->runs);
	report->user_ns = repeat->user_ns / repeat->runs;
	report->system_ns = repeat->system_ns / repeat->runs;
}

void repeat_free(struct repeat *repeat)
{
	hashmap_for_each(struct series, series, &repeat->series)
		free(series->aggr.name);
	hashmap_free(&repeat->series);
}
