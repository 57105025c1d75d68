/* SPDX-License-Identifier: GPL-2.0-only */
/* A profile's stacks by name, merged from the outermost: VM, task, then functions. */
#ifndef PMCREAD_PROFILE_CALLTREE_H
#define PMCREAD_PROFILE_CALLTREE_H

#include "profile.h"

enum branch_kind {
	BRANCH_OWNER, /* a VM, the host or a task */
	BRANCH_USER,
	BRANCH_KERNEL,
	BRANCH_GUEST,
};

struct branch {
	struct {
		const char *name;
		uint32_t parent; /* INDEX_NONE for the root, which is the first */
		uint32_t kind; /* enum branch_kind */
	} key;
	uint64_t own, total; /* events */
	uint64_t samples; /* in total */
	uint32_t child, sibling; /* by kind and name; 0 for none */
};

#define MAX_BRANCH_DEPTH (MAX_DEPTH + 2)
#define CALLTREE_KEYS (KEY(KEY_VM) | KEY(KEY_COMM))

/* Of struct branch. The profile must have CALLTREE_KEYS. */
struct index calltree_build(const struct profile *profile, unsigned int event);

/* @path ends with the branch, and starts below the root. */
typedef void branch_fn(const struct branch *const *path, unsigned int depth,
		       void *data);

/* Parents before their children. */
void calltree_walk(const struct index *tree, branch_fn *fn, void *data);

#endif /* PMCREAD_PROFILE_CALLTREE_H */
