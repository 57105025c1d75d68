// SPDX-License-Identifier: GPL-2.0-only
/* A flush: each CPU writes out a session's accounts, and then a marker with its totals. */
#include <linux/cpu.h>
#include <linux/smp.h>
#include <linux/timekeeping.h>

#include "module/core/state.h"
#include "module/count/rotate.h"
#include "flush.h"

struct flush {
	struct pmc_ksession *session;
	u64 time;
	bool marker_lost;
};

static void put_losses(struct pmc_record_marker *marker, const struct pmc_session_cpu *scpu)
{
	const struct pmc_sample_ring *samples = &scpu->samples;

	marker->samples_lost_full = READ_ONCE(samples->lost_full);
	marker->samples_lost_nested = READ_ONCE(samples->lost_nested);
	marker->samples_lost_garbled = READ_ONCE(samples->lost_garbled);
	/* A sample is in one count alone, so these add up wherever an NMI comes. */
	marker->samples_taken = READ_ONCE(samples->written) + marker->samples_lost_full +
				marker->samples_lost_nested + marker->samples_lost_garbled;
	marker->tasks_lost = scpu->sideband.tasks_lost;
	marker->switches_lost = scpu->sideband.switches_lost;
	marker->exits_lost = scpu->sideband.exits_lost;
}

/* Returns false if the marker did not fit. */
bool pmc_flush_cpu(struct pmc_session_cpu *scpu, unsigned int cpu, u64 sequence, u64 time,
		   u32 flags)
{
	struct pmc_account_table *table = &scpu->accounts;
	const unsigned int n = table->nr_values, size = pmc_marker_size(n);
	struct pmc_record_marker *marker;
	unsigned int i;

	flags |= scpu->flags | scpu->passing_flags;
	if (!pmc_accounts_flush(table))
		flags |= PMC_MARKER_INCOMPLETE;

	marker = pmc_ring_reserve(&table->ring, size, 0);
	if (!marker)
		return false;
	*marker = (struct pmc_record_marker) {
		.header = { PMC_RECORD_MARKER, size, PMC_NR_DOMAINS * n },
		.time = time,
		.sequence = sequence,
		.cpu = cpu,
		.flags = flags,
	};
	put_losses(marker, scpu);
	for (i = 0; i < PMC_NR_DOMAINS; i++)
		memcpy((u64 *)(marker + 1) + i * n, table->totals[i], n * sizeof(u64));
	pmc_ring_commit(&table->ring, size);
	if (!(flags & PMC_MARKER_INCOMPLETE))
		scpu->passing_flags = 0;
	return true;
}

static void flush_scpu(struct flush *flush, unsigned int cpu)
{
	struct pmc_ksession *session = flush->session;
	struct pmc_session_cpu *scpu = pmc_session_on(session, cpu);
	u32 flags = READ_ONCE(session->flags) | READ_ONCE(session->mode) |
		    (READ_ONCE(session->cpu_missed) ? PMC_MARKER_CPU_MISSED : 0);

	if (!scpu)
		return;
	if (session->running)
		scpu->flags |= pmc_kvm_marker_flags();
	if (!pmc_flush_cpu(scpu, cpu, session->sequence, flush->time, flags))
		WRITE_ONCE(flush->marker_lost, true);
}

static void flush_this_cpu(void *data)
{
	pmc_cpu_checkpoint();
	flush_scpu(data, smp_processor_id());
}

/* Returns false if a marker was lost. */
static bool flush_all(struct pmc_ksession *session)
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

	/* Nothing charges the others, so this CPU can do them. */
	for_each_cpu(cpu, &session->config.cpus) {
		if (session->running && cpu_online(cpu))
			continue;
		local_irq_disable();
		flush_scpu(&flush, cpu);
		local_irq_enable();
	}
	cpus_read_unlock();
	return !flush.marker_lost;
}

int pmc_session_flush(struct pmc_ksession *session, struct pmc_error *err)
{
	lockdep_assert_held(&session->lock);

	session->sequence++;
	if (!flush_all(session))
		return pmc_fail(err, -ENOBUFS,
				"a ring is full; read it, then flush again");
	return 0;
}
