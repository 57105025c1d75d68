/* SPDX-License-Identifier: GPL-2.0-only */
/* Counts by last-level cache or by NUMA node, as they were counted: shares need no scaling. */
#ifndef PMCREAD_COUNT_SPAN_COUNTS_H
#define PMCREAD_COUNT_SPAN_COUNTS_H

#include "account.h"

struct span_counts {
	struct span_count *in; /* up to the last that has had a count; to be freed */
	size_t n;
};

void span_counts_add(struct span_counts *counts, size_t index, uint64_t n);
void span_counts_close(struct span_counts *counts);
uint64_t span_counts_sum(const struct span_counts *counts, enum span span);
/* The index of the largest; 0 if there is none. */
size_t span_counts_top(const struct span_counts *counts, enum span span);

static inline uint64_t span_counts_get(const struct span_counts *counts, size_t index,
				       enum span span)
{
	return index < counts->n ? counts->in[index].closed[span] : 0;
}

#endif /* PMCREAD_COUNT_SPAN_COUNTS_H */
