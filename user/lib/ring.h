/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LIBPMCMOD_RING_H
#define LIBPMCMOD_RING_H

#include "sample-batch.h"

struct pmc_ring {
	const struct pmc_ring_page *page;
	const char *data;
	__u64 *tail;
	uint32_t size;
	int cpu;
};

int pmc_ring_read(const struct pmc_ring *ring, uint64_t sequence,
		  pmc_record_fn *fn, pmc_run_fn *run_fn, void *data);

#endif /* LIBPMCMOD_RING_H */
