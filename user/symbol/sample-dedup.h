/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Holds back samples that are in the same places as an earlier one, as most are. It
 * needs no time order and keeps no record, but it forgets, and so lets some repeats pass.
 */
#ifndef PMCREAD_SYMBOL_SAMPLE_DEDUP_H
#define PMCREAD_SYMBOL_SAMPLE_DEDUP_H

#include "lib/sample-batch.h"
#include "stream/info.h"

#define DEDUP_BUCKETS 1024
#define DEDUP_SET_BITS 14
#define DEDUP_WAYS 4

/* All zero at first, but for the sink. */
struct sample_dedup {
	struct sink sink;
	/* When addresses last changed their meaning for the pids with this remainder. */
	uint64_t changed[DEDUP_BUCKETS];
	uint32_t tags[1 << DEDUP_SET_BITS][DEDUP_WAYS]; /* newest first */
};

/* Takes every record, in the order of the rings, and keeps that. All but samples pass. */
void dedup_take(struct sample_dedup *dedup, const struct pmc_record *record, int cpu);
/* For a mapping that is to be taken only after samples that follow it. */
void dedup_expect(struct sample_dedup *dedup, const struct pmc_record_map *map);
void dedup_take_batch(struct sample_dedup *dedup, const struct pmc_record_sample *samples, size_t n,
		      int cpu);

#endif /* PMCREAD_SYMBOL_SAMPLE_DEDUP_H */
