// SPDX-License-Identifier: GPL-2.0-only
/*
 * Accounts: what each owner has counted on one CPU and not yet reported.
 *
 * Tasks share a set-associative table. The owners that stand for many tasks
 * have fixed places in front of it. Charging takes no lock and no memory, and
 * never loses a count: at worst it forgets whose the count was. It is compiled
 * once for each domain, since every context switch pays for it.
 */
#include <linux/kernel.h>
#include <linux/log2.h>
#include <linux/sched.h>
#include <linux/slab.h>
#include <linux/timekeeping.h>

#include "account.h"
#include "alloc.h"

#define MAX_SETS	1024	/* bounds the time of a flush, with interrupts off */
#define RESHUFFLE	64	/* evictions; see make_room() */
#define NR_FIXED	(PMC_OWNER_UNATTRIBUTED * PMC_NR_DOMAINS)

static u32 counts_size(unsigned int nr_values)
{
	return sizeof(struct pmc_record_counts) + nr_values * sizeof(u64);
}

/* Half of it holds a set of accounts, and the rest two markers. */
u32 pmc_accounts_min_ring(unsigned int nr_values)
{
	return roundup_pow_of_two(2 * PMC_WAYS * counts_size(nr_values));
}

unsigned int pmc_accounts_capacity(const struct pmc_account_table *table)
{
	return table->nr_sets * PMC_WAYS;
}

static struct pmc_account *account_at(struct pmc_account_table *table, unsigned int i)
{
	return table->accounts + i * table->account_size;
}

/* All but the ring. @table is zeroed, and is to be destroyed even after a failure. */
int pmc_accounts_init(struct pmc_account_table *table, u32 ring_size, unsigned int nr_values,
		      int node)
{
	/* Half the ring holds the whole table, so a flush seldom finds it full. */
	unsigned int sets = ring_size / 2 / counts_size(nr_values) / PMC_WAYS, i;

	table->nr_sets = rounddown_pow_of_two(min_t(u32, sets, MAX_SETS));
	table->header.type = PMC_RECORD_COUNTS;
	table->header.size = counts_size(nr_values);
	table->header.nr_values = nr_values;
	/* For a marker, and the gap before it at the ring's end. */
	table->spare = 2 * pmc_marker_size(nr_values);
	table->nr_values = nr_values;
	table->account_size = sizeof(struct pmc_account) + nr_values * sizeof(u64);
	table->accounts = kvmalloc_node((NR_FIXED + pmc_accounts_capacity(table)) *
					table->account_size, PMC_GFP, node);
	if (!table->accounts)
		return -ENOMEM;

	table->sets = account_at(table, NR_FIXED);
	table->set_size = PMC_WAYS * table->account_size;
	for (i = 0; i < NR_FIXED; i++) {
		struct pmc_account *account = account_at(table, i);

		table->fixed[i % PMC_NR_DOMAINS][PMC_OWNER_TASK + i / PMC_NR_DOMAINS] = account;
		account->owner.domain = i % PMC_NR_DOMAINS;
		if (i < PMC_NR_DOMAINS)
			account->owner.vcpu = PMC_NO_VCPU;
	}
	return 0;
}

void pmc_accounts_destroy(struct pmc_account_table *table)
{
	kvfree(table->accounts);
}

/* Moves an account's counts to the ring, if there is room. */
static __always_inline bool post(struct pmc_account_table *table, struct pmc_account *account)
{
	struct pmc_record_counts *record;
	size_t i;

	record = pmc_ring_reserve(&table->ring, table->header.size, table->spare);
	if (!record)
		return false;

	record->header = table->header;
	record->time = ktime_get_mono_fast_ns();
	record->owner = account->owner;
	account->owner.flags = 0;
	i = table->nr_values;
	do {
		((u64 *)(record + 1))[i - 1] = account->values[i - 1];
		account->values[i - 1] = 0;
	} while (--i);
	pmc_ring_commit(&table->ring, table->header.size);
	return true;
}

static __always_inline void leave_peer(struct pmc_account *account)
{
	if (unlikely(account->peer)) {
		account->peer->peer = NULL;
		account->peer = NULL;
	}
}

/* As post(), and frees its place. */
static noinline bool emit(struct pmc_account_table *table, struct pmc_account *account)
{
	if (!post(table, account))
		return false;
	account->owner.kind = 0;
	leave_peer(account);
	return true;
}

/* Moves its counts to nobody. */
static noinline void disown(struct pmc_account_table *table, struct pmc_account *account)
{
	struct pmc_account *nobody;
	unsigned int i;

	WRITE_ONCE(table->unattributed, table->unattributed + 1);
	nobody = pmc_fixed_account(table, PMC_OWNER_UNATTRIBUTED, account->owner.domain);
	nobody->owner.flags |= account->owner.flags;
	for (i = 0; i < table->nr_values; i++) {
		nobody->values[i] += account->values[i];
		account->values[i] = 0;
	}
}

static __always_inline bool same_owner(const struct pmc_owner *a, const struct pmc_owner *b,
				       enum pmc_domain domain)
{
	return a->tid == b->tid && a->kind == PMC_OWNER_TASK && a->domain == domain &&
	       a->vcpu == b->vcpu && a->vm_id == b->vm_id &&
	       a->start_time == b->start_time && a->cgroup_id == b->cgroup_id;
}

static struct pmc_account *way_of(const struct pmc_account_table *table, void *set, size_t way)
{
	return set + way * table->account_size;
}

/*
 * A full set mostly gives up its last way, so that the others keep their accounts while
 * more tasks take turns than the table holds. Now and then it gives up another, or two
 * busy tasks could be left to push each other out while idle ones stay.
 */
static __always_inline struct pmc_account *make_room(struct pmc_account_table *table, void *set)
{
	struct pmc_account *account;
	size_t way;

#pragma GCC unroll 4
	for (way = 0; way < PMC_WAYS; way++)
		if (!way_of(table, set, way)->owner.kind)
			return way_of(table, set, way);

	WRITE_ONCE(table->evictions, table->evictions + 1);
	if (unlikely(table->evictions % RESHUFFLE == 0))
		account = way_of(table, set, table->evictions / RESHUFFLE % PMC_WAYS);
	else
		account = way_of(table, set, PMC_WAYS - 1);
	if (!post(table, account))
		disown(table, account);
	leave_peer(account);
	return account;
}

/* A new one has yet to be given its comm. */
static __always_inline struct pmc_account *
own_account(struct pmc_account_table *table, const struct pmc_owner *owner, enum pmc_domain domain)
{
	void *set = pmc_set_of(table, owner, domain);
	struct pmc_account *account;
	size_t way;

#pragma GCC unroll 4
	for (way = 0; way < PMC_WAYS; way++)
		if (same_owner(&way_of(table, set, way)->owner, owner, domain))
			return way_of(table, set, way);
	account = make_room(table, set);
	memcpy(&account->owner, owner, offsetof(struct pmc_owner, comm));
	return account;
}

/* Returns false if the guest has no account now. */
bool pmc_find_peer(struct pmc_account_table *table, struct pmc_account *host)
{
	void *set = pmc_set_of(table, &host->owner, PMC_GUEST);
	size_t way;

	for (way = 0; way < PMC_WAYS; way++) {
		struct pmc_account *guest = way_of(table, set, way);

		if (same_owner(&guest->owner, &host->owner, PMC_GUEST)) {
			host->peer = guest;
			guest->peer = host;
			return true;
		}
	}
	return false;
}

/* Owners have their cgroups while any session is keyed by those. */
static noinline const struct pmc_owner *fold(struct pmc_account_table *table,
					     const struct pmc_owner *owner)
{
	if (table->key == PMC_KEY_CGROUP) {
		table->folded.kind = owner->kind;
		table->folded.domain = owner->domain;
		table->folded.vcpu = PMC_NO_VCPU;
		table->folded.cgroup_id = owner->cgroup_id;
	} else {
		table->folded = *owner;
		table->folded.cgroup_id = 0;
	}
	return &table->folded;
}

static __always_inline void charge(const struct pmc_subscriber *sub, const struct pmc_delta *delta,
				   enum pmc_domain domain)
{
	const struct pmc_owner *owner = delta->owner;
	struct pmc_account_table *table = sub->table;
	enum pmc_owner_kind kind = pmc_kind_in(table, owner);
	struct pmc_account *account;

	if (table->key == PMC_KEY_VM && kind == PMC_OWNER_TASK && !owner->vm_id)
		kind = PMC_OWNER_OTHER;
	if (kind != PMC_OWNER_TASK || table->key == PMC_KEY_NONE) {
		table->fixed[domain][kind]->owner.flags |= owner->flags;
		pmc_charge_fixed(sub, kind, domain, delta->values);
		return;
	}

	if (unlikely(owner->cgroup_id || table->key == PMC_KEY_CGROUP))
		owner = fold(table, owner);
	account = own_account(table, owner, domain);
	account->owner.flags |= delta->owner->flags;
	pmc_account_add(sub, account, domain, delta->values);
	if (table->key == PMC_KEY_CGROUP)
		return;

	pmc_account_name(account, delta);
	if (unlikely(delta->last))
		emit(table, account);
}

void pmc_charge_host(const struct pmc_subscriber *sub, const struct pmc_delta *delta)
{
	charge(sub, delta, PMC_HOST);
}

void pmc_charge_guest(const struct pmc_subscriber *sub, const struct pmc_delta *delta)
{
	charge(sub, delta, PMC_GUEST);
}

/* Moves all accounts to the ring. Returns false if some found no room, and are left. */
bool pmc_accounts_flush(struct pmc_account_table *table)
{
	unsigned int i;

	for (i = 0; i < NR_FIXED + pmc_accounts_capacity(table); i++) {
		struct pmc_account *account = account_at(table, i);

		if (account->owner.kind && !emit(table, account))
			return false;
	}
	return true;
}
