// SPDX-License-Identifier: GPL-2.0-only
/* The reader's side of a ring. uapi/pmcmod_stream.h draws the protocol. */
#include <errno.h>
#include <stddef.h>
#include <string.h>
#include <sys/param.h>

#include "ring.h"

static bool is_marker(const struct pmc_record *record, uint64_t sequence)
{
	return record->type == PMC_RECORD_MARKER &&
	       ((const struct pmc_record_marker *)record)->sequence >= sequence;
}

/* Those of a batch are sound by their form. */
static size_t run_length(const struct pmc_record_sample *samples, size_t room)
{
	static const struct pmc_record bare = { PMC_RECORD_SAMPLE, sizeof(*samples), 0, 0 };
	size_t most = MIN(room / sizeof(*samples), PMC_MAX_BATCH), n = 0;

	while (n < most && !memcmp(&samples[n].header, &bare, sizeof(bare)) &&
	       !samples[n].nr_kernel_frames)
		n++;
	return n;
}

/* Reads the head once, so a busy writer cannot keep it here. */
int pmc_ring_read(const struct pmc_ring_map *ring, uint64_t sequence, pmc_record_fn *fn,
		  pmc_batch_fn *batch_fn, void *data)
{
	/* (C): pairs with the kernel's release of the head. */
	uint64_t head = __atomic_load_n(&ring->page->head, __ATOMIC_ACQUIRE);
	uint64_t tail = *ring->tail;
	bool done = false;

	if (head - tail > ring->size || tail % sizeof(__u64))
		return -EBADMSG;

	while (tail != head && !done) {
		size_t offset = tail & (ring->size - 1);
		size_t room = MIN(head - tail, ring->size - offset);
		const void *at = ring->data + offset;
		size_t n = batch_fn ? run_length(at, room) : 0;
		const struct pmc_record *record = at;

		if (n) {
			batch_fn(at, n, ring->cpu, data);
			tail += n * sizeof(struct pmc_record_sample);
		} else if (record->size <= room && pmc_record_is_sound(record)) {
			if (record->type != PMC_RECORD_PAD)
				fn(record, ring->cpu, data);
			done = is_marker(record, sequence);
			tail += record->size;
		} else {
			return -EBADMSG;
		}
		/* (D): pairs with the kernel's acquire of the tail. */
		__atomic_store_n(ring->tail, tail, __ATOMIC_RELEASE);
	}
	return 0;
}
