// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>

#include "ordered-records.h"
#include "util/util.h"

struct queued {
	uint64_t time;
	uint64_t number;
	struct pmc_record *record;
	int cpu;
};

void ordered_add(struct ordered_records *queue, const struct pmc_record *record, int cpu)
{
	queue->entries = grow(queue->entries, queue->n, sizeof(*queue->entries));
	queue->entries[queue->n++] = (struct queued){
		.time = pmc_time(record),
		.number = queue->added++,
		.record = memcpy(must(malloc(record->size)), record, record->size),
		.cpu = cpu,
	};
}

static int by_time(const void *left, const void *right)
{
	const struct queued *a = left, *b = right;

	return cmp_int(a->time, b->time) ?: cmp_int(a->number, b->number);
}

void ordered_flush(struct ordered_records *queue, uint64_t time, pmc_record_fn *fn, void *data)
{
	size_t done = 0;

	if (!queue->n)
		return;
	qsort(queue->entries, queue->n, sizeof(*queue->entries), by_time);
	for (; done < queue->n && queue->entries[done].time <= time; done++) {
		fn(queue->entries[done].record, queue->entries[done].cpu, data);
		free(queue->entries[done].record);
	}
	queue->n -= done;
	memmove(queue->entries, queue->entries + done, queue->n * sizeof(*queue->entries));
}

void ordered_peek(const struct ordered_records *queue, pmc_record_fn *fn, void *data)
{
	for (size_t i = 0; i < queue->n; i++)
		fn(queue->entries[i].record, queue->entries[i].cpu, data);
}

void ordered_free(struct ordered_records *queue)
{
	while (queue->n)
		free(queue->entries[--queue->n].record);
	free(queue->entries);
	queue->entries = NULL;
}
