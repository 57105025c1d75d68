/* SPDX-License-Identifier: GPL-2.0-only */
/* What stat has a row for: everything together, or each CPU, thread or cgroup. */
#ifndef PMCREAD_COUNT_AGGR_TABLE_H
#define PMCREAD_COUNT_AGGR_TABLE_H

#include "account.h"
#include "util/hashmap.h"

struct subject_key {
	uint64_t id; /* of the CPU, thread or cgroup */
	uint64_t start_time; /* of a thread */
};

struct subject {
	struct subject_key key;
	uint32_t pid;
	char *name; /* a thread's or a cgroup's; NULL while unknown */
	uint64_t name_time;
	struct account account;
	bool active; /* it has counts in the open interval */
	uint64_t last_interval; /* the number of the last in which it had any */
};

struct subject_list {
	struct subject **of;
	size_t n;
};

/* An interval takes time only for those that ran in it. */
struct subjects {
	struct index all;
	struct subject_list open,
		closed; /* those that ran in either interval */
	uint64_t intervals; /* that have closed */
	size_t kept; /* by the last pruning */
};

void subjects_init(struct subjects *subjects);
/* For its counts. A new one has no meters yet. */
struct subject *subjects_get(struct subjects *subjects, struct subject_key key);
struct subject *subjects_find(const struct subjects *subjects,
			      struct subject_key key);
/* @i is below the number of @all. */
struct subject *subjects_at(const struct subjects *subjects, size_t i);
void subjects_close_interval(struct subjects *subjects,
			     const struct verdict *verdict);

typedef bool subject_fn(const struct subject *subject, const void *data);

/*
 * Where there will be no totals, just after an interval has closed: now and then
 * forgets those that did not run in it, but for those that any @stays takes.
 */
void subjects_prune(struct subjects *subjects, subject_fn *stays,
		    const void *data);
void subjects_free(struct subjects *subjects);

/* cgroups.c. Gives the cgroups that ran last their paths, as far as it can. */
void cgroups_name(struct subjects *subjects, const char *mount);
/* Its data is the mount, or NULL. */
subject_fn cgroup_exists;
/* Where the unified hierarchy is mounted, to be freed; or NULL. */
char *cgroups_mount(void);
/* Whether any hierarchy of v1 is among a task's @memberships, from /proc/PID/cgroup. */
bool cgroups_have_v1(const char *memberships);
/* Whether any task is in another cgroup of the unified hierarchy than its root. */
bool cgroups_are_populated(const char *mount);

#endif /* PMCREAD_COUNT_AGGR_TABLE_H */
