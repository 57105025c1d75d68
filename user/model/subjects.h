/* SPDX-License-Identifier: GPL-2.0-only */
/* What stat has a row for: everything together, or each CPU, thread or cgroup. */
#ifndef PMCREAD_SUBJECTS_H
#define PMCREAD_SUBJECTS_H

#include "account.h"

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
};

struct subjects {
	struct subject **all;
	size_t n;
	void *tree; /* for tsearch() */
};

/* A new one has no meters yet. */
struct subject *subjects_get(struct subjects *subjects, struct subject_key key);
struct subject *subjects_find(const struct subjects *subjects,
			      struct subject_key key);
void subjects_free(struct subjects *subjects);

/* cgroups.c. Gives the cgroups among @subjects their paths, as far as it can. */
void cgroups_name(struct subjects *subjects, const char *mount);
/* Where the unified hierarchy is mounted, to be freed; or NULL. */
char *cgroups_mount(void);

#endif /* PMCREAD_SUBJECTS_H */
