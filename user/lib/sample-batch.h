/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Batches: samples without values, side by side in a ring. They can come by
 * tens of millions a second, and a call for each would cost more than writing
 * them does. For pmcread alone; the library does not export these.
 */
#ifndef LIBPMCMOD_SAMPLE_BATCH_H
#define LIBPMCMOD_SAMPLE_BATCH_H

#include "recording.h"

#define PMC_MAX_BATCH 128

typedef void pmc_batch_fn(const struct pmc_record_sample *samples, size_t n, int cpu, void *data);

/* As pmc_read(), but batches go to @batch_fn, if there is one. */
int pmc_read_batches(struct pmc_session *session, uint64_t sequence, pmc_record_fn *fn,
		     pmc_batch_fn *batch_fn, void *data);
/* The same bytes as pmc_write() of each. */
int pmc_write_batch(struct pmc_writer *writer, const struct pmc_record_sample *samples, size_t n,
		    int cpu);

#endif /* LIBPMCMOD_SAMPLE_BATCH_H */
