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
#include <linux/topology.h>

#include "account.h"
#include "alloc.h"

#define MAX_SETS	1024	/* bounds the time of a flush, with interrupts off */
#define RESHUFFLE	64	/* evictions; see make_room() */
#define NR_FIXED	(PMC_OWNER_UNATTRIBUTED * PMC_NR_DOMAINS)

static u32 counts_size(unsigned int nr_values)
{
	return sizeof(struct pmc_record_counts) + nr_values * sizeof(u64);
}

static u32 marker_size(unsigned int nr_values)
{
	return sizeof(struct pmc_record_marker) +
	       PMC_NR_DOMAINS * nr_values * sizeof(u64);
}

/* Half of it holds a set of accounts, and the rest two markers. */
u32 pmc_ledger_least_ring(unsigned int nr_values)
{
	return roundup_pow_of_two(2 * PMC_WAYS * counts_size(nr_values));
}

unsigned int pmc_ledger_capacity(const struct pmc_ledger *ledger)
{
	return ledger->nr_sets * PMC_WAYS;
}

static struct pmc_account *account_at(struct pmc_ledger *ledger, unsigned int i)
{
	return ledger->accounts + i * ledger->account_size;
}

struct pmc_ledger *pmc_ledger_create(struct pmc_reader *reader,
				     unsigned int cpu, u32 ring_size,
				     unsigned int nr_values)
{
	int node = cpu_to_node(cpu);
	struct pmc_ledger *ledger;
	unsigned int sets, i;

	ledger = kmalloc_node(sizeof(*ledger), PMC_GFP, node);
	if (!ledger)
		return NULL;

	/* Half the ring holds the whole table, so a flush seldom finds it full. */
	sets = ring_size / 2 / counts_size(nr_values) / PMC_WAYS;
	ledger->nr_sets = rounddown_pow_of_two(min_t(u32, sets, MAX_SETS));
	ledger->cpu = cpu;
	ledger->header.type = PMC_RECORD_COUNTS;
	ledger->header.size = counts_size(nr_values);
	ledger->header.nr_values = nr_values;
	/* For a marker, and the gap before it at the ring's end. */
	ledger->spare = 2 * marker_size(nr_values);
	ledger->nr_values = nr_values;
	ledger->account_size = sizeof(struct pmc_account) + nr_values * sizeof(u64);

	ledger->accounts = kvmalloc_node((NR_FIXED + pmc_ledger_capacity(ledger)) *
					 ledger->account_size, PMC_GFP, node);
	if (!ledger->accounts ||
	    pmc_ring_init(&ledger->ring, reader, PMC_CPU_RING(cpu), ring_size,
			  node)) {
		pmc_ledger_destroy(ledger);
		return NULL;
	}
	ledger->sets = account_at(ledger, NR_FIXED);
	ledger->set_size = PMC_WAYS * ledger->account_size;
	for (i = 0; i < NR_FIXED; i++) {
		struct pmc_account *account = account_at(ledger, i);

		ledger->fixed[i % PMC_NR_DOMAINS][PMC_OWNER_TASK + i / PMC_NR_DOMAINS] = account;
		account->owner.domain = i % PMC_NR_DOMAINS;
		if (i < PMC_NR_DOMAINS)
			account->owner.vcpu = PMC_NO_VCPU;
	}
	return ledger;
}

void pmc_ledger_destroy(struct pmc_ledger *ledger)
{
	if (!ledger)
		return;
	pmc_ring_destroy(&ledger->ring);
	pmc_ring_destroy(&ledger->samples);
	pmc_ring_destroy(&ledger->side);
	kvfree(ledger->accounts);
	kfree(ledger);
}

/* Moves an account's counts to the ring, if there is room. */
static __always_inline bool post(struct pmc_ledger *ledger, struct pmc_account *account)
{
	struct pmc_record_counts *record;
	size_t i;

	record = pmc_ring_reserve(&ledger->ring, ledger->header.size, ledger->spare);
	if (!record)
		return false;

	record->header = ledger->header;
	record->time = ktime_get_mono_fast_ns();
	record->owner = account->owner;
	account->owner.flags = 0;
	i = ledger->nr_values;
	do {
		((u64 *)(record + 1))[i - 1] = account->values[i - 1];
		account->values[i - 1] = 0;
	} while (--i);
	pmc_ring_commit(&ledger->ring, ledger->header.size);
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
static noinline bool emit(struct pmc_ledger *ledger, struct pmc_account *account)
{
	if (!post(ledger, account))
		return false;
	account->owner.kind = 0;
	leave_peer(account);
	return true;
}

/* Moves its counts to nobody. */
static noinline void disown(struct pmc_ledger *ledger, struct pmc_account *account)
{
	struct pmc_account *heir;
	unsigned int i;

	WRITE_ONCE(ledger->unattributed, ledger->unattributed + 1);
	heir = pmc_fixed_account(ledger, PMC_OWNER_UNATTRIBUTED, account->owner.domain);
	heir->owner.flags |= account->owner.flags;
	for (i = 0; i < ledger->nr_values; i++) {
		heir->values[i] += account->values[i];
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

static struct pmc_account *way_of(const struct pmc_ledger *ledger, void *set, size_t way)
{
	return set + way * ledger->account_size;
}

/*
 * A full set mostly gives up its last way, so that the others keep their accounts while
 * more tasks take turns than the table holds. Now and then it gives up another, or two
 * busy tasks could be left to push each other out while idle ones stay.
 */
static __always_inline struct pmc_account *make_room(struct pmc_ledger *ledger, void *set)
{
	struct pmc_account *account;
	size_t way;

#pragma GCC unroll 4
	for (way = 0; way < PMC_WAYS; way++)
		if (!way_of(ledger, set, way)->owner.kind)
			return way_of(ledger, set, way);

	WRITE_ONCE(ledger->evictions, ledger->evictions + 1);
	if (unlikely(ledger->evictions % RESHUFFLE == 0))
		account = way_of(ledger, set, ledger->evictions / RESHUFFLE % PMC_WAYS);
	else
		account = way_of(ledger, set, PMC_WAYS - 1);
	if (!post(ledger, account))
		disown(ledger, account);
	leave_peer(account);
	return account;
}

/* A new one has yet to be given its comm. */
static __always_inline struct pmc_account *
own_account(struct pmc_ledger *ledger, const struct pmc_owner *owner, enum pmc_domain domain)
{
	void *set = pmc_set_of(ledger, owner, domain);
	struct pmc_account *account;
	size_t way;

#pragma GCC unroll 4
	for (way = 0; way < PMC_WAYS; way++)
		if (same_owner(&way_of(ledger, set, way)->owner, owner, domain))
			return way_of(ledger, set, way);
	account = make_room(ledger, set);
	memcpy(&account->owner, owner, offsetof(struct pmc_owner, comm));
	return account;
}

/* Returns false if the guest has no account now. */
bool pmc_find_peer(struct pmc_ledger *ledger, struct pmc_account *host)
{
	void *set = pmc_set_of(ledger, &host->owner, PMC_GUEST);
	size_t way;

	for (way = 0; way < PMC_WAYS; way++) {
		struct pmc_account *guest = way_of(ledger, set, way);

		if (same_owner(&guest->owner, &host->owner, PMC_GUEST)) {
			host->peer = guest;
			guest->peer = host;
			return true;
		}
	}
	return false;
}

/* Owners have their cgroups while any session is keyed by those. */
static noinline const struct pmc_owner *fold(struct pmc_ledger *ledger,
					     const struct pmc_owner *owner)
{
	if (ledger->key == PMC_KEY_CGROUP) {
		ledger->folded.kind = owner->kind;
		ledger->folded.domain = owner->domain;
		ledger->folded.vcpu = PMC_NO_VCPU;
		ledger->folded.cgroup_id = owner->cgroup_id;
	} else {
		ledger->folded = *owner;
		ledger->folded.cgroup_id = 0;
	}
	return &ledger->folded;
}

static __always_inline void charge(const struct pmc_tap *tap, const struct pmc_charge *bill,
				   enum pmc_domain domain)
{
	const struct pmc_owner *owner = bill->owner;
	struct pmc_ledger *ledger = tap->ledger;
	enum pmc_owner_kind kind = pmc_kind_in(ledger, owner);
	struct pmc_account *account;

	if (ledger->key == PMC_KEY_VM && kind == PMC_OWNER_TASK && !owner->vm_id)
		kind = PMC_OWNER_OTHER;
	if (kind != PMC_OWNER_TASK || ledger->key == PMC_KEY_NONE) {
		ledger->fixed[domain][kind]->owner.flags |= owner->flags;
		pmc_charge_fixed(tap, kind, domain, bill->values);
		return;
	}

	if (unlikely(owner->cgroup_id || ledger->key == PMC_KEY_CGROUP))
		owner = fold(ledger, owner);
	account = own_account(ledger, owner, domain);
	account->owner.flags |= bill->owner->flags;
	pmc_account_add(tap, account, domain, bill->values);
	if (ledger->key == PMC_KEY_CGROUP)
		return;

	pmc_account_name(account, bill);
	if (unlikely(bill->last))
		emit(ledger, account);
}

void pmc_charge_host(const struct pmc_tap *tap, const struct pmc_charge *bill)
{
	charge(tap, bill, PMC_HOST);
}

void pmc_charge_guest(const struct pmc_tap *tap, const struct pmc_charge *bill)
{
	charge(tap, bill, PMC_GUEST);
}

/* Sets the time of marker 0, which is all that the ring holds. No reader has it yet. */
void pmc_ledger_set_start(struct pmc_ledger *ledger, u64 time)
{
	struct pmc_record_marker *marker = ledger->ring.data;

	marker->time = time;
}

/* Writes all accounts and a marker. Returns false if the marker did not fit. */
bool pmc_ledger_flush(struct pmc_ledger *ledger, u64 sequence, u64 time, u32 flags)
{
	const unsigned int n = ledger->nr_values;
	const struct pmc_record header = {
		.type = PMC_RECORD_MARKER,
		.size = marker_size(n),
		.nr_values = PMC_NR_DOMAINS * n,
	};
	struct pmc_record_marker *marker;
	unsigned int i;

	flags |= ledger->flags | ledger->passing_flags;
	for (i = 0; i < NR_FIXED + pmc_ledger_capacity(ledger); i++) {
		struct pmc_account *account = account_at(ledger, i);

		if (account->owner.kind && !emit(ledger, account)) {
			flags |= PMC_MARKER_INCOMPLETE;
			break;
		}
	}

	marker = pmc_ring_reserve(&ledger->ring, header.size, 0);
	if (!marker)
		return false;

	*marker = (struct pmc_record_marker) {
		.header = header,
		.time = time,
		.sequence = sequence,
		.cpu = ledger->cpu,
		.flags = flags,
		.samples_lost_full = READ_ONCE(ledger->samples_lost_full),
		.samples_lost_nested = READ_ONCE(ledger->samples_lost_nested),
		.samples_lost_garbled = READ_ONCE(ledger->samples_lost_garbled),
		.tasks_lost = ledger->tasks_lost,
		.switches_lost = ledger->switches_lost,
		.exits_lost = ledger->exits_lost,
	};
	/* A sample is in one count alone, so these add up wherever an NMI comes. */
	marker->samples_taken = READ_ONCE(ledger->samples_written) + marker->samples_lost_full +
				marker->samples_lost_nested + marker->samples_lost_garbled;
	for (i = 0; i < PMC_NR_DOMAINS; i++)
		memcpy((u64 *)(marker + 1) + i * n, ledger->totals[i],
		       n * sizeof(u64));
	pmc_ring_commit(&ledger->ring, header.size);
	if (!(flags & PMC_MARKER_INCOMPLETE))
		ledger->passing_flags = 0;
	return true;
}
