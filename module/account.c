// SPDX-License-Identifier: GPL-2.0-only
/*
 * Accounts: what each owner has counted on one CPU and not yet reported.
 *
 * Tasks share a set-associative table. The owners that stand for many tasks
 * have fixed places in front of it. Charging takes no lock and no memory, and
 * never loses a count: at worst it forgets whose the count was.
 */
#include <linux/hash.h>
#include <linux/kernel.h>
#include <linux/log2.h>
#include <linux/sched.h>
#include <linux/slab.h>
#include <linux/timekeeping.h>
#include <linux/topology.h>

#include "account.h"

#define WAYS		4
#define MAX_SETS	1024	/* bounds the time of a flush, with interrupts off */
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
	return roundup_pow_of_two(2 * WAYS * counts_size(nr_values));
}

unsigned int pmc_ledger_capacity(const struct pmc_ledger *ledger)
{
	return ledger->nr_sets * WAYS;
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

	ledger = kzalloc_node(sizeof(*ledger), GFP_KERNEL, node);
	if (!ledger)
		return NULL;

	/* Half the ring holds the whole table, so a flush seldom finds it full. */
	sets = ring_size / 2 / counts_size(nr_values) / WAYS;
	ledger->nr_sets = rounddown_pow_of_two(min_t(u32, sets, MAX_SETS));
	ledger->cpu = cpu;
	ledger->nr_values = nr_values;
	ledger->account_size = sizeof(struct pmc_account) + nr_values * sizeof(u64);

	ledger->accounts = kvzalloc_node((NR_FIXED + pmc_ledger_capacity(ledger)) *
					 ledger->account_size, GFP_KERNEL, node);
	if (!ledger->accounts ||
	    pmc_ring_init(&ledger->ring, reader, PMC_CPU_RING(cpu), ring_size,
			  node)) {
		pmc_ledger_destroy(ledger);
		return NULL;
	}
	for (i = 0; i < NR_FIXED; i++) {
		account_at(ledger, i)->owner.domain = i % PMC_NR_DOMAINS;
		if (i < PMC_NR_DOMAINS)
			account_at(ledger, i)->owner.vcpu = PMC_NO_VCPU;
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

static struct pmc_account *fixed_account(struct pmc_ledger *ledger,
					 enum pmc_owner_kind kind,
					 enum pmc_domain domain)
{
	struct pmc_account *account;

	account = account_at(ledger, (kind - PMC_OWNER_TASK) * PMC_NR_DOMAINS + domain);
	account->owner.kind = kind;
	return account;
}

/* Moves an account to the ring, if that leaves room for a marker and its gap. */
static bool emit(struct pmc_ledger *ledger, struct pmc_account *account)
{
	const struct pmc_record header = {
		.type = PMC_RECORD_COUNTS,
		.size = counts_size(ledger->nr_values),
		.nr_values = ledger->nr_values,
	};
	struct pmc_record_counts *record;
	size_t i = ledger->nr_values;

	record = pmc_ring_reserve(&ledger->ring, header.size,
				  2 * marker_size(ledger->nr_values));
	if (!record)
		return false;

	record->header = header;
	record->time = ktime_get_mono_fast_ns();
	record->owner = account->owner;
	account->owner.kind = 0;
	while (i--) {
		((u64 *)(record + 1))[i] = account->values[i];
		account->values[i] = 0;
	}
	pmc_ring_commit(&ledger->ring, header.size);
	return true;
}

static void evict(struct pmc_ledger *ledger, struct pmc_account *account)
{
	struct pmc_account *heir;
	unsigned int i;

	WRITE_ONCE(ledger->evictions, ledger->evictions + 1);
	if (emit(ledger, account))
		return;

	WRITE_ONCE(ledger->unattributed, ledger->unattributed + 1);
	heir = fixed_account(ledger, PMC_OWNER_UNATTRIBUTED,
			     account->owner.domain);
	for (i = 0; i < ledger->nr_values; i++)
		heir->values[i] += account->values[i];
	memset(account, 0, ledger->account_size);
}

static bool same_owner(const struct pmc_owner *a, const struct pmc_owner *b)
{
	return a->tid == b->tid && a->domain == b->domain && a->kind == b->kind &&
	       a->vcpu == b->vcpu && a->vm_id == b->vm_id &&
	       a->start_time == b->start_time && a->cgroup_id == b->cgroup_id;
}

static noinline struct pmc_account *open_account(struct pmc_ledger *ledger, void *set,
						 const struct pmc_owner *owner)
{
	struct pmc_account *account = set;
	unsigned int way;

	for (way = 0; way < WAYS && account->owner.kind; way++)
		account = (void *)account + ledger->account_size;
	if (way == WAYS) {
		account = set + ledger->evictions % WAYS * ledger->account_size;
		evict(ledger, account);
	}
	account->owner = *owner;
	return account;
}

static struct pmc_account *own_account(struct pmc_ledger *ledger, const struct pmc_owner *owner)
{
	u32 hash = __hash_32(owner->tid + owner->cgroup_id + (owner->vcpu << 22) +
			     (owner->domain << 21));
	void *set = account_at(ledger, NR_FIXED + reciprocal_scale(hash, ledger->nr_sets) * WAYS);
	struct pmc_account *account = set;
	unsigned int way;

	for (way = 0; way < WAYS; way++) {
		if (same_owner(&account->owner, owner))
			return account;
		account = (void *)account + ledger->account_size;
	}
	return open_account(ledger, set, owner);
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

/* The fixed account that @owner shares with others in this session, or 0. */
static enum pmc_owner_kind shared_kind(const struct pmc_ledger *ledger,
				       const struct pmc_owner *owner)
{
	if (ledger->targets && owner->kind != PMC_OWNER_IDLE &&
	    !pmc_targets_hold(ledger->targets, owner->pid, owner->tid))
		return PMC_OWNER_OTHER;
	if (owner->kind != PMC_OWNER_TASK || ledger->key == PMC_KEY_NONE)
		return owner->kind;
	return ledger->key == PMC_KEY_VM && !owner->vm_id ? PMC_OWNER_OTHER : 0;
}

static __always_inline void add(const struct pmc_tap *tap, struct pmc_account *account, const u64 *values)
{
	const u8 *slots = tap->layout->slots[account->owner.domain];
	u64 *totals = tap->ledger->totals[account->owner.domain];
	size_t i = tap->layout->nr_values;

	do {
		u64 value = values[slots[i - 1]];

		account->values[i - 1] += value;
		totals[i - 1] += value;
	} while (--i);
}

static noinline void charge_own_account(const struct pmc_tap *tap, const struct pmc_charge *bill)
{
	const struct pmc_owner *owner = bill->owner;
	struct pmc_ledger *ledger = tap->ledger;
	struct pmc_account *account;

	if (owner->cgroup_id || ledger->key == PMC_KEY_CGROUP)
		owner = fold(ledger, owner);
	account = own_account(ledger, owner);
	add(tap, account, bill->values);
	if (!owner->tid)
		return;

	/* A rename may tear it, which does no harm: the last byte stays NUL. */
	memcpy(account->owner.comm, bill->task->comm, sizeof(owner->comm));
	account->owner.comm_time = bill->time;
	if (bill->last)
		emit(ledger, account);
}

/* On the tap's CPU, with interrupts off. */
void pmc_charge(const struct pmc_tap *tap, const struct pmc_charge *bill)
{
	enum pmc_owner_kind kind = shared_kind(tap->ledger, bill->owner);

	if (kind)
		add(tap, fixed_account(tap->ledger, kind, bill->owner->domain), bill->values);
	else
		charge_own_account(tap, bill);
}

/* Writes all accounts and a marker. Returns false if the marker did not fit. */
bool pmc_ledger_flush(struct pmc_ledger *ledger, u64 sequence, u64 time)
{
	const unsigned int n = ledger->nr_values;
	const struct pmc_record header = {
		.type = PMC_RECORD_MARKER,
		.size = marker_size(n),
		.nr_values = PMC_NR_DOMAINS * n,
	};
	struct pmc_record_marker *marker;
	u32 flags = ledger->flags;
	unsigned int i;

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
	return true;
}
