// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "flight-recorder.h"
#include "util/util.h"

struct leg {
	struct leg *next;
	uint64_t end;
	struct spool records;
};

static void keep(const struct pmc_record *record, int cpu, void *data)
{
	if (census_needs(record) && !info_is(record, "interval"))
		queue_add(data, record, cpu);
}

static void free_oldest(struct flight *flight)
{
	struct leg *leg = flight->oldest;

	flight->oldest = leg->next;
	flight->size -= leg->records.size;
	spool_free(&leg->records);
	free(leg);
}

static void let_go(struct flight *flight)
{
	flight->full = true;
	flight->from = flight->oldest->end;
	spool_play(&flight->oldest->records, keep, &flight->early);
	queue_release(&flight->early, flight->from, census_feed,
		      &flight->census);
	free_oldest(flight);
}

/*
 * A burst is what a dump is asked for, so the quiet moment after it must not push it
 * out: half the limit always stays, however large an interval that takes.
 */
static bool can_let_go(const struct flight *flight)
{
	size_t rest = flight->size - flight->oldest->records.size;

	return flight->size > flight->limit && 2 * rest >= flight->limit;
}

static void close_leg(struct flight *flight, uint64_t time)
{
	struct leg *leg = xcalloc(1, sizeof(*leg));

	spool_trim(&flight->open);
	leg->end = flight->to = time;
	leg->records = flight->open;
	flight->open = (struct spool){ 0 };
	*(flight->newest ? &flight->newest->next : &flight->oldest) = leg;
	flight->newest = leg;
	flight->size += leg->records.size;
	while (can_let_go(flight))
		let_go(flight);
}

void flight_feed(const struct pmc_record *record, int cpu, void *data)
{
	struct flight *flight = data;

	if (!flight->from)
		flight->from = flight->to = pmc_time(record);
	spool_add(record, cpu, &flight->open);
	if (info_is(record, "interval"))
		close_leg(flight, pmc_time(record));
}

void flight_play(const struct flight *flight, struct sink sink)
{
	census_play(&flight->census, sink);
	queue_peek(&flight->early, sink.fn, sink.data);
	for (const struct leg *leg = flight->oldest; leg; leg = leg->next)
		spool_play(&leg->records, sink.fn, sink.data);
	spool_play(&flight->open, sink.fn, sink.data);
}

void flight_free(struct flight *flight)
{
	while (flight->oldest)
		free_oldest(flight);
	spool_free(&flight->open);
	queue_free(&flight->early);
	census_free(&flight->census);
}
