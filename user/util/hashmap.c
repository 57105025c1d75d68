// SPDX-License-Identifier: GPL-2.0-only
#include <err.h>
#include <stdlib.h>
#include <string.h>

#include "hashmap.h"
#include "util.h"

#define LEAST_SLOTS 16

/* Two words at a time, and then any that is left. */
static uint64_t pair_at(const char *key, size_t at, size_t size)
{
	uint64_t pair;
	uint32_t word;

	if (at + sizeof(pair) <= size)
		return *(uint64_t *)memcpy(&pair, key + at, sizeof(pair));
	return *(uint32_t *)memcpy(&word, key + at, sizeof(word));
}

static size_t hash(const char *key, size_t size)
{
	uint64_t sum = 0;

	for (size_t at = 0; at < size; at += sizeof(sum)) {
		unsigned __int128 product =
			(unsigned __int128)(sum ^ pair_at(key, at, size)) * GOLDEN_RATIO;

		sum = (uint64_t)product ^ (uint64_t)(product >> 64);
	}
	return (sum ^ sum >> 32) * GOLDEN_RATIO >> 32;
}

/* Keys are a few words, for which a call of memcmp() takes longer. */
static bool are_equal(const char *a, const char *b, size_t size)
{
	for (size_t at = 0; at < size; at += sizeof(uint64_t))
		if (pair_at(a, at, size) != pair_at(b, at, size))
			return false;
	return true;
}

/* A slot holds an item's number plus 1, or 0. */
static uint32_t *slot_for(const struct hashmap *map, const void *key)
{
	size_t mask = map->nr_slots - 1;
	size_t at = hash(key, map->key_size) & mask;

	while (map->slots[at] &&
	       !are_equal(hashmap_at(map, map->slots[at] - 1), key, map->key_size))
		at = (at + 1) & mask;
	return &map->slots[at];
}

/* Half of the slots stay free, which keeps the searches short. */
static void enlarge(struct hashmap *map)
{
	if (map->n > HASHMAP_NONE / 2)
		errx(EXIT_FAILURE, "out of memory");
	map->nr_slots = MAX(2 * map->nr_slots, LEAST_SLOTS);
	map->items = xreallocarray(map->items, map->nr_slots / 2, map->item_size);
	free(map->slots);
	map->slots = xcalloc(map->nr_slots, sizeof(*map->slots));
	for (uint32_t i = 0; i < map->n; i++)
		*slot_for(map, hashmap_at(map, i)) = i + 1;
}

uint32_t hashmap_add(struct hashmap *map, const void *key)
{
	uint32_t *slot = map->slots ? slot_for(map, key) : NULL;

	if (slot && *slot)
		return *slot - 1;
	if (!slot || map->n == map->nr_slots / 2) {
		enlarge(map);
		slot = slot_for(map, key);
	}
	memset(hashmap_at(map, map->n), 0, map->item_size);
	memcpy(hashmap_at(map, map->n), key, map->key_size);
	*slot = ++map->n;
	return map->n - 1;
}

void *hashmap_find(const struct hashmap *map, const void *key)
{
	uint32_t slot = map->n ? *slot_for(map, key) : 0;

	return slot ? hashmap_at(map, slot - 1) : NULL;
}

/* A search stops at a free slot, so those that had to pass this one move up. */
static void free_slot(struct hashmap *map, const uint32_t *slot)
{
	size_t mask = map->nr_slots - 1, gap = (size_t)(slot - map->slots);

	for (size_t at = (gap + 1) & mask; map->slots[at]; at = (at + 1) & mask) {
		size_t home = hash(hashmap_at(map, map->slots[at] - 1), map->key_size);

		if (((at - home) & mask) >= ((at - gap) & mask)) {
			map->slots[gap] = map->slots[at];
			gap = at;
		}
	}
	map->slots[gap] = 0;
}

void hashmap_remove(struct hashmap *map, void *item)
{
	const uint32_t *slot = slot_for(map, item);
	const void *last = hashmap_at(map, --map->n);
	uint32_t number = *slot;

	free_slot(map, slot);
	if (item == last)
		return;
	*slot_for(map, last) = number;
	memcpy(item, last, map->item_size);
}

void hashmap_filter(struct hashmap *map, bool (*keep)(void *item, void *data), void *data)
{
	struct hashmap kept = { .item_size = map->item_size, .key_size = map->key_size };

	for (uint32_t i = 0; i < map->n; i++) {
		void *item = hashmap_at(map, i);

		if (keep(item, data))
			memcpy(hashmap_get(&kept, item), item, map->item_size);
	}
	hashmap_free(map);
	*map = kept;
}

void hashmap_sort(struct hashmap *map, int (*compare)(const void *, const void *, void *),
		  void *data)
{
	free(map->slots);
	map->slots = NULL;
	if (map->n)
		qsort_r(map->items, map->n, map->item_size, compare, data);
}

void hashmap_clear(struct hashmap *map)
{
	if (map->n)
		memset(map->slots, 0, map->nr_slots * sizeof(*map->slots));
	map->n = 0;
}

void hashmap_free(struct hashmap *map)
{
	free(map->items);
	free(map->slots);
	*map = (struct hashmap){ .item_size = map->item_size, .key_size = map->key_size };
}
