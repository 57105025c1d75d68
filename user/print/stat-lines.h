/* SPDX-License-Identifier: GPL-2.0-only */
/* stat's report as perf stat lays it out: a line for each event and row. */
#ifndef PMCREAD_PRINT_STAT_LINES_H
#define PMCREAD_PRINT_STAT_LINES_H

#include "count/metric-eval.h"

struct line {
	const struct row *row;
	const struct event *event; /* NULL if it has only a metric */
	struct value value;
	double spread;

	/* What perf prints after '#': a metric, else the event's rate, or nothing. */
	const struct metric *metric;
	struct result result; /* in percent, if that is the metric's style */
	const char *unit; /* NULL for nothing */
};

typedef void line_fn(const struct line *line, void *data);

void lines_walk(const struct report *report, line_fn *fn, void *data);
/* As perf calls it: "CPU3", "comm-tid", a cgroup's path, or "". To be freed. */
char *line_label(const struct row *row);
/* What stands in place of a value that there is none of; else NULL. */
const char *line_gap(const struct line *line);

#endif /* PMCREAD_PRINT_STAT_LINES_H */
