// SPDX-License-Identifier: GPL-2.0-only
/* A session's lifetime ring, which is the only one that every CPU writes. */
#include <linux/rculist.h>

#include "lifetime.h"
#include "session.h"
#include "state.h"

/* A tenant can have any number of threads end, and their waits must not push out a VM. */
void pmc_lifetime_post(struct pmc_ksession *session, const struct pmc_record *record)
{
	u32 spare = record->type == PMC_RECORD_WAIT ? PMC_LIFETIME_RING_SIZE / 4 : 0;
	struct pmc_stream *stream = session->stream;
	unsigned long flags;

	raw_spin_lock_irqsave(&stream->lifetimes_lock, flags);
	pmc_ring_post(&stream->lifetimes, record, spare);
	raw_spin_unlock_irqrestore(&stream->lifetimes_lock, flags);
}

/* Interrupts are off, which is RCU too. */
void pmc_lifetime_broadcast(const struct pmc_record *record)
{
	struct pmc_ksession *session;

	list_for_each_entry_rcu(session, &pmc_engine.sessions, node)
		pmc_lifetime_post(session, record);
}
