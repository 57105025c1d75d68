/* SPDX-License-Identifier: GPL-2.0-only */
/* Metrics: what they are, and how each CPU's events make them. */
#ifndef PMCREAD_METRICS_H
#define PMCREAD_METRICS_H

#include "catalog.h"

#define MAX_METRICS 32
#define MAX_TERMS 12

enum form {
	FORM_SUM, /* a whole number */
	FORM_RATIO,
	FORM_PER_SECOND, /* of elapsed time */
	FORM_HOST_SHARE, /* of what guest and host have together */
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
		unsigned int event; /* its place in the list */
		unsigned int weight;
	} terms[MAX_TERMS];
	unsigned int n;
};

/* A metric in one run. */
struct metric {
	const struct metric_info *info;
	bool asked;
	struct sum over, under;
	const char *caveat;
	const char *unavailable;
};

/* The first for this CPU, and its caveat in @note; or NULL, and the reason. */
const struct formula *metric_formula(const struct metric_info *info, const struct catalog *catalog,
				     const char **note);

#endif /* PMCREAD_METRICS_H */
