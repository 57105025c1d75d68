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

#define INDEX_NONE UINT32_MAX

struct index {
	size_t item_size;
	size_t key_size; /* an item starts with its key, which has no padding */
	char *items;
	uint32_t n;
	uint32_t *slots;
	size_t nr_slots;
};

/* For a @type whose first member is "key", of a whole number of 32-bit words. */
#define INDEX_OF(type)                              \
	((struct index){ .item_size = sizeof(type), \
			 .key_size = sizeof(((type *)0)->key) })

/* Finds or adds it. The rest of a new item is zero, and the others may move. */
uint32_t index_add(struct index *index, const void *key);
/* NULL if there is none. */
void *index_find(const struct index *index, const void *key);
/* The last item takes its place and its number. */
void index_remove(struct index *index, void *item);
/* Drops those that @keep refuses; it may free what they own. The rest are renumbered. */
void index_filter(struct index *index, bool (*keep)(void *item, void *data),
		  void *data);
/* From then on it is only for index_at() and index_free(). */
void index_sort(struct index *index,
		int (*compare)(const void *, const void *, void *), void *data);
/* Leaves it empty, and ready for use. */
void index_free(struct index *index);

static inline void *index_at(const struct index *index, uint32_t number)
{
	return index->items + number * index->item_size;
}

static inline void *index_get(struct index *index, const void *key)
{
	return index_at(index, index_add(index, key));
}

#endif /* PMCREAD_UTIL_HASHMAP_H */
