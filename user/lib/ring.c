// SPDX-License-Identifier: GPL-2.0-only
/* The reader's side of a ring. uapi/pmcmod_stream.h draws the protocol. */
#include <errno.h>
#include <stddef.h>

#include "ring.h"

static bool is_marker(const struct pmc_record *record, uint64_t sequence)
{
	return record->type == PMC_RECORD_MARKER &&
	       ((const struct pmc_record_marker *)record)->sequence >= sequence;
}

/* Reads the head once, so a busy writer cannot keep it here. */
int pmc_ring_read(const struct pmc_ring *ring, uint64_t sequence,
		  pmc_record_fn *fn, void *data)
{
	/* (C): pairs with the kernel's release of the head. */
	uint64_t head = __atomic_load_n(&ring->page->head, __ATOMIC_ACQUIRE);
	uint64_t tail = *ring->tail;
	bool done = false;

	if (head - tail > ring->size || tail % sizeof(__u64))
		return -EBADMSG;

	while (tail != head && !done) {
		size_t offset = tail & (ring->size - 1);
		const struct pmc_record *record =
			(const void *)(ring->data + offset);

		if (record->size > head - tail ||
		    record->size > ring->size - offset ||
		    !pmc_record_is_sound(record))
			return -EBADMSG;

		if (record->type != PMC_RECORD_PAD)
			fn(record, ring->cpu, data);
		done = is_marker(record, sequence);
		tail += record->size;
		/* (D): pairs with the kernel's acquire of the tail. */
		__atomic_store_n(ring->tail, tail, __ATOMIC_RELEASE);
	}
	return 0;
}
