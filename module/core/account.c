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
u32 pmc_accounts_min_ring(unsigned int nr_values)
{
	return roundup_pow_of_two(2 * PMC_WAYS * counts_size(nr_values));
}

unsigned int pmc_accounts_capacity(const struct pmc_session_cpu *scpu)
{
	return scpu->nr_sets * PMC_WAYS;
}

static struct pmc_account *account_at(struct pmc_session_cpu *scpu, unsigned int i)
{
	return scpu->accounts + i * scpu->account_size;
}

struct pmc_session_cpu *pmc_session_cpu_create(struct pmc_consumer *consumer,
					       unsigned int cpu, u32 ring_size,
					       unsigned int nr_values)
{
	int node = cpu_to_node(cpu);
	struct pmc_session_cpu *scpu;
	unsigned int sets, i;

	scpu = kmalloc_node(sizeof(*scpu), PMC_GFP, node);
	if (!scpu)
		return NULL;

	/* Half the ring holds the whole table, so a flush seldom finds it full. */
	sets = ring_size / 2 / counts_size(nr_values) / PMC_WAYS;
	scpu->nr_sets = rounddown_pow_of_two(min_t(u32, sets, MAX_SETS));
	scpu->cpu = cpu;
	scpu->header.type = PMC_RECORD_COUNTS;
	scpu->header.size = counts_size(nr_values);
	scpu->header.nr_values = nr_values;
	/* For a marker, and the gap before it at the ring's end. */
	scpu->spare = 2 * marker_size(nr_values);
	scpu->nr_values = nr_values;
	scpu->account_size = sizeof(struct pmc_account) + nr_values * sizeof(u64);

	scpu->accounts = kvmalloc_node((NR_FIXED + pmc_accounts_capacity(scpu)) *
				       scpu->account_size, PMC_GFP, node);
	if (!scpu->accounts ||
	    pmc_ring_init(&scpu->ring, consumer, PMC_CPU_RING(cpu), ring_size,
			  node)) {
		pmc_session_cpu_destroy(scpu);
		return NULL;
	}
	scpu->sets = account_at(scpu, NR_FIXED);
	scpu->set_size = PMC_WAYS * scpu->account_size;
	for (i = 0; i < NR_FIXED; i++) {
		struct pmc_account *account = account_at(scpu, i);

		scpu->fixed[i % PMC_NR_DOMAINS][PMC_OWNER_TASK + i / PMC_NR_DOMAINS] = account;
		account->owner.domain = i % PMC_NR_DOMAINS;
		if (i < PMC_NR_DOMAINS)
			account->owner.vcpu = PMC_NO_VCPU;
	}
	return scpu;
}

void pmc_session_cpu_destroy(struct pmc_session_cpu *scpu)
{
	if (!scpu)
		return;
	pmc_ring_destroy(&scpu->ring);
	pmc_ring_destroy(&scpu->samples);
	pmc_ring_destroy(&scpu->side);
	kvfree(scpu->accounts);
	kfree(scpu);
}

/* Moves an account's counts to the ring, if there is room. */
static __always_inline bool post(struct pmc_session_cpu *scpu, struct pmc_account *account)
{
	struct pmc_record_counts *record;
	size_t i;

	record = pmc_ring_reserve(&scpu->ring, scpu->header.size, scpu->spare);
	if (!record)
		return false;

	record->header = scpu->header;
	record->time = ktime_get_mono_fast_ns();
	record->owner = account->owner;
	account->owner.flags = 0;
	i = scpu->nr_values;
	do {
		((u64 *)(record + 1))[i - 1] = account->values[i - 1];
		account->values[i - 1] = 0;
	} while (--i);
	pmc_ring_commit(&scpu->ring, scpu->header.size);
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
static noinline bool emit(struct pmc_session_cpu *scpu, struct pmc_account *account)
{
	if (!post(scpu, account))
		return false;
	account->owner.kind = 0;
	leave_peer(account);
	return true;
}

/* Moves its counts to nobody. */
static noinline void disown(struct pmc_session_cpu *scpu, struct pmc_account *account)
{
	struct pmc_account *heir;
	unsigned int i;

	WRITE_ONCE(scpu->unattributed, scpu->unattributed + 1);
	heir = pmc_fixed_account(scpu, PMC_OWNER_UNATTRIBUTED, account->owner.domain);
	heir->owner.flags |= account->owner.flags;
	for (i = 0; i < scpu->nr_values; i++) {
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

static struct pmc_account *way_of(const struct pmc_session_cpu *scpu, void *set, size_t way)
{
	return set + way * scpu->account_size;
}

/*
 * A full set mostly gives up its last way, so that the others keep their accounts while
 * more tasks take turns than the table holds. Now and then it gives up another, or two
 * busy tasks could be left to push each other out while idle ones stay.
 */
static __always_inline struct pmc_account *make_room(struct pmc_session_cpu *scpu, void *set)
{
	struct pmc_account *account;
	size_t way;

#pragma GCC unroll 4
	for (way = 0; way < PMC_WAYS; way++)
		if (!way_of(scpu, set, way)->owner.kind)
			return way_of(scpu, set, way);

	WRITE_ONCE(scpu->evictions, scpu->evictions + 1);
	if (unlikely(scpu->evictions % RESHUFFLE == 0))
		account = way_of(scpu, set, scpu->evictions / RESHUFFLE % PMC_WAYS);
	else
		account = way_of(scpu, set, PMC_WAYS - 1);
	if (!post(scpu, account))
		disown(scpu, account);
	leave_peer(account);
	return account;
}

/* A new one has yet to be given its comm. */
static __always_inline struct pmc_account *
own_account(struct pmc_session_cpu *scpu, const struct pmc_owner *owner, enum pmc_domain domain)
{
	void *set = pmc_set_of(scpu, owner, domain);
	struct pmc_account *account;
	size_t way;

#pragma GCC unroll 4
	for (way = 0; way < PMC_WAYS; way++)
		if (same_owner(&way_of(scpu, set, way)->owner, owner, domain))
			return way_of(scpu, set, way);
	account = make_room(scpu, set);
	memcpy(&account->owner, owner, offsetof(struct pmc_owner, comm));
	return account;
}

/* Returns false if the guest has no account now. */
bool pmc_find_peer(struct pmc_session_cpu *scpu, struct pmc_account *host)
{
	void *set = pmc_set_of(scpu, &host->owner, PMC_GUEST);
	size_t way;

	for (way = 0; way < PMC_WAYS; way++) {
		struct pmc_account *guest = way_of(scpu, set, way);

		if (same_owner(&guest->owner, &host->owner, PMC_GUEST)) {
			host->peer = guest;
			guest->peer = host;
			return true;
		}
	}
	return false;
}

/* Owners have their cgroups while any session is keyed by those. */
static noinline const struct pmc_owner *fold(struct pmc_session_cpu *scpu,
					     const struct pmc_owner *owner)
{
	if (scpu->key == PMC_KEY_CGROUP) {
		scpu->folded.kind = owner->kind;
		scpu->folded.domain = owner->domain;
		scpu->folded.vcpu = PMC_NO_VCPU;
		scpu->folded.cgroup_id = owner->cgroup_id;
	} else {
		scpu->folded = *owner;
		scpu->folded.cgroup_id = 0;
	}
	return &scpu->folded;
}

static __always_inline void charge(const struct pmc_subscriber *sub, const struct pmc_delta *delta,
				   enum pmc_domain domain)
{
	const struct pmc_owner *owner = delta->owner;
	struct pmc_session_cpu *scpu = sub->scpu;
	enum pmc_owner_kind kind = pmc_kind_in(scpu, owner);
	struct pmc_account *account;

	if (scpu->key == PMC_KEY_VM && kind == PMC_OWNER_TASK && !owner->vm_id)
		kind = PMC_OWNER_OTHER;
	if (kind != PMC_OWNER_TASK || scpu->key == PMC_KEY_NONE) {
		scpu->fixed[domain][kind]->owner.flags |= owner->flags;
		pmc_charge_fixed(sub, kind, domain, delta->values);
		return;
	}

	if (unlikely(owner->cgroup_id || scpu->key == PMC_KEY_CGROUP))
		owner = fold(scpu, owner);
	account = own_account(scpu, owner, domain);
	account->owner.flags |= delta->owner->flags;
	pmc_account_add(sub, account, domain, delta->values);
	if (scpu->key == PMC_KEY_CGROUP)
		return;

	pmc_account_name(account, delta);
	if (unlikely(delta->last))
		emit(scpu, account);
}

void pmc_charge_host(const struct pmc_subscriber *sub, const struct pmc_delta *delta)
{
	charge(sub, delta, PMC_HOST);
}

void pmc_charge_guest(const struct pmc_subscriber *sub, const struct pmc_delta *delta)
{
	charge(sub, delta, PMC_GUEST);
}

/* Writes all accounts and a marker. Returns false if the marker did not fit. */
bool pmc_session_cpu_flush(struct pmc_session_cpu *scpu, u64 sequence, u64 time, u32 flags)
{
	const unsigned int n = scpu->nr_values;
	const struct pmc_record header = {
		.type = PMC_RECORD_MARKER,
		.size = marker_size(n),
		.nr_values = PMC_NR_DOMAINS * n,
	};
	struct pmc_record_marker *marker;
	unsigned int i;

	flags |= scpu->flags | scpu->passing_flags;
	for (i = 0; i < NR_FIXED + pmc_accounts_capacity(scpu); i++) {
		struct pmc_account *account = account_at(scpu, i);

		if (account->owner.kind && !emit(scpu, account)) {
			flags |= PMC_MARKER_INCOMPLETE;
			break;
		}
	}

	marker = pmc_ring_reserve(&scpu->ring, header.size, 0);
	if (!marker)
		return false;

	*marker = (struct pmc_record_marker) {
		.header = header,
		.time = time,
		.sequence = sequence,
		.cpu = scpu->cpu,
		.flags = flags,
		.samples_lost_full = READ_ONCE(scpu->samples_lost_full),
		.samples_lost_nested = READ_ONCE(scpu->samples_lost_nested),
		.samples_lost_garbled = READ_ONCE(scpu->samples_lost_garbled),
		.tasks_lost = scpu->tasks_lost,
		.switches_lost = scpu->switches_lost,
		.exits_lost = scpu->exits_lost,
	};
	/* A sample is in one count alone, so these add up wherever an NMI comes. */
	marker->samples_taken = READ_ONCE(scpu->samples_written) + marker->samples_lost_full +
				marker->samples_lost_nested + marker->samples_lost_garbled;
	for (i = 0; i < PMC_NR_DOMAINS; i++)
		memcpy((u64 *)(marker + 1) + i * n, scpu->totals[i],
		       n * sizeof(u64));
	pmc_ring_commit(&scpu->ring, header.size);
	if (!(flags & PMC_MARKER_INCOMPLETE))
		scpu->passing_flags = 0;
	return true;
}
