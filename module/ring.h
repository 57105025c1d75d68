/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMC_RING_H
#define PMC_RING_H

#include <linux/irq_work.h>
#include <linux/types.h>
#include <linux/wait.h>

#include "uapi/pmcmod_stream.h"

/* The reader of a session's rings. */
struct pmc_reader {
	struct pmc_ring_tail *tails;	/* the reader writes here: trust nothing */
	size_t tails_size;
	wait_queue_head_t wait;
	struct irq_work wake;
};

/* One writer at a time, with interrupts off. */
struct pmc_ring {
	struct pmc_ring_page *page;	/* NULL if there is no ring */
	void *data;
	struct pmc_reader *reader;
	const u64 *tail;
	u64 head;
	u32 size;
	u32 wake_level;
};

int pmc_reader_init(struct pmc_reader *reader, unsigned int nr_rings);
void pmc_reader_destroy(struct pmc_reader *reader);

int pmc_ring_init(struct pmc_ring *ring, struct pmc_reader *reader,
		  unsigned int index, u32 size, int node);
void pmc_ring_destroy(struct pmc_ring *ring);

void *pmc_ring_reserve(struct pmc_ring *ring, u32 size, u32 spare);
void *pmc_ring_reserve_or_drop(struct pmc_ring *ring, u32 size, u32 spare);
u32 pmc_ring_room(const struct pmc_ring *ring);
void pmc_ring_commit(struct pmc_ring *ring, u32 size);
bool pmc_ring_post(struct pmc_ring *ring, const struct pmc_record *record);
bool pmc_ring_wants_reader(const struct pmc_ring *ring);

#endif /* PMC_RING_H */
