// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>

#include "span-counts.h"
#include "util/util.h"

void span_counts_add(struct span_counts *counts, size_t index, uint64_t n)
{
	if (index >= counts->n) {
		counts->in = xreallocarray(counts->in, index + 1, sizeof(*counts->in));
		memset(&counts->in[counts->n], 0, (index + 1 - counts->n) * sizeof(*counts->in));
		counts->n = index + 1;
	}
	counts->in[index].open += n;
}

void span_counts_close(struct span_counts *counts)
{
	for (size_t i = 0; i < counts->n; i++)
		span_count_close(&counts->in[i]);
}

uint64_t span_counts_sum(const struct span_counts *counts, enum span span)
{
	uint64_t sum = 0;

	for (size_t i = 0; i < counts->n; i++)
		sum += counts->in[i].closed[span];
	return sum;
}

size_t span_counts_top(const struct span_counts *counts, enum span span)
{
	size_t top = 0;

	for (size_t i = 1; i < counts->n; i++)
		if (counts->in[i].closed[span] > counts->in[top].closed[span])
			top = i;
	return top;
}
