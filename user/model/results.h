/* SPDX-License-Identifier: GPL-2.0-only */
/* The ratios of a row. */
#ifndef PMCREAD_METRICS_H
#define PMCREAD_METRICS_H

#include "report.h"

enum metric_id {
	METRIC_IPC,
	METRIC_LLC_MPKI,
	METRIC_LLC_MISS_RATIO,
	METRIC_EXITS_PER_SECOND,
	METRIC_HOST_SHARE,
	NR_METRICS
};

const char *metric_name(enum metric_id id);
bool metric_available(const struct event_list *events, enum metric_id id);
bool metric_value(const struct report *report, const struct row *row,
		  enum metric_id id, double *value);

#endif /* PMCREAD_METRICS_H */
