// SPDX-License-Identifier: GPL-2.0-only
/* The writer's side of a ring. uapi/pmcmod_stream.h draws the protocol. */
#include <linux/mm.h>
#include <linux/string.h>
#include <linux/vmalloc.h>

#include "ring.h"

static_assert(sizeof(struct pmc_record) == 8);
static_assert(sizeof(struct pmc_ring_tail) == 128);
static_assert(sizeof(struct pmc_record_counts) == 80);
static_assert(sizeof(struct pmc_record_marker) == 88);
static_assert(sizeof(struct pmc_record_sample) == 56);
static_assert(sizeof(struct pmc_record_throttle) == 24);
static_assert(sizeof(struct pmc_record_vm) == 56);
static_assert(sizeof(struct pmc_record_vcpu) == 32);
static_assert(sizeof(struct pmc_record_vm_end) == 24);
static_assert(sizeof(struct pmc_record_task) == 56);
static_assert(sizeof(struct pmc_record_map) == 64);
static_assert(sizeof(struct pmc_record_module) == 32);
static_assert(sizeof(struct pmc_record_switch) == 64);
static_assert(sizeof(struct pmc_record_crossing) == 40);
static_assert(sizeof(struct pmc_record_program) == 24);

/* Writers may hold a runqueue lock, so they cannot wake anyone themselves. */
static void wake_reader(struct irq_work *work)
{
	struct pmc_reader *reader = container_of(work, struct pmc_reader, wake);

	wake_up_interruptible(&reader->wait);
}

int pmc_reader_init(struct pmc_reader *reader, unsigned int nr_rings)
{
	init_waitqueue_head(&reader->wait);
	init_irq_work(&reader->wake, wake_reader);
	reader->tails_size = PAGE_ALIGN(nr_rings * sizeof(*reader->tails));
	reader->tails = vzalloc(reader->tails_size);
	return reader->tails ? 0 : -ENOMEM;
}

/* No ring of this reader can be written any more. */
void pmc_reader_destroy(struct pmc_reader *reader)
{
	irq_work_sync(&reader->wake);
	vfree(reader->tails);
}

int pmc_ring_init(struct pmc_ring *ring, struct pmc_reader *reader,
		  unsigned int index, u32 size, int node)
{
	ring->page = vzalloc_node(PAGE_SIZE + size, node);
	if (!ring->page)
		return -ENOMEM;

	ring->data = (void *)ring->page + PAGE_SIZE;
	ring->reader = reader;
	ring->tail = &reader->tails[index].tail;
	ring->size = size;
	ring->wake_level = index == PMC_LIFETIME_RING ? 1 : size / 4;
	return 0;
}

void pmc_ring_destroy(struct pmc_ring *ring)
{
	vfree(ring->page);
}

static u32 space_used(const struct pmc_ring *ring)
{
	/* (A): pairs with the reader's release of the tail. */
	u64 tail = smp_load_acquire(ring->tail);

	return min_t(u64, READ_ONCE(ring->head) - tail, ring->size);
}

bool pmc_ring_wants_reader(const struct pmc_ring *ring)
{
	return space_used(ring) >= ring->wake_level;
}

/**
 * pmc_ring_reserve() - find room for a record
 * @ring: the ring
 * @size: the record's size
 * @spare: bytes to leave free for more important records
 *
 * Return: the place, which the caller must fill and commit, or NULL.
 */
void *pmc_ring_reserve(struct pmc_ring *ring, u32 size, u32 spare)
{
	u32 offset = ring->head & (ring->size - 1);
	u32 gap = offset + size > ring->size ? ring->size - offset : 0;

	lockdep_assert_irqs_disabled();

	if (space_used(ring) + gap + size + spare > ring->size)
		return NULL;
	if (!gap)
		return ring->data + offset;

	*(struct pmc_record *)(ring->data + offset) = (struct pmc_record) {
		.type = PMC_RECORD_PAD,
		.size = gap,
	};
	WRITE_ONCE(ring->head, ring->head + gap);
	return ring->data;
}

/* After a reservation: the bytes from there that further records may fill too. */
u32 pmc_ring_room(const struct pmc_ring *ring)
{
	u32 offset = ring->head & (ring->size - 1);

	return ring->size - max(offset, space_used(ring));
}

/* @size is never read back from a record: the ring is shared memory. */
void pmc_ring_commit(struct pmc_ring *ring, u32 size)
{
	WRITE_ONCE(ring->head, ring->head + size);
	/* (B): pairs with the reader's acquire of the head. */
	smp_store_release(&ring->page->head, ring->head);

	/* The barrier in wq_has_sleeper() pairs with that in device_poll(). */
	if (wq_has_sleeper(&ring->reader->wait) && pmc_ring_wants_reader(ring))
		irq_work_queue(&ring->reader->wake);
}

/* As pmc_ring_reserve(), for a record that is lost if it finds no room now. */
void *pmc_ring_reserve_or_drop(struct pmc_ring *ring, u32 size, u32 spare)
{
	void *place = pmc_ring_reserve(ring, size, spare);

	if (!place)
		WRITE_ONCE(ring->page->lost, ring->page->lost + 1);
	return place;
}

/* Copies a finished record to the ring, or counts it as lost. */
bool pmc_ring_post(struct pmc_ring *ring, const struct pmc_record *record)
{
	void *place = pmc_ring_reserve_or_drop(ring, record->size, 0);

	if (!place)
		return false;
	memcpy(place, record, record->size);
	pmc_ring_commit(ring, record->size);
	return true;
}
