/* SPDX-License-Identifier: GPL-2.0-only */
/* A flight recorder: the latest intervals of a stream, in bounded memory. */
#ifndef PMCREAD_STREAM_FLIGHT_RECORDER_H
#define PMCREAD_STREAM_FLIGHT_RECORDER_H

#include "flight-checkpoint.h"
#include "ordered-records.h"
#include "record-buffer.h"

struct flight_recorder {
	size_t limit; /* in bytes */

	struct record_buffer open; /* the interval that goes on */
	struct segment *oldest, *newest; /* those that have closed */
	size_t size; /* of those */
	uint64_t from, to; /* their time */
	bool full; /* some have been let go */

	/* What is left of those: first what was newer than their end. */
	struct ordered_records early;
	struct checkpoint checkpoint;
};

void flight_init(struct flight_recorder *flight, size_t limit);
/* Its data is a flight. */
pmc_record_fn flight_feed;
/* Passes on all that it holds, as a stream that is complete in itself. */
void flight_play(const struct flight_recorder *flight, struct sink sink);
void flight_free(struct flight_recorder *flight);

#endif /* PMCREAD_STREAM_FLIGHT_RECORDER_H */
