/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMC_CORE_ACCOUNT_H
#define PMC_CORE_ACCOUNT_H

#include <linux/hash.h>
#include <linux/kernel.h>
#include <linux/sched.h>

#include "inline.h"
#include "pmu.h"
#include "ring.h"
#include "targets.h"

#define PMC_MAX_VALUES	(2 * PMC_MAX_EVENTS)
#define PMC_WAYS	4	/* accounts in a set */

struct pmc_account {
	struct pmc_owner owner;	/* kind 0: unused, and the values are zero */
	struct pmc_account *peer;	/* the same vCPU's in the other domain, or NULL */
	u64 values[];
};

/* In which of a boundary's slots one plan has the values of a session's records. */
struct pmc_layout {
	size_t nr_values;	/* at least 1; the others are 0 unless a counter was off */
	u8 slots[PMC_NR_DOMAINS][PMC_MAX_VALUES];
};

/* What a boundary has measured. */
struct pmc_delta {
	const struct pmc_owner *owner;	/* all but its comm, and when */
	struct task_struct *task;
	const u64 *values;		/* by slot */
	u64 time;			/* by local_clock() */
	bool last;	/* the owner is dead, so report its account now if there is room */
};

/* One session's accounts on one CPU, and the ring that they go to. */
struct pmc_account_table {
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
	u64 evictions;
	u64 unattributed;
	struct pmc_owner folded;	/* scratch */

	u64 totals[PMC_NR_DOMAINS][PMC_MAX_VALUES];
};

/* Where one session takes the charges of one plan on one CPU. */
struct pmc_subscriber {
	struct pmc_account_table *table;
	const struct pmc_layout *layout;
	size_t nr_values;	/* the layout's, or all */
};

u32 pmc_accounts_min_ring(unsigned int nr_values);
int pmc_accounts_init(struct pmc_account_table *table, u32 ring_size, unsigned int nr_values,
		      int node);
void pmc_accounts_destroy(struct pmc_account_table *table);
unsigned int pmc_accounts_capacity(const struct pmc_account_table *table);

/* On the table's CPU, with interrupts off. */
void pmc_charge_host(const struct pmc_subscriber *sub, const struct pmc_delta *delta);
void pmc_charge_guest(const struct pmc_subscriber *sub, const struct pmc_delta *delta);
bool pmc_find_peer(struct pmc_account_table *table, struct pmc_account *host);
/* With interrupts off, on the table's CPU or while nothing charges it. */
bool pmc_accounts_flush(struct pmc_account_table *table);

static inline u32 pmc_marker_size(unsigned int nr_values)
{
	return sizeof(struct pmc_record_marker) + PMC_NR_DOMAINS * nr_values * sizeof(u64);
}

static __always_inline struct pmc_account *
pmc_fixed_account(struct pmc_account_table *table, enum pmc_owner_kind kind, enum pmc_domain domain)
{
	struct pmc_account *account = table->fixed[domain][kind];

	account->owner.kind = kind;
	return account;
}

/* A task that is no target of the session is "other". */
static __always_inline enum pmc_owner_kind pmc_kind_in(const struct pmc_account_table *table,
						       const struct pmc_owner *owner)
{
	if (table->targets && !pmc_targets_contain(table->targets, owner->pid, owner->tid) &&
	    owner->kind != PMC_OWNER_IDLE)
		return PMC_OWNER_OTHER;
	return owner->kind;
}

static __always_inline void pmc_account_add(const struct pmc_subscriber *sub,
					    struct pmc_account *account, enum pmc_domain domain,
					    const u64 *values)
{
	const u8 *slots = sub->layout->slots[domain];
	u64 *totals = sub->table->totals[domain];
	size_t i = sub->nr_values;

	/* Where a load can step its pointer, and adding to memory takes three instructions. */
	if (PMC_ARCH_STEPS_POINTERS) {
		for (u64 *sums = account->values; i--; sums++, totals++) {
			u64 value = values[*slots++];

			*sums += value;
			*totals += value;
		}
		return;
	}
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

static __always_inline void pmc_charge_fixed(const struct pmc_subscriber *sub,
					     enum pmc_owner_kind kind, enum pmc_domain domain,
					     const u64 *values)
{
	pmc_account_add(sub, pmc_fixed_account(sub->table, kind, domain), domain, values);
}

static __always_inline struct pmc_account *pmc_set_of(const struct pmc_account_table *table,
						      const struct pmc_owner *owner,
						      enum pmc_domain domain)
{
	u32 hash = __hash_32(owner->tid + owner->cgroup_id + (owner->vcpu << 22) + (domain << 21));

	return table->sets + reciprocal_scale(hash, table->nr_sets) * table->set_size;
}

/* All that precedes the comm, a word at a time. */
static __always_inline bool pmc_owners_equal(const struct pmc_owner *a, const struct pmc_owner *b)
{
	const u64 *x = (const u64 *)a, *y = (const u64 *)b;

	static_assert(offsetof(struct pmc_owner, comm) == 5 * sizeof(u64));
	return x[2] == y[2] && x[3] == y[3] && x[0] == y[0] && x[1] == y[1] && x[4] == y[4];
}

/* The host's account of a vCPU's thread, if it has that and a peer, with no flags; or NULL. */
static __always_inline struct pmc_account *pmc_find_vcpu_accounts(struct pmc_account_table *table,
								  const struct pmc_owner *owner)
{
	struct pmc_account *host = pmc_set_of(table, owner, PMC_HOST);
	size_t ways = PMC_WAYS;

	while (unlikely(!pmc_owners_equal(&host->owner, owner))) {
		if (!--ways)
			return NULL;
		host = (void *)host + table->account_size;
	}
	return likely(host->peer) || pmc_find_peer(table, host) ? host : NULL;
}

/* A rename may tear it, which does no harm: the last byte stays NUL. */
static __always_inline void pmc_account_name(struct pmc_account *account,
					     const struct pmc_delta *delta)
{
	memcpy(account->owner.comm, delta->task->comm, sizeof(account->owner.comm));
	account->owner.comm_time = delta->time;
}

/* In one pass, where the delta's @values hold both domains'. The guest keeps its first comm. */
static __always_inline void pmc_charge_both(const struct pmc_subscriber *sub,
					    struct pmc_account *host, const struct pmc_delta *delta,
					    const u64 *values)
{
	const struct pmc_layout *layout = sub->layout;
	struct pmc_account *guest = host->peer;
	u64 (*totals)[PMC_MAX_VALUES] = sub->table->totals;
	size_t i = sub->nr_values;

	OPTIMIZER_HIDE_VAR(totals);
	do {
		u64 value = values[layout->slots[PMC_HOST][i - 1]];

		host->values[i - 1] += value;
		totals[PMC_HOST][i - 1] += value;
		OPTIMIZER_HIDE_VAR(i);
		value = values[layout->slots[PMC_GUEST][i - 1]];
		guest->values[i - 1] += value;
		totals[PMC_GUEST][i - 1] += value;
		OPTIMIZER_HIDE_VAR(i);
	} while (--i);
	pmc_account_name(host, delta);
}

#endif /* PMC_CORE_ACCOUNT_H */
