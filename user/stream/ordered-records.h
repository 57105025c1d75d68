/* SPDX-License-Identifier: GPL-2.0-only */
/* Records from all rings, held until they can be given out in time order. */
#ifndef PMCREAD_STREAM_ORDERED_RECORDS_H
#define PMCREAD_STREAM_ORDERED_RECORDS_H

#include <stddef.h>

#include "lib/pmcmod.h"

struct ordered_records {
	struct queued *entries;
	size_t n;
	uint64_t added;
};

void ordered_add(struct ordered_records *queue, const struct pmc_record *record, int cpu);
/* Passes on those up to @time, and forgets them. Equal times keep their order. */
void ordered_flush(struct ordered_records *queue, uint64_t time, pmc_record_fn *fn, void *data);
/* Passes on all that it holds, in no particular order. */
void ordered_peek(const struct ordered_records *queue, pmc_record_fn *fn, void *data);
void ordered_free(struct ordered_records *queue);

#endif /* PMCREAD_STREAM_ORDERED_RECORDS_H */
