// SPDX-License-Identifier: GPL-2.0-only
/* The writer's side of a ring. uapi/pmcmod_stream.h draws the protocol. */
#include <linux/mm.h>
#include <linux/slab.h>
#include <linux/string.h>
#include <linux/vmalloc.h>

#include "alloc.h"
#include "ring.h"

static_assert(sizeof(struct pmc_record) == 8);
static_assert(sizeof(struct pmc_ring_tail) == 128);
static_assert(sizeof(struct pmc_record_counts) == 80);
static_assert(sizeof(struct pmc_record_marker) == 88);
static_assert(sizeof(struct pmc_record_sample) == 56);
static_assert(sizeof(struct pmc_user_stack) == 280);
static_assert(sizeof(struct pmc_record_throttle) == 24);
static_assert(sizeof(struct pmc_record_vm) == 56);
static_assert(sizeof(struct pmc_record_vcpu) == 32);
static_assert(sizeof(struct pmc_record_vm_end) == 24);
static_assert(sizeof(struct pmc_record_task) == 56);
static_assert(sizeof(struct pmc_record_map) == 64);
static_assert(sizeof(struct pmc_record_module) == 32);
static_assert(sizeof(struct pmc_record_switch) == 64);
static_assert(sizeof(struct pmc_record_wakeup) == 40);
static_assert(sizeof(struct pmc_record_interrupt) == 56);
static_assert(sizeof(struct pmc_record_crossing) == 40);
static_assert(sizeof(struct pmc_record_program) == 24);

/* Writers may hold a runqueue lock, so they cannot wake anyone themselves. */
static void wake_consumer(struct irq_work *work)
{
	struct pmc_consumer *consumer = container_of(work, struct pmc_consumer, wake);

	wake_up_interruptible(&consumer->wait);
}

int pmc_consumer_init(struct pmc_consumer *consumer, unsigned int nr_rings)
{
	init_waitqueue_head(&consumer->wait);
	init_irq_work(&consumer->wake, wake_consumer);
	consumer->tails_size = PAGE_ALIGN(nr_rings * sizeof(*consumer->tails));
	consumer->tails = __vmalloc(consumer->tails_size, PMC_GFP_VMALLOC);
	return consumer->tails ? 0 : -ENOMEM;
}

/* No ring of this reader can be written any more. */
void pmc_consumer_destroy(struct pmc_consumer *consumer)
{
	irq_work_sync(&consumer->wake);
	vfree(consumer->tails);
}

static unsigned int nr_pages(const struct pmc_ring *ring)
{
	return 1 + ring->size / PAGE_SIZE;
}

/* vmalloc exports no call that takes both a node and flags. After a failure, destroy it. */
int pmc_ring_init(struct pmc_ring *ring, struct pmc_consumer *consumer,
		  unsigned int index, u32 size, int node)
{
	unsigned int i;

	ring->size = size;
	ring->pages = kvmalloc_array(nr_pages(ring), sizeof(*ring->pages), PMC_GFP);
	if (!ring->pages)
		return -ENOMEM;
	for (i = 0; i < nr_pages(ring); i++) {
		ring->pages[i] = alloc_pages_node(node, PMC_GFP, 0);
		if (!ring->pages[i])
			return -ENOMEM;
		cond_resched();
	}
	ring->page = vmap(ring->pages, nr_pages(ring), VM_MAP, PAGE_KERNEL);
	if (!ring->page)
		return -ENOMEM;

	ring->data = (void *)ring->page + PAGE_SIZE;
	ring->consumer = consumer;
	ring->tail = &consumer->tails[index].tail;
	ring->wake_level = index == PMC_LIFETIME_RING ? 1 : size / 4;
	return 0;
}

void pmc_ring_destroy(struct pmc_ring *ring)
{
	unsigned int i;

	vunmap(ring->page);
	for (i = 0; ring->pages && i < nr_pages(ring) && ring->pages[i]; i++)
		__free_page(ring->pages[i]);
	kvfree(ring->pages);
}

/* As pmc_ring_reserve(), for a record that does not fit before the ring's end. */
void *pmc_ring_wrap(struct pmc_ring *ring, u32 size, u32 spare)
{
	u32 offset = ring->head & (ring->size - 1), gap = ring->size - offset;

	if (pmc_ring_used(ring) + gap + size + spare > ring->size)
		return NULL;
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

	return ring->size - max(offset, pmc_ring_used(ring));
}

/*
 * Once for each poll(). A reader stays on the wait queue until it gets a CPU, and
 * until then each record would cost an interrupt.
 */
void pmc_consumer_wake(struct pmc_consumer *consumer)
{
	/* Pairs with the barrier in device_poll(). */
	smp_mb();
	if (!READ_ONCE(consumer->polled))
		return;
	WRITE_ONCE(consumer->polled, false);
	irq_work_queue(&consumer->wake);
}

/* Copies a finished record to the ring, or counts it as lost. */
bool pmc_ring_post(struct pmc_ring *ring, const struct pmc_record *record, u32 spare)
{
	void *place = pmc_ring_reserve_or_drop(ring, record->size, spare);

	if (!place)
		return false;
	memcpy(place, record, record->size);
	pmc_ring_commit(ring, record->size);
	return true;
}
