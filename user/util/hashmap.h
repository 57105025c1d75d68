/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A hash table that numbers its items from 0, in the order in which they came. A
 * profile has millions of them, and a number is half the size of a pointer.
 */
#ifndef PMCREAD_UTIL_HASHMAP_H
#define PMCREAD_UTIL_HASHMAP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define HASHMAP_NONE UINT32_MAX

struct hashmap {
	size_t item_size;
	size_t key_size; /* an item starts with its key, which has no padding */
	char *items;
	uint32_t n;
	uint32_t *slots;
	size_t nr_slots;
};

/* For a @type whose first member is "key", of a whole number of 32-bit words. */
#define HASHMAP_OF(type) \
	((struct hashmap){ .item_size = sizeof(type), .key_size = sizeof(((type *)0)->key) })

/* Finds or adds it. The rest of a new item is zero, and the others may move. */
uint32_t hashmap_add(struct hashmap *map, const void *key);
/* NULL if there is none. */
void *hashmap_find(const struct hashmap *map, const void *key);
/* The last item takes its place and its number. */
void hashmap_remove(struct hashmap *map, void *item);
/* Drops those that @keep refuses; it may free what they own. The rest are renumbered. */
void hashmap_filter(struct hashmap *map, bool (*keep)(void *item, void *data), void *data);
/* From then on it is only for hashmap_at() and hashmap_free(). */
void hashmap_sort(struct hashmap *map, int (*compare)(const void *, const void *, void *),
		  void *data);
/* Empties it, and keeps its room. */
void hashmap_clear(struct hashmap *map);
/* Leaves it empty, and ready for use. */
void hashmap_free(struct hashmap *map);

static inline void *hashmap_at(const struct hashmap *map, uint32_t number)
{
	return map->items + number * map->item_size;
}

static inline void *hashmap_get(struct hashmap *map, const void *key)
{
	return hashmap_at(map, hashmap_add(map, key));
}

/* Its items are of @type. None may be added or removed meanwhile. */
#define hashmap_for_each(type, item, map)                 \
	for (typeof(type) *(item) = (void *)(map)->items; \
	     (item) && (item) < (typeof(type) *)hashmap_at(map, (map)->n); (item)++)

#endif /* PMCREAD_UTIL_HASHMAP_H */
