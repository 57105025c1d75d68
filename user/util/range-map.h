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
struct ranges {
	struct range_node *root;
};

typedef void range_fn(const struct range *range, void *data);

/* One that is empty, or wraps around, changes nothing. */
void ranges_put(struct ranges *ranges, struct range range);
struct ranges ranges_copy(const struct ranges *ranges);
/* Leaves it empty, and ready for use. */
void ranges_free(struct ranges *ranges);

/* The first that ends after @address, or NULL. Valid until the next change. */
const struct range *ranges_next(const struct ranges *ranges, uint64_t address);
/* Leaves out what it shares with a copy that has had this @pass, which is not 0. */
void ranges_visit(const struct ranges *ranges, uint32_t pass, range_fn *fn,
		  void *data);

static inline const struct range *ranges_find(const struct ranges *ranges,
					      uint64_t address)
{
	const struct range *range = ranges_next(ranges, address);

	return range && range->start <= address ? range : NULL;
}

#define for_each_range(each, ranges)                                    \
	for (const struct range *(each) = ranges_next(ranges, 0); each; \
	     (each) = ranges_next(ranges, (each)->end))

#endif /* PMCREAD_UTIL_RANGE_MAP_H */
