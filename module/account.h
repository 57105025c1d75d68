/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMC_ACCOUNT_H
#define PMC_ACCOUNT_H

#include "pmu.h"
#include "ring.h"
#include "target.h"

#define PMC_MAX_VALUES (2 * PMC_MAX_EVENTS)

struct task_struct;

struct pmc_account {
	struct pmc_owner owner;	/* kind 0: unused, and the values are zero */
	u64 values[];
};

/* In which of a boundary's slots one plan has the values of a session's records. */
struct pmc_layout {
	size_t nr_values;	/* at least 1; any further ones are 0 */
	u8 slots[PMC_NR_DOMAINS][PMC_MAX_VALUES];
};

/* What a boundary has measured. */
struct pmc_charge {
	const struct pmc_owner *owner;	/* all but its comm, and when */
	const struct task_struct *task;
	const u64 *values;		/* by slot */
	u64 time;			/* by local_clock() */
	bool last;	/* the owner is dead, so report its account now if there is room */
};

/* One session's accounts on one CPU. */
struct pmc_ledger {
	struct pmc_ring ring;
	/* The session's, where a switch finds them at once. */
	const struct pmc_targets *targets;
	enum pmc_key key;

	void *accounts;
	unsigned int nr_values;
	unsigned int account_size;
	unsigned int nr_sets;
	unsigned int cpu;
	u32 flags;	/* PMC_MARKER_* that hold from now on */
	u64 evictions;
	u64 unattributed;
	struct pmc_owner folded;	/* room to work in */

	/* Also written in NMI context; capture.c keeps the writers apart. */
	struct pmc_ring samples;
	u64 samples_written;
	u64 samples_lost_full, samples_lost_nested, samples_lost_garbled;

	/* See side.c. */
	struct pmc_ring side;
	u64 tasks_lost, switches_lost, exits_lost;

	u64 totals[PMC_NR_DOMAINS][PMC_MAX_VALUES];
	/* What the current task has counted since it got the CPU, for its switch. */
	u64 stint[PMC_NR_DOMAINS][PMC_MAX_VALUES];
	bool stint_has_guest;
	u64 frames[PMC_MAX_FRAMES];	/* of the sample that is being written */
};

/* Where one session takes the charges of one plan on one CPU. */
struct pmc_tap {
	struct pmc_ledger *ledger;
	const struct pmc_layout *layout;
};

u32 pmc_ledger_least_ring(unsigned int nr_values);
struct pmc_ledger *pmc_ledger_create(struct pmc_reader *reader,
				     unsigned int cpu, u32 ring_size,
				     unsigned int nr_values);
void pmc_ledger_destroy(struct pmc_ledger *ledger);
unsigned int pmc_ledger_capacity(const struct pmc_ledger *ledger);

void pmc_charge(const struct pmc_tap *tap, const struct pmc_charge *bill);
bool pmc_ledger_flush(struct pmc_ledger *ledger, u64 sequence, u64 time);

#endif /* PMC_ACCOUNT_H */
