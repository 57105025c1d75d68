// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>

#include "calltree.h"

static uint32_t descend(struct index *tree, uint32_t parent, const char *name,
			enum branch_kind kind, const struct weight *weight)
{
	uint32_t number = index_add(
		tree, &(struct branch){ .key = { name, parent, kind } });
	struct branch *branch = index_at(tree, number);

	branch->total += weight->events;
	branch->samples += weight->samples;
	return number;
}

static enum branch_kind kind_of(const struct profile *profile,
				const struct spot *spot)
{
	switch (image_at(&profile->spaces.images, spot->key.image)->key.kind) {
	case IMAGE_KERNEL:
	case IMAGE_MODULE:
		return BRANCH_KERNEL;
	case IMAGE_GUEST_KERNEL:
	case IMAGE_GUEST_OTHER:
		return BRANCH_GUEST;
	default:
		return BRANCH_USER;
	}
}

/* A guest's sample has no task and no callers, so it stands right on its VM. */
static void add_stack(struct index *tree, const struct profile *profile,
		      const struct weight *weight)
{
	const struct setting *setting = setting_of(profile, weight);
	const char *vm = setting->labels[KEY_VM];
	const char *comm = setting->labels[KEY_COMM];
	const struct spot *spots[MAX_DEPTH];
	unsigned int n = profile_stack(profile, weight, spots);
	uint32_t at = descend(tree, INDEX_NONE, NULL, BRANCH_OWNER, weight);

	if (profile->has_vms)
		at = descend(tree, at, vm ? vm : HOST_LABEL, BRANCH_OWNER,
			     weight);
	if (setting->key.mode < PMC_SAMPLE_GUEST_USER)
		at = descend(tree, at, comm ? comm : "(unknown)", BRANCH_OWNER,
			     weight);
	while (n--)
		at = descend(tree, at, spots[n]->symbol,
			     kind_of(profile, spots[n]), weight);
	((struct branch *)index_at(tree, at))->own += weight->events;
}

static int by_place(const void *left, const void *right, void *tree)
{
	const struct branch *a = index_at(tree, *(const uint32_t *)left);
	const struct branch *b = index_at(tree, *(const uint32_t *)right);

	if (a->key.parent != b->key.parent)
		return a->key.parent < b->key.parent ? -1 : 1;
	if (a->key.kind != b->key.kind)
		return a->key.kind < b->key.kind ? -1 : 1;
	return strcmp(a->key.name, b->key.name);
}

static void link_branches(struct index *tree)
{
	uint32_t n = tree->n - 1, *order = xcalloc(n, sizeof(*order));

	for (uint32_t i = 0; i < n; i++)
		order[i] = i + 1;
	qsort_r(order, n, sizeof(*order), by_place, tree);
	while (n--) {
		struct branch *branch = index_at(tree, order[n]);
		struct branch *parent = index_at(tree, branch->key.parent);

		branch->sibling = parent->child;
		parent->child = order[n];
	}
	free(order);
}

struct index calltree_build(const struct profile *profile, unsigned int event)
{
	struct index tree = INDEX_OF(struct branch);

	descend(&tree, INDEX_NONE, NULL, BRANCH_OWNER, &(struct weight){ 0 });
	for (uint32_t i = 0; i < profile->weights.n; i++) {
		const struct weight *weight = index_at(&profile->weights, i);

		if (setting_of(profile, weight)->key.event == event)
			add_stack(&tree, profile, weight);
		tell_progress(profile->on_progress, "merging", i,
			      profile->weights.n);
	}
	link_branches(&tree);
	tell_progress(profile->on_progress, "merging", profile->weights.n,
		      profile->weights.n);
	return tree;
}

void calltree_walk(const struct index *tree, branch_fn *fn, void *data)
{
	const struct branch *path[MAX_BRANCH_DEPTH], *root = index_at(tree, 0);
	uint32_t next = root->child;
	unsigned int depth = 0;

	while (next || depth) {
		if (!next) {
			next = path[--depth]->sibling;
			continue;
		}
		path[depth++] = index_at(tree, next);
		fn(path, depth, data);
		next = path[depth - 1]->child;
	}
}
