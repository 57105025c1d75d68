/* SPDX-License-Identifier: GPL-2.0-only */
/* A metric's expression, in the language of perf's tables, as a program for a stack machine. */
#ifndef PMCREAD_EVENTS_EXPR_H
#define PMCREAD_EVENTS_EXPR_H

#include "catalog.h"

#define MAX_EXPR_OPS 4096

enum expr_kind {
	EXPR_NUMBER = 'n',
	EXPR_EVENT = '$',
	EXPR_SECONDS = 't',
	EXPR_UNKNOWN = '?', /* a name that has no value here */
	EXPR_CHOOSE = 'c', /* of a value, a condition and another value */
	/* The rest take two. The other operators stand for themselves. */
	EXPR_MIN = 'm',
	EXPR_MAX = 'M',
	EXPR_RATIO = 'r', /* 0 over 0 */
};

struct expr_op {
	enum expr_kind kind;
	unsigned int event; /* its place in a list, once it has been bound */
	double number;
	char *name; /* of an event as -e takes it, or of what is unknown */
};

struct expr {
	struct expr_op *ops;
	size_t n;
	bool approximate; /* general counters stand in for Intel's PERF_METRICS */
};

/* Takes in the metrics that it names. Returns NULL, or why it has no value here; to be freed. */
char *expr_compile(struct expr *expr, const struct catalog *catalog, const char *text);
/* @values are by event. The result need not be finite. */
double expr_eval(const struct expr *expr, const double *values, double seconds);
/* A bound one as text, to be freed; and back, if it is sound and has fewer events than that. */
char *expr_format(const struct expr *expr);
bool expr_read(struct expr *expr, const char *text, unsigned int nr_events);
void expr_free(struct expr *expr);

#endif /* PMCREAD_EVENTS_EXPR_H */
