/* SPDX-License-Identifier: GPL-2.0-only */
/* The container of a perf.data file: its header, its events and its features. */
#ifndef PMCREAD_EXPORT_PERF_HEADER_H
#define PMCREAD_EXPORT_PERF_HEADER_H

#include <linux/perf_event.h>
#include <stdio.h>

#include "events/events.h"

/* Types of record that only perf's files have. */
#define PERF_FINISHED_ROUND 68
#define PERF_ID_INDEX 69

struct perf_file_event {
	struct perf_event_attr attr;
	const char *name;
	uint64_t nr_samples;
};

/* The caller may change all but the first two until the end. */
struct perf_file {
	FILE *out;
	unsigned int nr_events;
	struct perf_file_event events[MAX_EVENTS];

	const char *host, *kernel, *machine, *pmu; /* NULL if not known */
	uint32_t nr_cpus, nr_cpus_online;
	uint64_t realtime_ns, monotonic_ns; /* of one moment, or 0 */
	uint64_t first_sample, last_sample;
};

/* A second id of the first event, which no record has. */
#define PERF_SPARE_ID 1

/* By which records name an event. */
static inline uint64_t perf_file_id(const struct perf_file *file,
				    const struct perf_file_event *event)
{
	return (uint64_t)(event - file->events) + PERF_SPARE_ID + 1;
}

/* Records go straight to the stream between these two. */
void perf_file_begin(struct perf_file *file);
/* False, with errno, if the stream cannot seek. */
bool perf_file_end(struct perf_file *file);

#endif /* PMCREAD_EXPORT_PERF_HEADER_H */
