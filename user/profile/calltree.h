/* SPDX-License-Identifier: GPL-2.0-only */
/* A profile's stacks by name, merged from the outermost: VM, task, then functions. */
#ifndef PMCREAD_PROFILE_CALLTREE_H
#define PMCREAD_PROFILE_CALLTREE_H

#include "profile.h"

enum call_node_kind {
	NODE_OWNER, /* a VM, the host or a task */
	NODE_USER,
	NODE_KERNEL,
	NODE_GUEST,
};

struct call_node {
	struct {
		const char *name;
		uint32_t parent; /* HASHMAP_NONE for the root, which is the first */
		uint32_t kind; /* enum call_node_kind */
	} key;
	uint64_t own, total; /* events */
	uint64_t samples; /* in total */
	uint32_t child, sibling; /* by kind and name, unless by weight; 0 for none */
};

#define MAX_CALLTREE_DEPTH (MAX_STACK_DEPTH + 2)
#define CALLTREE_KEYS (KEY(KEY_VM) | KEY(KEY_COMM))

/* With a chosen function, that is the root's only child. */
struct tree_shape {
	bool upwards; /* from the innermost function to its callers, with no VM or task */
	bool by_weight; /* the heaviest child first */
};

/* Of struct call_node. The profile must have CALLTREE_KEYS. */
struct hashmap calltree_build(const struct profile *profile, unsigned int event,
			      struct tree_shape shape);

/* @path ends with the node, and starts below the root. */
typedef void call_node_fn(const struct call_node *const *path, unsigned int depth, void *data);

/* Parents before their children. */
void calltree_walk(const struct hashmap *tree, call_node_fn *fn, void *data);

#endif /* PMCREAD_PROFILE_CALLTREE_H */
