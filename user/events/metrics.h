/* SPDX-License-Identifier: GPL-2.0-only */
/* Metrics: what they are, and how each CPU's events make them. */
#ifndef PMCREAD_METRICS_H
#define PMCREAD_METRICS_H

#include "expr.h"

#define MAX_METRICS 64
#define MAX_VENDOR_METRICS 24
#define MAX_TERMS PMC_MAX_EVENTS

enum form {
	FORM_SUM, /* a whole number */
	FORM_RATIO,
	FORM_PER_SECOND, /* of elapsed time */
	FORM_HOST_SHARE, /* of what guest and host have together */
	FORM_EXPRESSION, /* its formula is in the language of perf's tables */
};

enum style {
	STYLE_COUNT,
	STYLE_DECIMAL,
	STYLE_PERCENT, /* the value itself runs from 0 to 1 */
};

/* Given without -M whenever its events are there: by --vm, by stat. */
#define AUTO_VM (1U << 0)
#define AUTO_STAT (1U << 1)
/* --vm's CSV and JSON have it even if it has no value. */
#define ALWAYS_IN_VM (1U << 2)
#define ONLY_IN_VM (1U << 3)

struct metric_info {
	const char *name;
	enum form form;
	enum style style;
	unsigned int flags;
	double scale;
	const char *title; /* of a column */
	const char *unit; /* after the number, in stat */
	const char *description;
	const char *missing; /* why a CPU has no formula for it */
};

/* Sums are "NAME + N*NAME ...", of events and of other metrics. */
struct formula {
	const char *name;
	uint32_t uarchs;
	const char *over;
	const char *under; /* of a ratio */
	const char *caveat;
};

struct metric_group {
	const char *name;
	const char *members; /* between spaces */
	const char *description;
};

/* metric-table.c. Each table ends with an empty row. */
extern const struct metric_info metric_infos[];
extern const struct formula formulas[];
extern const struct metric_group metric_groups[];

struct sum {
	struct {
		uint8_t event; /* its place in the list */
		uint8_t weight;
	} terms[MAX_TERMS];
	unsigned int n;
};

/* One from the tables, or from a recording, with its texts. */
struct vendor_metric {
	struct metric_info info;
	char *name, *unit, *caveat, *unavailable;
	struct expr expr; /* until a metric takes it over */
};

/* A metric in one run. */
struct metric {
	const struct metric_info *info;
	bool asked;
	struct sum over, under; /* for an expression, the first has all of its events */
	struct expr expr;
	const char *caveat;
	const char *unavailable;
};

/* The first for this CPU, and its caveat in @note; or NULL, and the reason. */
const struct formula *metric_formula(const struct metric_info *info, const struct catalog *catalog,
				     const char **note);

#endif /* PMCREAD_METRICS_H */
