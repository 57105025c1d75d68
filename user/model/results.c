// SPDX-License-Identifier: GPL-2.0-only
#include <stddef.h>

#include "metrics.h"
#include "util/util.h"

enum form {
	PER_EVENT, /* of the guest; for rows that have none, of the host */
	PER_NANOSECOND,
	HOST_OF_BOTH,
};

static const struct metric {
	const char *name;
	enum form form;
	enum event_id over, under;
	double scale;
} metrics[NR_METRICS] = {
	[METRIC_IPC] = { "ipc", PER_EVENT, EVENT_INSTRUCTIONS, EVENT_CYCLES,
			 1 },
	[METRIC_LLC_MPKI] = { "llc-mpki", PER_EVENT, EVENT_LLC_MISSES,
			      EVENT_INSTRUCTIONS, 1000 },
	[METRIC_LLC_MISS_RATIO] = { "llc-miss-ratio", PER_EVENT,
				    EVENT_LLC_MISSES, EVENT_LLC_REFERENCES, 1 },
	[METRIC_EXITS_PER_SECOND] = { "exits-per-second", PER_NANOSECOND,
				      EVENT_EXITS, EVENT_EXITS, NSEC_PER_SEC },
	[METRIC_HOST_SHARE] = { "host-share", HOST_OF_BOTH, EVENT_CYCLES,
				EVENT_CYCLES, 1 },
};

const char *metric_name(enum metric_id id)
{
	return metrics[id].name;
}

static bool usable(const struct event *event, enum event_id id, enum form form)
{
	return event->id == id && !event->withheld[PMC_GUEST] &&
	       (form != HOST_OF_BOTH || (!event->withheld[PMC_HOST] &&
					 event->request.modes == PMC_MODE_ALL));
}

/* The first two that count the same modes. */
static bool find_operands(const struct event_list *list,
			  const struct metric *metric,
			  const struct event **over, const struct event **under)
{
	const struct event *end = list->events + list->n;

	for (*over = list->events; *over < end; ++*over) {
		if (!usable(*over, metric->over, metric->form))
			continue;
		for (*under = list->events; *under < end; ++*under)
			if (usable(*under, metric->under, metric->form) &&
			    (*over)->request.modes == (*under)->request.modes)
				return true;
	}
	return false;
}

bool metric_available(const struct event_list *events, enum metric_id id)
{
	const struct event *over, *under;

	return find_operands(events, &metrics[id], &over, &under);
}

/* A ratio of lower bounds is no bound at all, so it takes exact operands. */
bool metric_value(const struct report *report, const struct row *row,
		  enum metric_id id, double *value)
{
	enum pmc_domain domain = row_is_guest(row) ? PMC_GUEST : PMC_HOST;
	const struct metric *metric = &metrics[id];
	const struct event *over, *under;
	struct value a, b;

	if (!find_operands(report->events, metric, &over, &under) ||
	    row->kind == ROW_UNATTRIBUTED ||
	    (metric->form != PER_EVENT && !row_is_guest(row)))
		return false;

	a = row_value(row, over,
		      metric->form == HOST_OF_BOTH ? PMC_HOST : domain);
	b = row_value(row, under, domain);
	if (metric->form == HOST_OF_BOTH)
		b.n += a.n;
	else if (metric->form == PER_NANOSECOND)
		b.n = report->interval_ns;

	if (a.quality.state != STATE_EXACT || b.quality.state != STATE_EXACT ||
	    !b.n)
		return false;
	*value = metric->scale * (double)a.n / (double)b.n;
	return true;
}
