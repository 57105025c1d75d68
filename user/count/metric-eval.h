/* SPDX-License-Identifier: GPL-2.0-only */
/* The value of a metric in a row. */
#ifndef PMCREAD_COUNT_METRIC_EVAL_H
#define PMCREAD_COUNT_METRIC_EVAL_H

#include "report.h"

struct result {
	/* False also where the metric makes no sense, as in a ratio over zero. */
	bool known;
	double value;
	uint64_t n; /* the same, for FORM_SUM */
	struct quality quality;
};

/* Of the guest; in rows that have none, of the host. */
struct result metric_result(const struct report *report, const struct row *row,
			    const struct metric *metric);

#endif /* PMCREAD_COUNT_METRIC_EVAL_H */
