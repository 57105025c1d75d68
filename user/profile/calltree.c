// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>

#include "calltree.h"

static uint32_t descend(struct hashmap *tree, uint32_t parent, const char *name,
			enum call_node_kind kind, const struct weight *weight)
{
	uint32_t number = hashmap_add(tree, &(struct call_node){ .key = { name, parent, kind } });
	struct call_node *node = hashmap_at(tree, number);

	node->total += weight->events;
	node->samples += weight->samples;
	return number;
}

static enum call_node_kind kind_of(const struct profile *profile, const struct addr_location *al)
{
	const struct dso *dso = dso_at(&profile->maps.dsos, al->key.dso);

	if (dso_is_guests(dso))
		return NODE_GUEST;
	return dso->key.kind == DSO_KERNEL || dso->key.kind == DSO_MODULE ? NODE_KERNEL : NODE_USER;
}

/* A guest's sample that has neither a task nor an address space stands right on its VM. */
static uint32_t add_owners(struct hashmap *tree, const struct profile *profile,
			   const struct weight *weight)
{
	const struct setting *setting = setting_of(profile, weight);
	uint32_t at = 0;

	if (profile->has_vms)
		at = descend(tree, at, setting->labels[KEY_VM] ?: HOST_LABEL, NODE_OWNER, weight);
	if (setting->key.mode < PMC_SAMPLE_GUEST_USER || setting->labels[KEY_COMM])
		at = descend(tree, at, setting->labels[KEY_COMM] ?: UNKNOWN_LABEL, NODE_OWNER,
			     weight);
	return at;
}

static void add_stack(struct hashmap *tree, const struct profile *profile,
		      const struct weight *weight, bool upwards)
{
	const struct addr_location *locations[MAX_STACK_DEPTH];
	unsigned int n = profile_stack(profile, weight, locations);
	bool begun = !profile->choice->function;
	struct call_node *root = hashmap_at(tree, 0);
	uint32_t at = 0;

	if (!stack_is_shown(profile, locations, n))
		return;
	root->total += weight->events;
	root->samples += weight->samples;
	if (begun && !upwards)
		at = add_owners(tree, profile, weight);
	for (unsigned int i = 0; i < n; i++) {
		const struct addr_location *al = locations[upwards ? i : n - 1 - i];

		begun |= al->marks & MARK_FUNCTION;
		if (begun)
			at = descend(tree, at, al->symbol, kind_of(profile, al), weight);
	}
	((struct call_node *)hashmap_at(tree, at))->own += weight->events;
}

static int by_place(const void *left, const void *right, void *tree)
{
	const struct call_node *a = hashmap_at(tree, *(const uint32_t *)left);
	const struct call_node *b = hashmap_at(tree, *(const uint32_t *)right);

	return cmp_int(a->key.parent, b->key.parent)	 ?:
		       cmp_int(a->key.kind, b->key.kind) ?:
							   strcmp(a->key.name, b->key.name);
}

static int by_weight(const void *left, const void *right, void *tree)
{
	const struct call_node *a = hashmap_at(tree, *(const uint32_t *)left);
	const struct call_node *b = hashmap_at(tree, *(const uint32_t *)right);

	return cmp_int(b->total, a->total) ?: by_place(left, right, tree);
}

static void link_branches(struct hashmap *tree, struct tree_shape shape)
{
	uint32_t n = tree->n - 1, *order autofree = xcalloc(n, sizeof(*order));

	for (uint32_t i = 0; i < n; i++)
		order[i] = i + 1;
	qsort_r(order, n, sizeof(*order), shape.by_weight ? by_weight : by_place, tree);
	while (n--) {
		struct call_node *node = hashmap_at(tree, order[n]);
		struct call_node *parent = hashmap_at(tree, node->key.parent);

		node->sibling = parent->child;
		parent->child = order[n];
	}
}

struct hashmap calltree_build(const struct profile *profile, unsigned int event,
			      struct tree_shape shape)
{
	struct hashmap tree = HASHMAP_OF(struct call_node);

	descend(&tree, HASHMAP_NONE, NULL, NODE_OWNER, &(struct weight){ 0 });
	for (uint32_t i = 0; i < profile->weights.n; i++) {
		const struct weight *weight = hashmap_at(&profile->weights, i);

		if (setting_of(profile, weight)->key.event == event)
			add_stack(&tree, profile, weight, shape.upwards);
		tell_progress(profile->on_progress, "merging", i, profile->weights.n);
	}
	link_branches(&tree, shape);
	tell_progress(profile->on_progress, "merging", profile->weights.n, profile->weights.n);
	return tree;
}

void calltree_walk(const struct hashmap *tree, call_node_fn *fn, void *data)
{
	const struct call_node *path[MAX_CALLTREE_DEPTH], *root = hashmap_at(tree, 0);
	uint32_t next = root->child;
	unsigned int depth = 0;

	while (next || depth) {
		if (!next) {
			next = path[--depth]->sibling;
			continue;
		}
		path[depth++] = hashmap_at(tree, next);
		fn(path, depth, data);
		next = path[depth - 1]->child;
	}
}
