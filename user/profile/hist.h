/* SPDX-License-Identifier: GPL-2.0-only */
/* A profile as a table: a row for each value of some keys, the heaviest first. */
#ifndef PMCREAD_PROFILE_HIST_H
#define PMCREAD_PROFILE_HIST_H

#include "profile.h"

enum relation {
	RELATION_NONE,
	RELATION_CALLERS,
	RELATION_CALLEES,
};

struct query {
	enum key keys[NR_KEYS];
	unsigned int nr_keys;
	bool inclusive; /* order by the total share, and compare by it */
	enum relation relation; /* to the chosen function */
	uint64_t limit; /* the rows after so many may be left out; 0 for none */
};

/* Shares are from 0 to 1. What is not known is NAN. */
enum hist_figure {
	FIGURE_SAMPLES,
	FIGURE_EVENTS,
	FIGURE_TOTAL_EVENTS, /* with those of all that it calls */
	FIGURE_SELF,
	FIGURE_TOTAL,
	FIGURE_COST, /* the sum, of latencies or times */
	FIGURE_COST_EVENTS, /* those that have a cost */
	FIGURE_COST_SHARE,
	FIGURE_MEAN,
	FIGURE_MOST,
	FIGURE_BEFORE, /* in a comparison */
	FIGURE_EVENTS_BEFORE,
	FIGURE_CHANGE,
	NR_FIGURES
};

/* A row with all that is shown of it. A histogram keeps it in far less room. */
struct hist_entry {
	const char *key[NR_KEYS]; /* in the query's order; NULL for none */
	uint64_t vm_id;
	double figures[NR_FIGURES];
};

struct hist {
	const struct profile *profile;
	struct query query;
	enum profile_kind kind;
	const char *event;
	bool off_cpu; /* that event is */
	bool has_totals, has_costs;
	bool compared;
	uint64_t samples, events, cost_events; /* of all, in a row or not */
	uint64_t samples_before, events_before;
	double cost; /* of all rows */
	struct hashmap rows;
	struct own *owns; /* of the rows that have samples themselves */
	uint32_t nr_owns;
};

uint32_t query_keys(const struct query *query);
bool shows_names(const struct query *query);
struct query query_without(struct query query, enum key key);

/* With its sums, but no rows. @event is as contexts number them. */
void hist_begin(struct hist *hist, const struct profile *profile, const struct query *query,
		unsigned int event);
/* The same, with them. */
void hist_build(struct hist *hist, const struct profile *profile, const struct query *query,
		unsigned int event);
/* Both are of one query and one pool, and have events. @after gets the rows of both. */
void hist_compare(struct hist *after, const struct hist *before);
/* @i is below the number of rows. */
void hist_row(const struct hist *hist, uint32_t i, struct hist_entry *row);
void hist_free(struct hist *hist);

#endif /* PMCREAD_PROFILE_HIST_H */
