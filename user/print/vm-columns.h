/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The columns that people see of --vm, in the table and on the screen. A VM's
 * row shows its guest, and any other row the host.
 */
#ifndef PMCREAD_PRINT_VM_COLUMNS_H
#define PMCREAD_PRINT_VM_COLUMNS_H

#include "count/report.h"

#define MAX_COLUMNS (MAX_EVENTS + MAX_METRICS + 16)

enum column_kind {
	COLUMN_NAME,
	COLUMN_PID,
	COLUMN_VCPUS,
	COLUMN_EVENT,
	COLUMN_HOST_EVENT,
	COLUMN_METRIC,
	COLUMN_LLC_SHARE,
	COLUMN_WAIT,
	COLUMN_RESIDENT,
	COLUMN_EXIT_REASON,
	COLUMN_POLL,
	COLUMN_SIBLINGS,
	COLUMN_NODE,
	COLUMN_OCCUPANCY,
	COLUMN_BANDWIDTH,
	COLUMN_ID,
};

enum unit {
	UNIT_ID,
	UNIT_COUNT, /* over the interval */
	UNIT_NANOSECONDS, /* likewise */
	UNIT_RATE,
	UNIT_BYTES,
	UNIT_DECIMAL,
	UNIT_FRACTION,
};

struct column {
	enum column_kind kind;
	enum unit unit;
	const char *title; /* without its unit, if that is time */
	const struct event *event;
	const struct metric *metric;
};

struct columns {
	struct column all[MAX_COLUMNS];
	size_t n;
};

struct cell {
	bool present; /* else it is empty, or not counted */
	uint64_t n; /* for the first three units, and bytes */
	double number;
	const char *text; /* in place of those, for an id; any bytes */
	struct quality quality;
	int place; /* the cache or node that has most of it, if there are several; else -1 */
};

void columns_choose(struct columns *columns, const struct report *report);
bool columns_have(const struct columns *columns, const struct metric *metric);
/* For any column but the name's. */
struct cell column_cell(const struct column *column, const struct report *report,
			const struct row *row);

/* A ratio's coverage is its operands', unless they have no columns. */
static inline bool column_shows_coverage(const struct column *column, struct quality quality)
{
	return quality.running < quality.enabled &&
	       (column->event || (column->metric && column->metric->asked));
}

/* Fit for a terminal; to be freed. */
char *row_name(const struct row *row);
char *vm_labels_text(const struct vm *vm);

#endif /* PMCREAD_PRINT_VM_COLUMNS_H */
