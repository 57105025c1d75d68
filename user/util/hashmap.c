// SPDX-License-Identifier: GPL-2.0-only
#include <err.h>
#include <stdlib.h>
#include <string.h>

#include "hashmap.h"
#include "util.h"

#define LEAST_SLOTS 16

static size_t hash(const char *key, size_t size)
{
	uint64_t sum = 0;
	uint32_t word;

	for (size_t at = 0; at < size; at += sizeof(word)) {
		memcpy(&word, key + at, sizeof(word));
		sum = (sum ^ word) * GOLDEN_RATIO;
		sum ^= sum >> 32;
	}
	return sum;
}

/* A slot holds an item's number plus 1, or 0. */
static uint32_t *slot_for(const struct index *index, const void *key)
{
	size_t mask = index->nr_slots - 1;
	size_t at = hash(key, index->key_size) & mask;

	while (index->slots[at] && memcmp(index_at(index, index->slots[at] - 1),
					  key, index->key_size) != 0)
		at = (at + 1) & mask;
	return &index->slots[at];
}

/* Half of the slots stay free, which keeps the searches short. */
static void enlarge(struct index *index)
{
	if (index->n > INDEX_NONE / 2)
		errx(EXIT_FAILURE, "out of memory");
	index->nr_slots = MAX(2 * index->nr_slots, LEAST_SLOTS);
	index->items = xreallocarray(index->items, index->nr_slots / 2,
				     index->item_size);
	free(index->slots);
	index->slots = xcalloc(index->nr_slots, sizeof(*index->slots));
	for (uint32_t i = 0; i < index->n; i++)
		*slot_for(index, index_at(index, i)) = i + 1;
}

uint32_t index_add(struct index *index, const void *key)
{
	uint32_t *slot = index->slots ? slot_for(index, key) : NULL;

	if (slot && *slot)
		return *slot - 1;
	if (!slot || index->n == index->nr_slots / 2) {
		enlarge(index);
		slot = slot_for(index, key);
	}
	memset(index_at(index, index->n), 0, index->item_size);
	memcpy(index_at(index, index->n), key, index->key_size);
	*slot = ++index->n;
	return index->n - 1;
}

void *index_find(const struct index *index, const void *key)
{
	uint32_t slot = index->n ? *slot_for(index, key) : 0;

	return slot ? index_at(index, slot - 1) : NULL;
}

/* A search stops at a free slot, so those that had to pass this one move up. */
static void free_slot(struct index *index, const uint32_t *slot)
{
	size_t mask = index->nr_slots - 1, gap = (size_t)(slot - index->slots);

	for (size_t at = (gap + 1) & mask; index->slots[at];
	     at = (at + 1) & mask) {
		size_t home = hash(index_at(index, index->slots[at] - 1),
				   index->key_size);

		if (((at - home) & mask) >= ((at - gap) & mask)) {
			index->slots[gap] = index->slots[at];
			gap = at;
		}
	}
	index->slots[gap] = 0;
}

void index_remove(struct index *index, void *item)
{
	const uint32_t *slot = slot_for(index, item);
	const void *last = index_at(index, --index->n);
	uint32_t number = *slot;

	free_slot(index, slot);
	if (item == last)
		return;
	*slot_for(index, last) = number;
	memcpy(item, last, index->item_size);
}

void index_filter(struct index *index, bool (*keep)(void *item, void *data),
		  void *data)
{
	struct index kept = { .item_size = index->item_size,
			      .key_size = index->key_size };

	for (uint32_t i = 0; i < index->n; i++) {
		void *item = index_at(index, i);

		if (keep(item, data))
			memcpy(index_get(&kept, item), item, index->item_size);
	}
	index_free(index);
	*index = kept;
}

void index_sort(struct index *index,
		int (*compare)(const void *, const void *, void *), void *data)
{
	free(index->slots);
	index->slots = NULL;
	if (index->n)
		qsort_r(index->items, index->n, index->item_size, compare,
			data);
}

void index_free(struct index *index)
{
	free(index->items);
	free(index->slots);
	*index = (struct index){ .item_size = index->item_size,
				 .key_size = index->key_size };
}
