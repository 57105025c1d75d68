// SPDX-License-Identifier: GPL-2.0-only
/* A treap, whose nodes are copied when one that is shared has to change. */
#include <stdlib.h>

#include "range-map.h"
#include "util.h"

struct range_node {
	struct range_node *lower, *higher;
	struct range range;
	uint32_t users, priority, pass;
};

/* If a task could foresee these, it could choose mappings that make the tree a list. */
static uint32_t draw_priority(void)
{
	static uint64_t state;

	state = (state ?: clock_ns(CLOCK_MONOTONIC)) * GOLDEN_RATIO + 1;
	return (uint32_t)(state >> 32);
}

static struct range_node *node_new(struct range range, uint32_t priority)
{
	struct range_node *node = must(malloc(sizeof(*node)));

	*node = (struct range_node){ .range = range, .users = 1, .priority = priority };
	if (range.attachment)
		range.attachment->users++;
	return node;
}

static struct range_node *share(struct range_node *node)
{
	if (node)
		node->users++;
	return node;
}

static void release(struct range_node *node)
{
	if (!node || --node->users)
		return;
	release(node->lower);
	release(node->higher);
	if (node->range.attachment && !--node->range.attachment->users)
		free(node->range.attachment);
	free(node);
}

static struct range_node *unshare_node(struct range_node *node)
{
	struct range_node *copy;

	if (node->users == 1)
		return node;
	copy = node_new(node->range, node->priority);
	copy->lower = share(node->lower);
	copy->higher = share(node->higher);
	node->users--;
	return copy;
}

/* Into those that start before @address, and the rest. */
static void split(struct range_node *node, uint64_t address, struct range_node **before,
		  struct range_node **rest)
{
	while (node) {
		node = unshare_node(node);
		if (node->range.start < address) {
			*before = node;
			before = &node->higher;
			node = node->higher;
		} else {
			*rest = node;
			rest = &node->lower;
			node = node->lower;
		}
	}
	*before = *rest = NULL;
}

static struct range_node *join(struct range_node *low, struct range_node *high)
{
	if (!low || !high)
		return low ?: high;
	if (low->priority > high->priority) {
		low = unshare_node(low);
		low->higher = join(low->higher, high);
		return low;
	}
	high = unshare_node(high);
	high->lower = join(low, high->lower);
	return high;
}

/* NULL if it is empty. */
static struct range_node *part_of(struct range range, uint64_t start, uint64_t end)
{
	range.offset += start - range.start;
	range.start = start;
	range.end = end;
	return start < end ? node_new(range, draw_priority()) : NULL;
}

void range_map_put(struct range_map *ranges, struct range range)
{
	const struct range *first = range_map_find(ranges, range.start);
	const struct range *last = range_map_find(ranges, range.end - 1);
	struct range_node *new, *before, *hidden, *after;

	if (range.end <= range.start)
		return;
	new = node_new(range, draw_priority());
	if (first)
		new = join(part_of(*first, first->start, range.start), new);
	if (last)
		new = join(new, part_of(*last, range.end, last->end));
	split(ranges->root, first ? first->start : range.start, &before, &after);
	split(after, range.end, &hidden, &after);
	release(hidden);
	ranges->root = join(join(before, new), after);
}

struct range_map range_map_copy(const struct range_map *ranges)
{
	return (struct range_map){ share(ranges->root) };
}

void range_map_free(struct range_map *ranges)
{
	release(ranges->root);
	ranges->root = NULL;
}

const struct range *range_map_next(const struct range_map *ranges, uint64_t address)
{
	const struct range *next = NULL;

	for (const struct range_node *node = ranges->root; node;) {
		if (node->range.end <= address) {
			node = node->higher;
			continue;
		}
		next = &node->range;
		node = next->start <= address ? NULL : node->lower;
	}
	return next;
}

static void visit(struct range_node *node, uint32_t pass, range_fn *fn, void *data)
{
	for (; node && node->pass != pass; node = node->higher) {
		node->pass = pass;
		visit(node->lower, pass, fn, data);
		fn(&node->range, data);
	}
}

void range_map_visit(const struct range_map *ranges, uint32_t pass, range_fn *fn, void *data)
{
	visit(ranges->root, pass, fn, data);
}
