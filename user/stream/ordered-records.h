/* SPDX-License-Identifier: GPL-2.0-only */
/* Records from all rings, held until they can be given out in time order. */
#ifndef PMCREAD_STREAM_ORDERED_RECORDS_H
#define PMCREAD_STREAM_ORDERED_RECORDS_H

#include <stddef.h>

#include "lib/pmcmod.h"

struct queue {
	struct queued *entries;
	size_t n;
	uint64_t added;
};

void queue_add(struct queue *queue, const struct pmc_record *record, int cpu);
/* Passes on those up to @time, and forgets them. Equal times keep their order. */
void queue_release(struct queue *queue, uint64_t time, pmc_record_fn *fn,
		   void *data);
/* Passes on all that it holds, in no particular order. */
void queue_peek(const struct queue *queue, pmc_record_fn *fn, void *data);
void queue_free(struct queue *queue);

#endif /* PMCREAD_STREAM_ORDERED_RECORDS_H */
