/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LIBPMCMOD_RING_H
#define LIBPMCMOD_RING_H

#include "sample-batch.h"

struct pmc_ring_map {
	const struct pmc_ring_page *page;
	const char *data;
	__u64 *tail;
	uint32_t size;
	int cpu;
};

int pmc_ring_read(const struct pmc_ring_map *ring, uint64_t sequence, pmc_record_fn *fn,
		  pmc_batch_fn *batch_fn, void *data);

#endif /* LIBPMCMOD_RING_H */
