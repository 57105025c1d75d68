/* SPDX-License-Identifier: GPL-2.0-only */
/* What stat has a row for: everything together, or each CPU, thread or cgroup. */
#ifndef PMCREAD_COUNT_AGGR_TABLE_H
#define PMCREAD_COUNT_AGGR_TABLE_H

#include "account.h"
#include "util/hashmap.h"

struct aggr_key {
	uint64_t id; /* of the CPU, thread or cgroup */
	uint64_t start_time; /* of a thread */
};

struct aggr {
	struct aggr_key key;
	uint32_t pid;
	char *name; /* a thread's or a cgroup's; NULL while unknown */
	uint64_t name_time;
	struct account account;
	bool active; /* it has counts in the open interval */
	uint64_t last_interval; /* the number of the last in which it had any */
};

struct aggr_list {
	struct aggr **of;
	size_t n;
};

/* An interval takes time only for those that ran in it. */
struct aggr_table {
	struct hashmap all;
	struct aggr_list open, closed; /* those that ran in either interval */
	uint64_t intervals; /* that have closed */
	size_t kept; /* by the last pruning */
};

void aggr_table_init(struct aggr_table *aggrs);
/* For its counts. The caller initializes a new one's account. */
struct aggr *aggr_table_get(struct aggr_table *aggrs, struct aggr_key key);
struct aggr *aggr_table_find(const struct aggr_table *aggrs, struct aggr_key key);
/* @i is below the number of @all. */
struct aggr *aggr_table_at(const struct aggr_table *aggrs, size_t i);
void aggr_table_close_interval(struct aggr_table *aggrs, const struct interval_quality *doubts);

typedef bool aggr_fn(const struct aggr *aggr, const void *data);

/*
 * Where there will be no totals, just after an interval has closed: now and then
 * forgets those that did not run in it, but for those that any @stays takes.
 */
void aggr_table_prune(struct aggr_table *aggrs, aggr_fn *stays, const void *data);
void aggr_table_free(struct aggr_table *aggrs);

/* cgroups.c. Gives the cgroups that ran last their paths, as far as it can. */
void cgroups_name(struct aggr_table *aggrs, const char *mount);
/* Its data is the mount, or NULL. */
aggr_fn cgroup_exists;
/* Where the unified hierarchy is mounted, to be freed; or NULL. */
char *cgroups_mount(void);
/* Whether any hierarchy of v1 is among a task's @memberships, from /proc/PID/cgroup. */
bool cgroups_have_v1(const char *memberships);
/* Whether any task is in another cgroup of the unified hierarchy than its root. */
bool cgroups_are_populated(const char *mount);

#endif /* PMCREAD_COUNT_AGGR_TABLE_H */
