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

	struct pmc_account *fixed[PMC_NR_DOMAINS][PMC_OWNER_UNATTRIBUTED + 1];	/* by kind */
	void *accounts;			/* the fixed ones, and then */
	void *sets;
	size_t account_size, set_size;
	struct pmc_record header;	/* of an account's record */
	u32 spare;			/* what such records leave of the ring */
	unsigned int nr_values;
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

/* On the ledger's CPU, with interrupts off. */
void pmc_charge_host(const struct pmc_tap *tap, const struct pmc_charge *bill);
void pmc_charge_guest(const struct pmc_tap *tap, const struct pmc_charge *bill);
bool pmc_ledger_flush(struct pmc_ledger *ledger, u64 sequence, u64 time);

static __always_inline struct pmc_account *
pmc_fixed_account(struct pmc_ledger *ledger, enum pmc_owner_kind kind, enum pmc_domain domain)
{
	struct pmc_account *account = ledger->fixed[domain][kind];

	account->owner.kind = kind;
	return account;
}

/* A task that the session does not follow is just another. */
static __always_inline enum pmc_owner_kind pmc_kind_in(const struct pmc_ledger *ledger,
						       const struct pmc_owner *owner)
{
	if (ledger->targets && !pmc_targets_hold(ledger->targets, owner->pid, owner->tid) &&
	    owner->kind != PMC_OWNER_IDLE)
		return PMC_OWNER_OTHER;
	return owner->kind;
}

static __always_inline void pmc_account_add(const struct pmc_tap *tap, struct pmc_account *account,
					    enum pmc_domain domain, const u64 *values)
{
	const u8 *slots = tap->layout->slots[domain];
	u64 *totals = tap->ledger->totals[domain];
	size_t i = tap->layout->nr_values;

	/* Left to see through these three, gcc works each address out anew for each value. */
	OPTIMIZER_HIDE_VAR(slots);
	OPTIMIZER_HIDE_VAR(totals);
	do {
		u64 value = values[slots[i - 1]];

		account->values[i - 1] += value;
		totals[i - 1] += value;
		OPTIMIZER_HIDE_VAR(i);
	} while (--i);
}

static __always_inline void pmc_charge_fixed(const struct pmc_tap *tap, enum pmc_owner_kind kind,
					     enum pmc_domain domain, const u64 *values)
{
	pmc_account_add(tap, pmc_fixed_account(tap->ledger, kind, domain), domain, values);
}

#endif /* PMC_ACCOUNT_H */
