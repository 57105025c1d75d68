// SPDX-License-Identifier: GPL-2.0-only
#include "ordered-records.h"
#include "util/util.h"

/* Records that follow one another in the buffer, and in time. */
struct ordered_run {
	uint64_t time; /* of the first */
	size_t at, end;
};

void ordered_add(struct ordered_records *queue, const struct pmc_record *record, int cpu)
{
	uint64_t time = pmc_time(record);

	if (!queue->nr_runs || time < queue->last_time) {
		queue->runs = grow(queue->runs, queue->nr_runs, sizeof(*queue->runs));
		queue->runs[queue->nr_runs++] =
			(struct ordered_run){ time, queue->records.size, 0 };
	}
	record_buffer_add(record, cpu, &queue->records);
	queue->runs[queue->nr_runs - 1].end = queue->records.size;
	queue->last_time = time;
}

static bool is_before(const struct ordered_run *a, const struct ordered_run *b)
{
	return a->time < b->time || (a->time == b->time && a->at < b->at);
}

/* They are a heap, with the earliest on top. */
static void sift_down(struct ordered_run *runs, size_t n, size_t i)
{
	struct ordered_run run = runs[i];

	for (size_t child; (child = 2 * i + 1) < n; i = child) {
		child += child + 1 < n && is_before(&runs[child + 1], &runs[child]);
		if (!is_before(&runs[child], &run))
			break;
		runs[i] = runs[child];
	}
	runs[i] = run;
}

/* Those that stay go through the merge too, and so become one run. */
void ordered_flush(struct ordered_records *queue, uint64_t time, pmc_record_fn *fn, void *data)
{
	struct record_buffer records = queue->records;
	struct ordered_run *runs = queue->runs;
	size_t n = queue->nr_runs;

	if (!n || (n == 1 && runs->time > time))
		return;
	*queue = (struct ordered_records){ .records = queue->spare };
	for (size_t i = n / 2; i--;)
		sift_down(runs, n, i);
	while (n) {
		const struct buffered_record *next = record_buffer_take(&records, &runs->at);

		if (runs->time <= time)
			fn(&next->record, (int)next->cpu, data);
		else
			ordered_add(queue, &next->record, (int)next->cpu);
		if (runs->at == runs->end)
			*runs = runs[--n];
		else
			runs->time = pmc_time(&record_buffer_at(&records, runs->at)->record);
		sift_down(runs, n, 0);
	}
	free(runs);
	queue->spare = records;
	queue->spare.size = 0;
}

void ordered_peek(const struct ordered_records *queue, pmc_record_fn *fn, void *data)
{
	record_buffer_play(&queue->records, fn, data);
}

void ordered_free(struct ordered_records *queue)
{
	record_buffer_free(&queue->records);
	record_buffer_free(&queue->spare);
	free(queue->runs);
	*queue = (struct ordered_records){ 0 };
}
