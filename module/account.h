/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMC_ACCOUNT_H
#define PMC_ACCOUNT_H

#include "pmu.h"
#include "ring.h"

struct pmc_account {
	struct pmc_owner owner;	/* kind 0: unused, and the values are zero */
	u64 values[];
};

/* One session's accounts on one CPU. */
struct pmc_ledger {
	struct pmc_ring ring;
	void *accounts;
	unsigned int nr_events;
	unsigned int account_size;
	unsigned int nr_sets;
	unsigned int cpu;
	u32 flags;	/* PMC_MARKER_* that hold from now on */
	u64 evictions;
	u64 unattributed;
	u8 slots[PMC_MAX_EVENTS];
	u64 totals[PMC_NR_DOMAINS][PMC_MAX_EVENTS];
};

struct pmc_ledger *pmc_ledger_create(struct pmc_reader *reader,
				     unsigned int cpu, u32 ring_size,
				     const struct pmc_event *events,
				     unsigned int nr_events);
void pmc_ledger_destroy(struct pmc_ledger *ledger);
unsigned int pmc_ledger_capacity(const struct pmc_ledger *ledger);

void pmc_ledger_charge(struct pmc_ledger *ledger, const struct pmc_owner *owner,
		       const u64 *values, bool last);
bool pmc_ledger_flush(struct pmc_ledger *ledger, u64 sequence, u64 time);

#endif /* PMC_ACCOUNT_H */
