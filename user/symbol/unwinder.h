/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Turns the module's copies of stacks into return addresses, so that the copies go no
 * further. It only passes them to the sandbox, with the mappings that their tasks had.
 */
#ifndef PMCREAD_SYMBOL_UNWINDER_H
#define PMCREAD_SYMBOL_UNWINDER_H

#include "dso-capture.h"
#include "maps.h"
#include "stream/ordered-records.h"

/* Of copies that wait in any one place. Beyond that, unwinding has fallen behind. */
#define MOST_WAITING_COPIES (32 << 20)

struct unwinder {
	struct dso_capture *capture;
	struct sink sink;

	struct ordered_records queue;
	size_t waiting; /* bytes */
	struct maps maps;
	struct hashmap files;
	uint64_t nr_files; /* so far */
	struct pending *batch;
	size_t nr_pending, batch_size;
	char *request;
	size_t request_size, request_room;
	uint32_t round;
	uint32_t sweeps; /* of the maps, as of the last release */
};

static inline bool has_stack_copy(const struct pmc_record *record)
{
	return record->type == PMC_RECORD_SAMPLE && record->misc & PMC_SAMPLE_HAS_STACK;
}

void unwinder_init(struct unwinder *unwinder, struct dso_capture *capture, struct sink sink);
void unwinder_free(struct unwinder *unwinder);

/* Takes every record, and mappings with their ids. It passes on all but the copies at once. */
pmc_record_fn unwinder_take;
/* Passes on the samples up to @time, before which no record is still to come. It may wait. */
void unwinder_flush(struct unwinder *unwinder, uint64_t time);
/* For a run with no embedder: now and then, has the capture let go of what nothing maps. */
void unwinder_release_files(struct unwinder *unwinder);

/* Passes on a sample that has a copy without that, marked for its loss. */
void drop_stack_copy(const struct pmc_record *record, int cpu, struct sink sink);

#endif /* PMCREAD_SYMBOL_UNWINDER_H */
