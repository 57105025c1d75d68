// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>

#include "stat-lines.h"
#include "util/util.h"

char *line_label(const struct row *row)
{
	const struct aggr *aggr = row->aggr;

	switch (row->kind) {
	case ROW_ALL:
		return xstrdup("");
	case ROW_CPU:
		return xasprintf("CPU%" PRIu64, aggr->key.id);
	case ROW_THREAD:
		return xasprintf("%s-%" PRIu64, aggr->name, aggr->key.id);
	case ROW_CGROUP:
		return xstrdup(aggr->name);
	default:
		return xasprintf("(%s)", row_kind_name(row->kind));
	}
}

const char *line_gap(const struct line *line)
{
	if (line->value.quality.state != STATE_NOT_COUNTED)
		return NULL;
	return event_never_counted(line->event) ? "<not supported>" : "<not counted>";
}

static void set_metric(struct line *line, const struct report *report, const struct metric *metric)
{
	line->metric = metric;
	line->result = metric_result(report, line->row, metric);
	line->unit = metric->info->unit;
	if (metric->info->style == STYLE_PERCENT)
		line->result.value *= 100;
}

/* Per second on a CPU, as in perf. */
static void set_rate(struct line *line, const struct report *report)
{
	static const char *const units[] = { "/sec", "K/sec", "M/sec", "G/sec" };
	struct result *result = &line->result;
	uint64_t time;
	size_t step;

	time = row_value(report, line->row, events_clock(report->events), PMC_HOST).n;
	if (!time || line->value.quality.state > STATE_SCALED)
		return;

	result->known = true;
	result->quality = line->value.quality;
	result->value = (double)line->value.n * 1e9 / (double)time;
	for (step = 0; step + 1 < ARRAY_SIZE(units) && result->value > 1000; step++)
		result->value /= 1000;
	line->unit = units[step];
}

/* A sum, its rate and an expression come after all events. */
static bool stands_beside(const struct metric *metric)
{
	return metric->info->style != STYLE_COUNT && metric->info->form != FORM_EXPRESSION &&
	       !metric->unavailable;
}

/* A second metric of one event gets a line of its own. */
static void walk_event(const struct report *report, const struct row *row,
		       const struct event *event, line_fn *fn, void *data)
{
	const struct event_list *events = report->events;
	struct line line = {
		.row = row,
		.event = event,
		.value = row_value(report, row, event, PMC_HOST),
		.spread = row->spreads ? row->spreads[event - events->events] : 0,
	};

	for_each_metric(metric, events) {
		if (!stands_beside(metric) || !metric_is_of(events, metric, event) ||
		    !metric_result(report, row, metric).known)
			continue;
		set_metric(&line, report, metric);
		fn(&line, data);
		line = (struct line){ .row = row };
	}
	if (line.event) {
		set_rate(&line, report);
		fn(&line, data);
	}
}

void lines_walk(const struct report *report, line_fn *fn, void *data)
{
	const struct event_list *events = report->events;

	for_each_shown_event(event, events)
		for_each_row(row, report)
			walk_event(report, row, event, fn, data);

	for_each_metric(metric, events) {
		if (!metric->asked)
			continue;
		for_each_row(row, report) {
			struct line line = { .row = row };

			set_metric(&line, report, metric);
			if (!stands_beside(metric) ||
			    line.result.quality.state == STATE_NOT_COUNTED)
				fn(&line, data);
		}
	}
}
