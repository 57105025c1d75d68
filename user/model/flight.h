/* SPDX-License-Identifier: GPL-2.0-only */
/* A flight recorder: the latest intervals of a stream, in bounded memory. */
#ifndef PMCREAD_FLIGHT_H
#define PMCREAD_FLIGHT_H

#include "census.h"
#include "queue.h"
#include "spool.h"

struct flight {
	size_t limit; /* in bytes; the caller sets it */

	struct spool open; /* the interval that goes on */
	struct leg *oldest, *newest; /* those that have closed */
	size_t size; /* of those */
	uint64_t from, to; /* their time */
	bool full; /* some have been let go */

	/* What is left of those: first what was newer than their end. */
	struct queue early;
	struct census census;
};

/* Its data is a flight. */
pmc_record_fn flight_feed;
/* Passes on all that it holds, as a stream that is complete in itself. */
void flight_play(const struct flight *flight, struct sink sink);
void flight_free(struct flight *flight);

#endif /* PMCREAD_FLIGHT_H */
