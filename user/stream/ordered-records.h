/* SPDX-License-Identifier: GPL-2.0-only */
/* Records from all rings, held until they can be given out in time order. */
#ifndef PMCREAD_STREAM_ORDERED_RECORDS_H
#define PMCREAD_STREAM_ORDERED_RECORDS_H

#include "record-buffer.h"

/* All zero at first. A ring's records mostly come in order, so these are merged and not sorted. */
struct ordered_records {
	struct record_buffer records, spare;
	struct ordered_run *runs;
	size_t nr_runs;
	uint64_t last_time;
};

void ordered_add(struct ordered_records *queue, const struct pmc_record *record, int cpu);
/* Passes on those up to @time, and forgets them. Equal times keep their order. @fn may add none. */
void ordered_flush(struct ordered_records *queue, uint64_t time, pmc_record_fn *fn, void *data);
/* Passes on all that it holds, in no particular order. */
void ordered_peek(const struct ordered_records *queue, pmc_record_fn *fn, void *data);
void ordered_free(struct ordered_records *queue);

#endif /* PMCREAD_STREAM_ORDERED_RECORDS_H */
