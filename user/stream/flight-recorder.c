// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "flight-recorder.h"
#include "util/util.h"

struct segment {
	struct segment *next;
	uint64_t end;
	struct record_buffer records;
};

void flight_init(struct flight_recorder *flight, size_t limit)
{
	*flight = (struct flight_recorder){ .limit = limit };
	checkpoint_init(&flight->checkpoint);
}

static void keep(const struct pmc_record *record, int cpu, void *data)
{
	if (checkpoint_needs(record) && !info_is(record, "interval"))
		ordered_add(data, record, cpu);
}

static void free_oldest(struct flight_recorder *flight)
{
	struct segment *segment = flight->oldest;

	flight->oldest = segment->next;
	flight->size -= segment->records.size;
	record_buffer_free(&segment->records);
	free(segment);
}

static void overwrite_oldest(struct flight_recorder *flight)
{
	flight->full = true;
	flight->from = flight->oldest->end;
	record_buffer_play(&flight->oldest->records, keep, &flight->early);
	ordered_flush(&flight->early, flight->from, checkpoint_feed, &flight->checkpoint);
	free_oldest(flight);
}

/*
 * A burst is what a dump is asked for, so the quiet moment after it must not push it
 * out: half the limit always stays, however large an interval that takes.
 */
static bool can_overwrite(const struct flight_recorder *flight)
{
	size_t rest = flight->size - flight->oldest->records.size;

	return flight->size > flight->limit && 2 * rest >= flight->limit;
}

static void close_segment(struct flight_recorder *flight, uint64_t time)
{
	struct segment *segment = xcalloc(1, sizeof(*segment));

	record_buffer_trim(&flight->open);
	segment->end = flight->to = time;
	segment->records = flight->open;
	flight->open = (struct record_buffer){ 0 };
	*(flight->newest ? &flight->newest->next : &flight->oldest) = segment;
	flight->newest = segment;
	flight->size += segment->records.size;
	while (can_overwrite(flight))
		overwrite_oldest(flight);
}

void flight_feed(const struct pmc_record *record, int cpu, void *data)
{
	struct flight_recorder *flight = data;

	if (!flight->from)
		flight->from = flight->to = pmc_time(record);
	record_buffer_add(record, cpu, &flight->open);
	if (info_is(record, "interval"))
		close_segment(flight, pmc_time(record));
}

void flight_play(const struct flight_recorder *flight, struct sink sink)
{
	checkpoint_play(&flight->checkpoint, sink);
	ordered_peek(&flight->early, sink.fn, sink.data);
	for (const struct segment *segment = flight->oldest; segment; segment = segment->next)
		record_buffer_play(&segment->records, sink.fn, sink.data);
	record_buffer_play(&flight->open, sink.fn, sink.data);
}

void flight_free(struct flight_recorder *flight)
{
	while (flight->oldest)
		free_oldest(flight);
	record_buffer_free(&flight->open);
	ordered_free(&flight->early);
	checkpoint_free(&flight->checkpoint);
}
