// SPDX-License-Identifier: GPL-2.0-only
/* A session's rings, and the limits on their memory. */
#include <linux/cpu.h>
#include <linux/memcontrol.h>
#include <linux/mm.h>
#include <linux/sched/mm.h>
#include <linux/slab.h>
#include <linux/timekeeping.h>

#include "module/core/alloc.h"
#include "module/core/compat.h"
#include "module/sample/batch.h"
#include "module/sideband/sideband.h"
#include "flush.h"
#include "stream.h"

/* Of all sessions' rings and targets, which outlast their sessions' running. */
static atomic_long_t ring_pages;

static unsigned int nr_values(const struct pmc_config *config)
{
	return config->nr_events + config->nr_waits;
}

static void free_scpu(struct pmc_session_cpu *scpu)
{
	if (!scpu)
		return;
	pmc_ring_destroy(&scpu->accounts.ring);
	pmc_ring_destroy(&scpu->samples.ring);
	pmc_ring_destroy(&scpu->sideband.ring);
	pmc_accounts_destroy(&scpu->accounts);
	kfree(scpu);
}

/* Nothing writes to the rings or maps them any more. A wake-up may still be on its way. */
void pmc_stream_free(struct pmc_stream *stream)
{
	unsigned int cpu;

	if (!stream)
		return;
	pmc_consumer_destroy(&stream->consumer);
	pmc_ring_destroy(&stream->lifetimes);
	for (cpu = 0; cpu < nr_cpu_ids; cpu++)
		free_scpu(stream->cpus[cpu]);
	kvfree(stream->rings);
	atomic_long_sub(stream->pages, &ring_pages);
	kfree(stream);
}

/* @first is 0 if the session has no such rings. */
static int add_ring(struct pmc_stream *stream, struct pmc_ring *ring, unsigned int first,
		    unsigned int cpu, u32 size)
{
	if (!first)
		return 0;
	return pmc_ring_init(ring, &stream->consumer, first + cpu, size, cpu_to_node(cpu));
}

static void publish_ring(struct pmc_stream *stream, struct pmc_ring *ring, unsigned int first,
			 unsigned int cpu)
{
	if (!first)
		return;
	/* Pairs with the acquire in find_ring(). */
	smp_store_release(&stream->rings[first + cpu], ring);
}

/* Its first marker is number 0, whenever it comes. */
static int add_scpu(struct pmc_ksession *session, unsigned int cpu)
{
	const struct pmc_config *config = &session->config;
	struct pmc_stream *stream = session->stream;
	struct pmc_ring_page *page = stream->lifetimes.page;
	u32 size = config->ring_size;
	struct pmc_session_cpu *scpu;

	scpu = kmalloc_node(sizeof(*scpu), PMC_GFP, cpu_to_node(cpu));
	if (!scpu ||
	    pmc_accounts_init(&scpu->accounts, size, nr_values(config), cpu_to_node(cpu)) ||
	    add_ring(stream, &scpu->accounts.ring, PMC_CPU_RING(0), cpu, size) ||
	    add_ring(stream, &scpu->samples.ring, config->first_sample_ring, cpu,
		     config->sample_ring_size) ||
	    add_ring(stream, &scpu->sideband.ring, config->first_side_ring, cpu, size) ||
	    (config->samples_by_pmu && pmc_batches_add_cpu(cpu))) {
		free_scpu(scpu);
		return -ENOMEM;
	}
	scpu->accounts.targets = config->targets;
	scpu->accounts.key = config->key;
	local_irq_disable();
	pmc_flush_cpu(scpu, cpu, 0, ktime_get_ns(), READ_ONCE(session->mode));
	local_irq_enable();

	publish_ring(stream, &scpu->samples.ring, config->first_sample_ring, cpu);
	publish_ring(stream, &scpu->sideband.ring, config->first_side_ring, cpu);
	publish_ring(stream, &scpu->accounts.ring, PMC_CPU_RING(0), cpu);
	/* Pairs with the acquire in pmc_session_on(). */
	smp_store_release(&stream->cpus[cpu], scpu);
	/* Pairs with the reader's acquire, after which it maps them. */
	smp_store_release(&page->nr_cpus, page->nr_cpus + 1);
	return 0;
}

/* Each kind of ring has an index for every CPU up to the session's last. */
static unsigned int number_rings(struct pmc_config *config)
{
	unsigned int nr_cpus = cpumask_last(&config->cpus) + 1, n = PMC_CPU_RING(nr_cpus);

	if (config->samples) {
		config->first_sample_ring = n;
		n += nr_cpus;
	}
	if (config->side_band & ~PMC_SIDE_PROGRAM) {
		config->first_side_ring = n;
		n += nr_cpus;
	}
	return n;
}

static struct pmc_stream *alloc_stream(struct pmc_config *config)
{
	struct pmc_stream *stream;

	stream = kmalloc(struct_size(stream, cpus, nr_cpu_ids), PMC_GFP);
	if (!stream)
		return NULL;

	raw_spin_lock_init(&stream->lifetimes_lock);
	stream->nr_rings = number_rings(config);
	stream->rings = kvmalloc_array(stream->nr_rings, sizeof(*stream->rings), PMC_GFP);
	if (pmc_consumer_init(&stream->consumer, stream->nr_rings) || !stream->rings ||
	    pmc_ring_init(&stream->lifetimes, &stream->consumer,
			  PMC_LIFETIME_RING, PMC_LIFETIME_RING_SIZE,
			  NUMA_NO_NODE)) {
		pmc_stream_free(stream);
		return NULL;
	}
	stream->rings[PMC_LIFETIME_RING] = &stream->lifetimes;
	return stream;
}

static unsigned long pages_per_cpu(const struct pmc_config *config)
{
	return PFN_UP(config->ring_size) * (1 + !!config->side_band) +
	       PFN_UP(config->sample_ring_size) * config->samples;
}

/* Any number of sessions may have stopped, so what each has once counts too. */
static unsigned long pages_once(const struct pmc_config *config)
{
	return PFN_UP(PMC_LIFETIME_RING_SIZE) +
	       (config->targets ? PFN_UP(sizeof(*config->targets)) : 0);
}

/* Our own allocations kill nobody, but the next one of anyone's would on a host left empty. */
static int reserve_pages(unsigned long pages, struct pmc_error *err)
{
	unsigned long available = si_mem_available();

	if (atomic_long_add_return(pages, &ring_pages) > totalram_pages() / 8)
		pmc_fail(err, 0,
			 "the rings need %lu KiB, and all sessions together may have an eighth of the host's memory, %lu KiB; ask for smaller ones, or close other sessions",
			 pages << (PAGE_SHIFT - 10), totalram_pages() / 8 << (PAGE_SHIFT - 10));
	else if (pages > available / 2)
		pmc_fail(err, 0,
			 "the rings need %lu KiB, which is over half of the %lu KiB that the host has available; ask for smaller ones, or free some memory",
			 pages << (PAGE_SHIFT - 10), available << (PAGE_SHIFT - 10));
	else
		return 0;
	atomic_long_sub(pages, &ring_pages);
	return -ENOMEM;
}

void pmc_session_add_cpu(struct pmc_ksession *session, unsigned int cpu)
{
	unsigned long pages = pages_per_cpu(&session->config);
	struct mem_cgroup *previous;
	struct pmc_error unused;
	int ret;

	if (!cpumask_test_cpu(cpu, &session->config.cpus) || pmc_session_on(session, cpu) ||
	    READ_ONCE(session->cpu_missed))
		return;
	ret = reserve_pages(pages, &unused);
	if (!ret) {
		session->stream->pages += pages;
		previous = pmc_set_active_memcg(session->memcg);
		ret = add_scpu(session, cpu);
		pmc_set_active_memcg(previous);
	}
	WRITE_ONCE(session->cpu_missed, !!ret);
}

/*
 * Rings, the search for VMs and perf's events take time that is no part of an interval.
 * Marker 0 is all that a ring of counts holds so far, and no reader can have mapped it.
 */
void pmc_session_mark_start(struct pmc_ksession *session)
{
	unsigned int cpu;

	if (session->start_time)
		return;
	session->start_time = ktime_get_ns();
	for_each_cpu(cpu, &session->config.cpus) {
		struct pmc_session_cpu *scpu = pmc_session_on(session, cpu);
		struct pmc_record_marker *marker;

		if (!scpu)
			continue;
		marker = scpu->accounts.ring.data;
		marker->time = session->start_time;
	}
}

static int make_stream(struct pmc_ksession *session, struct pmc_error *err)
{
	struct pmc_config *config = &session->config;
	const struct cpumask *among = config->online_rings ? cpu_online_mask : cpu_possible_mask;
	unsigned long pages = pages_once(config);
	unsigned int cpu;
	int ret;

	for_each_cpu_and(cpu, &config->cpus, among)
		pages += pages_per_cpu(config);
	ret = reserve_pages(pages, err);
	if (ret)
		return ret;

	session->stream = alloc_stream(config);
	ret = session->stream ? 0 : -ENOMEM;
	for_each_cpu_and(cpu, &config->cpus, among)
		ret = ret ?: add_scpu(session, cpu);
	if (!ret) {
		session->stream->pages = pages;
		return 0;
	}
	pmc_stream_free(session->stream);
	session->stream = NULL;
	atomic_long_sub(pages, &ring_pages);
	return pmc_fail(err, ret,
			"no memory for the rings, on the host or in this cgroup; ask for smaller ones");
}

int pmc_session_open_stream(struct pmc_ksession *session, const struct pmc_active_config *active,
			    struct pmc_error *err)
{
	u32 least = pmc_accounts_min_ring(nr_values(&session->config));
	int ret;

	if (session->config.ring_size < least)
		return pmc_fail(err, -ERANGE, "so many events need rings of at least %uK",
				least >> 10);

	cpus_read_lock();
	ret = make_stream(session, err);
	cpus_read_unlock();
	if (!ret && session->config.side_band & PMC_SIDE_PROGRAM)
		pmc_sideband_program(session, active);
	return ret;
}
