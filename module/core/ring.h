/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMC_CORE_RING_H
#define PMC_CORE_RING_H

#include <linux/irq_work.h>
#include <linux/lockdep.h>
#include <linux/minmax.h>
#include <linux/types.h>
#include <linux/wait.h>

#include "uapi/pmcmod_stream.h"

/* The reader of a session's rings. */
struct pmc_consumer {
	struct pmc_ring_tail *tails;	/* the reader writes here: trust nothing */
	size_t tails_size;
	wait_queue_head_t wait;
	bool polled;	/* since it was last woken */
	struct irq_work wake;
};

/* One writer at a time, with interrupts off. */
struct pmc_ring {
	struct pmc_ring_page *page;	/* NULL if there is no ring */
	void *data;
	struct pmc_consumer *consumer;
	const u64 *tail;
	u64 head;
	u32 size;
	u32 wake_level;
	struct page **pages;
};

int pmc_consumer_init(struct pmc_consumer *consumer, unsigned int nr_rings);
void pmc_consumer_destroy(struct pmc_consumer *consumer);

int pmc_ring_init(struct pmc_ring *ring, struct pmc_consumer *consumer,
		  unsigned int index, u32 size, int node);
void pmc_ring_destroy(struct pmc_ring *ring);

void pmc_consumer_wake(struct pmc_consumer *consumer);
void *pmc_ring_wrap(struct pmc_ring *ring, u32 size, u32 spare);
u32 pmc_ring_room(const struct pmc_ring *ring);
bool pmc_ring_post(struct pmc_ring *ring, const struct pmc_record *record, u32 spare);

/* As the reader would have it, so it may be any number. */
static inline u64 pmc_ring_unread(const struct pmc_ring *ring)
{
	/* (A): pairs with the reader's release of the tail. */
	u64 tail = smp_load_acquire(ring->tail);

	return READ_ONCE(ring->head) - tail;
}

static inline u32 pmc_ring_used(const struct pmc_ring *ring)
{
	return min_t(u64, pmc_ring_unread(ring), ring->size);
}

static inline bool pmc_ring_is_ready(const struct pmc_ring *ring)
{
	return pmc_ring_unread(ring) >= ring->wake_level;
}

/**
 * pmc_ring_reserve() - find room for a record
 * @ring: the ring
 * @size: the record's size
 * @spare: bytes to leave free for more important records
 *
 * Return: the place, which the caller must fill and commit, or NULL.
 */
static inline void *pmc_ring_reserve(struct pmc_ring *ring, u32 size, u32 spare)
{
	u32 offset = ring->head & (ring->size - 1);

	lockdep_assert_irqs_disabled();

	if (unlikely(offset + size > ring->size))
		return pmc_ring_wrap(ring, size, spare);
	return pmc_ring_used(ring) + size + spare > ring->size ? NULL : ring->data + offset;
}

/* The same, for a record that is lost if it finds no room now. */
static inline void *pmc_ring_reserve_or_drop(struct pmc_ring *ring, u32 size, u32 spare)
{
	void *place = pmc_ring_reserve(ring, size, spare);

	if (!place)
		WRITE_ONCE(ring->page->lost, ring->page->lost + 1);
	return place;
}

/* @size is never read back from a record: the ring is shared memory. */
static inline void pmc_ring_commit(struct pmc_ring *ring, u32 size)
{
	u64 head = ring->head + size;

	WRITE_ONCE(ring->head, head);
	/* (B): pairs with the reader's acquire of the head. */
	smp_store_release(&ring->page->head, head);

	/* A stale tail only makes the ring seem fuller. */
	if (pmc_ring_is_ready(ring))
		pmc_consumer_wake(ring->consumer);
}

#endif /* PMC_CORE_RING_H */
