/* SPDX-License-Identifier: GPL-2.0-only */
/* Misses by last-level cache, as they were counted: shares need no scaling. */
#ifndef PMCREAD_COUNT_LLC_H
#define PMCREAD_COUNT_LLC_H

#include "account.h"

struct llc_misses {
	struct span_count *in; /* for each cache, up to the last that has had a miss; to be freed */
	size_t n;
};

void llc_add(struct llc_misses *misses, size_t llc, uint64_t n);
void llc_close(struct llc_misses *misses);

static inline uint64_t llc_get(const struct llc_misses *misses, size_t llc, enum span span)
{
	return llc < misses->n ? misses->in[llc].closed[span] : 0;
}

#endif /* PMCREAD_COUNT_LLC_H */
