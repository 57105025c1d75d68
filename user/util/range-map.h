/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Ranges of addresses, where a new one takes the place of all that it overlaps. A copy
 * shares its memory with the original, and a change takes logarithmic time and room.
 */
#ifndef PMCREAD_UTIL_RANGE_MAP_H
#define PMCREAD_UTIL_RANGE_MAP_H

#include <stddef.h>
#include <stdint.h>

/* From malloc(), with no users at first. It is freed with the last range that has it. */
struct attachment {
	size_t users;
	uint64_t words[];
};

struct range {
	uint64_t start, end;
	uint64_t offset; /* of its start; it moves on when the start is cut off */
	uint64_t value;
	struct attachment *attachment; /* optional */
};

/* All zero at first. */
struct range_map {
	struct range_node *root;
};

typedef void range_fn(const struct range *range, void *data);

/* One that is empty, or wraps around, changes nothing. */
void range_map_put(struct range_map *ranges, struct range range);
struct range_map range_map_copy(const struct range_map *ranges);
/* Leaves it empty, and ready for use. */
void range_map_free(struct range_map *ranges);

/* The first that ends after @address, or NULL. Valid until the next change. */
const struct range *range_map_next(const struct range_map *ranges, uint64_t address);
/* Leaves out what it shares with a copy that has had this @pass, which is not 0. */
void range_map_visit(const struct range_map *ranges, uint32_t pass, range_fn *fn, void *data);

static inline const struct range *range_map_find(const struct range_map *ranges, uint64_t address)
{
	const struct range *range = range_map_next(ranges, address);

	return range && range->start <= address ? range : NULL;
}

#define for_each_range(each, ranges)                                       \
	for (const struct range *(each) = range_map_next(ranges, 0); each; \
	     (each) = range_map_next(ranges, (each)->end))

#endif /* PMCREAD_UTIL_RANGE_MAP_H */
