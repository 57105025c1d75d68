// SPDX-License-Identifier: GPL-2.0-only
/* A session: one reader's events, accounts and rings. */
#include <linux/cpu.h>
#include <linux/cred.h>
#include <linux/memcontrol.h>
#include <linux/mm.h>
#include <linux/sched/mm.h>
#include <linux/slab.h>
#include <linux/smp.h>
#include <linux/timekeeping.h>

#include "alloc.h"
#include "batch.h"
#include "cpu.h"
#include "engine.h"
#include "kvm.h"
#include "session.h"
#include "side.h"

/* Of all sessions' rings and targets, which outlast their sessions' running. */
static atomic_long_t ring_pages;

static unsigned int nr_values(const struct pmc_config *config)
{
	return config->nr_events + config->nr_waits;
}

static void free_stream(struct pmc_stream *stream)
{
	unsigned int cpu;

	if (!stream)
		return;
	pmc_reader_destroy(&stream->reader);
	pmc_ring_destroy(&stream->lifetimes);
	for (cpu = 0; cpu < nr_cpu_ids; cpu++)
		pmc_ledger_destroy(stream->ledgers[cpu]);
	kvfree(stream->rings);
	atomic_long_sub(stream->pages, &ring_pages);
	kfree(stream);
}

/* @first is 0 if the session has no such rings. */
static int add_ring(struct pmc_stream *stream, struct pmc_ring *ring, unsigned int first,
		    unsigned int cpu, u32 size)
{
	return first ? pmc_ring_init(ring, &stream->reader, first + cpu, size, cpu_to_node(cpu)) : 0;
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
static int add_ledger(struct pmc_session *session, unsigned int cpu)
{
	const struct pmc_config *config = &session->config;
	struct pmc_stream *stream = session->stream;
	struct pmc_ring_page *page = stream->lifetimes.page;
	u32 size = config->ring_size;
	struct pmc_ledger *ledger;

	ledger = pmc_ledger_create(&stream->reader, cpu, size, nr_values(config));
	if (!ledger || add_ring(stream, &ledger->samples, config->first_sample_ring, cpu, size) ||
	    add_ring(stream, &ledger->side, config->first_side_ring, cpu, size) ||
	    (config->samples && pmc_batches_add_cpu(cpu))) {
		pmc_ledger_destroy(ledger);
		return -ENOMEM;
	}
	ledger->targets = config->targets;
	ledger->key = config->key;
	local_irq_disable();
	pmc_ledger_flush(ledger, 0, ktime_get_ns(), READ_ONCE(session->mode));
	local_irq_enable();

	publish_ring(stream, &ledger->samples, config->first_sample_ring, cpu);
	publish_ring(stream, &ledger->side, config->first_side_ring, cpu);
	publish_ring(stream, &ledger->ring, PMC_CPU_RING(0), cpu);
	/* Pairs with the acquire in pmc_session_ledger(). */
	smp_store_release(&stream->ledgers[cpu], ledger);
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

	stream = kmalloc(struct_size(stream, ledgers, nr_cpu_ids), PMC_GFP);
	if (!stream)
		return NULL;

	raw_spin_lock_init(&stream->lifetimes_lock);
	stream->nr_rings = number_rings(config);
	stream->rings = kvmalloc_array(stream->nr_rings, sizeof(*stream->rings), PMC_GFP);
	if (pmc_reader_init(&stream->reader, stream->nr_rings) || !stream->rings ||
	    pmc_ring_init(&stream->lifetimes, &stream->reader,
			  PMC_LIFETIME_RING, PMC_LIFETIME_RING_SIZE,
			  NUMA_NO_NODE)) {
		free_stream(stream);
		return NULL;
	}
	stream->rings[PMC_LIFETIME_RING] = &stream->lifetimes;
	return stream;
}

struct pmc_session *pmc_session_create(void)
{
	struct pmc_session *session = kvmalloc(sizeof(*session), PMC_GFP);

	if (!session)
		return NULL;
	mutex_init(&session->lock);
	session->cred = get_current_cred();
	session->memcg = get_mem_cgroup_from_mm(current->mm);
	return session;
}

/* The file is being released, so no command runs and no mapping is left. */
void pmc_session_destroy(struct pmc_session *session)
{
	mutex_lock(&session->lock);
	if (session->running)
		pmc_session_stop(session);
	mutex_unlock(&session->lock);

	free_stream(session->stream);
	pmc_targets_destroy(session->config.targets);
	mem_cgroup_put(session->memcg);
	put_cred(session->cred);
	mutex_destroy(&session->lock);
	kvfree(session);
}

void pmc_session_post_lifetime(struct pmc_session *session, const struct pmc_record *record)
{
	struct pmc_stream *stream = session->stream;
	unsigned long flags;

	raw_spin_lock_irqsave(&stream->lifetimes_lock, flags);
	pmc_ring_post(&stream->lifetimes, record);
	raw_spin_unlock_irqrestore(&stream->lifetimes_lock, flags);
}

struct flush {
	struct pmc_session *session;
	u64 time;
	bool marker_lost;
};

static void flush_ledger(struct flush *flush, unsigned int cpu)
{
	struct pmc_session *session = flush->session;
	struct pmc_ledger *ledger = pmc_session_ledger(session, cpu);
	u32 flags = READ_ONCE(session->flags) | READ_ONCE(session->mode) |
		    (READ_ONCE(session->cpu_missed) ? PMC_MARKER_CPU_MISSED : 0);

	if (!ledger)
		return;
	if (session->running)
		ledger->flags |= pmc_kvm_marker_flags();
	if (!pmc_ledger_flush(ledger, session->sequence, flush->time, flags))
		WRITE_ONCE(flush->marker_lost, true);
}

static void flush_this_cpu(void *data)
{
	pmc_cpu_checkpoint();
	flush_ledger(data, smp_processor_id());
}

/* Returns false if a marker was lost. */
static bool flush_all(struct pmc_session *session)
{
	struct flush flush = {
		.session = session,
		.time = session->stop_time ?: ktime_get_ns(),
	};
	unsigned int cpu;

	cpus_read_lock();
	if (session->running)
		on_each_cpu_mask(&session->config.cpus, flush_this_cpu, &flush,
				 true);

	/* Nothing charges the other ledgers, so this CPU can do them. */
	for_each_cpu(cpu, &session->config.cpus) {
		if (session->running && cpu_online(cpu))
			continue;
		local_irq_disable();
		flush_ledger(&flush, cpu);
		local_irq_enable();
	}
	cpus_read_unlock();
	return !flush.marker_lost;
}

int pmc_session_flush(struct pmc_session *session, struct pmc_error *err)
{
	lockdep_assert_held(&session->lock);

	session->sequence++;
	if (!flush_all(session))
		return pmc_fail(err, -ENOBUFS,
				"a ring is full; read it, then flush again");
	return 0;
}

static unsigned long pages_per_cpu(const struct pmc_config *config)
{
	return PFN_UP(config->ring_size) * (1 + config->samples + !!config->side_band);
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

void pmc_session_add_cpu(struct pmc_session *session, unsigned int cpu)
{
	unsigned long pages = pages_per_cpu(&session->config);
	struct mem_cgroup *previous;
	struct pmc_error unused;
	int ret;

	if (!cpumask_test_cpu(cpu, &session->config.cpus) || pmc_session_ledger(session, cpu) ||
	    READ_ONCE(session->cpu_missed))
		return;
	ret = reserve_pages(pages, &unused);
	if (!ret) {
		session->stream->pages += pages;
		previous = set_active_memcg(session->memcg);
		ret = add_ledger(session, cpu);
		set_active_memcg(previous);
	}
	WRITE_ONCE(session->cpu_missed, !!ret);
}

/* Rings, the search for VMs and perf's events take time that is no part of an interval. */
void pmc_session_mark_start(struct pmc_session *session)
{
	struct pmc_ledger *ledger;
	unsigned int cpu;

	if (session->start_time)
		return;
	session->start_time = ktime_get_ns();
	for_each_cpu(cpu, &session->config.cpus) {
		ledger = pmc_session_ledger(session, cpu);
		if (ledger)
			pmc_ledger_set_start(ledger, session->start_time);
	}
}

static int make_stream(struct pmc_session *session, struct pmc_error *err)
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
		ret = ret ?: add_ledger(session, cpu);
	if (!ret) {
		session->stream->pages = pages;
		return 0;
	}
	free_stream(session->stream);
	session->stream = NULL;
	atomic_long_sub(pages, &ring_pages);
	return pmc_fail(err, ret,
			"no memory for the rings, on the host or in this cgroup; ask for smaller ones");
}

int pmc_session_open_stream(struct pmc_session *session, const struct pmc_roster *roster,
			    struct pmc_error *err)
{
	u32 least = pmc_ledger_least_ring(nr_values(&session->config));
	int ret;

	if (session->config.ring_size < least)
		return pmc_fail(err, -ERANGE, "so many events need rings of at least %uK",
				least >> 10);

	cpus_read_lock();
	ret = make_stream(session, err);
	cpus_read_unlock();
	if (!ret && session->config.side_band & PMC_SIDE_PROGRAM)
		pmc_side_program(session, roster);
	return ret;
}

/* Starts counting as session->config says, and narrows that to what is granted. */
int pmc_session_start(struct pmc_session *session, struct pmc_error *err)
{
	int ret;

	lockdep_assert_held(&session->lock);

	session->pid = task_tgid_nr(current);
	get_task_comm(session->comm, current);
	ret = pmc_engine_join(session, err);
	if (ret)
		return ret;
	session->running = true;

	/* Pairs with the acquire in pmc_session_stream(). */
	smp_store_release(&session->started, true);
	return 0;
}

void pmc_session_stop(struct pmc_session *session)
{
	lockdep_assert_held(&session->lock);

	WRITE_ONCE(session->stopping, true);
	session->stop_time = pmc_engine_leave(session);
	session->running = false;
}

void pmc_session_stats(struct pmc_session *session, struct pmc_stats *stats)
{
	const struct pmc_stream *stream = session->stream;
	unsigned int cpu;

	*stats = (struct pmc_stats) {
		.lost = READ_ONCE(stream->lifetimes.page->lost),
	};
	for_each_cpu(cpu, &session->config.cpus) {
		const struct pmc_ledger *ledger = pmc_session_ledger(session, cpu);

		if (!ledger)
			continue;
		stats->accounts = pmc_ledger_capacity(ledger);
		stats->evictions += READ_ONCE(ledger->evictions);
		stats->unattributed += READ_ONCE(ledger->unattributed);
	}
}
