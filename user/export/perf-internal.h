/* SPDX-License-Identifier: GPL-2.0-only */
/* What the files that write perf's records share. */
#ifndef PMCREAD_EXPORT_PERF_INTERNAL_H
#define PMCREAD_EXPORT_PERF_INTERNAL_H

#include "export.h"
#include "perf-header.h"
#include "stream/loss-stats.h"
#include "util/util.h"

/* What every record ends with, and every sample has. */
#define PERF_SAMPLE_ORIGIN \
	(PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CPU | PERF_SAMPLE_IDENTIFIER)

#define PERF_NO_TASK UINT32_MAX

struct perf_export {
	const struct export_job *job;
	struct perf_file file;
	struct cpu cpu;
	struct loss_stats stats;
	/* By the index that a record has; NULL for one that does not sample. */
	struct perf_file_event *events[PMC_MAX_EVENTS];
	struct hashmap guest_threads;
	struct pmc_file_id kernel;
	off_t kernel_map; /* where its record is in the file */
	uint64_t kernel_samples, modes_unknown, strays;

	/* The record that is being put together, and what it is made from. */
	uint64_t time;
	int on_cpu;
	uint64_t words[UINT16_MAX / sizeof(uint64_t)];
	size_t nr_words;
};

static inline void perf_put(struct perf_export *perf, uint64_t word)
{
	if (perf->nr_words < ARRAY_SIZE(perf->words))
		perf->words[perf->nr_words++] = word;
}

static inline void perf_put_pair(struct perf_export *perf, uint32_t first, uint32_t second)
{
	perf_put(perf, first | (uint64_t)second << 32);
}

/* perf-data.c. Writes what has been put, under a header. */
void perf_send(struct perf_export *perf, uint32_t type, uint16_t misc);

/* perf-sideband.c */
void perf_send_preamble(struct perf_export *perf);
void perf_place_kernel(struct perf_export *perf, const struct pmc_record_symbol *symbol);
void perf_send_name(struct perf_export *perf, uint32_t pid, uint32_t tid, const char *name,
		    uint16_t misc);
void perf_send_task(struct perf_export *perf, const struct pmc_record_task *task);
void perf_send_map(struct perf_export *perf, const struct pmc_record_map *map);
void perf_send_module(struct perf_export *perf, const struct pmc_record_module *module);
void perf_send_switch(struct perf_export *perf, const struct pmc_record_switch *change);
void perf_send_throttle(struct perf_export *perf, const struct pmc_record_throttle *throttle);
void perf_send_losses(struct perf_export *perf, const struct pmc_record_marker *marker);

/* perf-samples.c */
void perf_begin_guests(struct perf_export *perf);
void perf_forget_guest(struct perf_export *perf, uint32_t tid);
void perf_send_sample(struct perf_export *perf, const struct pmc_record_sample *sample);

static inline struct perf_file_event *perf_event_at(const struct perf_export *perf, uint32_t index)
{
	return index < PMC_MAX_EVENTS ? perf->events[index] : NULL;
}

#endif /* PMCREAD_EXPORT_PERF_INTERNAL_H */
