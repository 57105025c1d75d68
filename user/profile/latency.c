// SPDX-License-Identifier: GPL-2.0-only
/*
 * Each CPU has a log of what has had it, as far back as some thread still waits. It is only
 * read for a wait that is among the longest so far.
 */
#include <stdlib.h>
#include <string.h>

#include "latency.h"

#define LEAST_LOG 4096

/* One that has been woken, and has not run since. */
struct woken_thread {
	uint32_t key; /* its id */
	struct pmc_record_wakeup wakeup;
};

struct known_vcpu {
	uint32_t key; /* its thread's id */
	struct vcpu_of_thread ids;
};

struct tenure {
	uint64_t from, to;
	struct holder holder;
};

struct cpu_log {
	uint32_t key;
	uint64_t last_switch;
	struct tenure *tenures; /* by their ends, so that each follows those that interrupted it */
	size_t n, room;
};

struct holder_share {
	struct holder key;
	int64_t ns;
};

void latency_init(struct latency *latency)
{
	latency->threads = HASHMAP_OF(struct woken_thread);
	latency->cpus = HASHMAP_OF(struct cpu_log);
	latency->vcpus = HASHMAP_OF(struct known_vcpu);
	latency->shares = HASHMAP_OF(struct holder_share);
}

static int longer_first(const void *a, const void *b)
{
	const struct wakeup_wait *one = a, *other = b;

	if (one->ns != other->ns)
		return one->ns > other->ns ? -1 : 1;
	return (one->wakeup.time > other->wakeup.time) - (one->wakeup.time < other->wakeup.time);
}

static void cut_to(struct longest_waits *waits, size_t limit)
{
	if (waits->n)
		qsort(waits->of, waits->n, sizeof(*waits->of), longer_first);
	if (waits->n < limit)
		return;
	waits->n = limit;
	waits->too_short = waits->of[limit - 1].ns;
}

static void keep_wait(struct longest_waits *waits, const struct wakeup_wait *wait, size_t limit)
{
	if (waits->n == waits->room) {
		waits->room = 2 * waits->room + 1;
		waits->of = must(reallocarray(waits->of, waits->room, sizeof(*wait)));
	}
	waits->of[waits->n++] = *wait;
	if (waits->n / 2 >= limit)
		cut_to(waits, limit);
}

/* Leaves room for as many again as it has looked at. */
static void trim_log(const struct latency *latency, struct cpu_log *log)
{
	uint64_t oldest = UINT64_MAX;
	size_t first = 0;

	hashmap_for_each(const struct woken_thread, thread, &latency->threads)
		oldest = MIN(oldest, thread->wakeup.time);
	while (first < log->n && log->tenures[first].to <= oldest)
		first++;
	log->n -= first;
	if (first)
		memmove(log->tenures, log->tenures + first, log->n * sizeof(*log->tenures));
	log->room = 2 * log->n + MAX(latency->threads.n, LEAST_LOG);
	log->tenures = must(reallocarray(log->tenures, log->room, sizeof(*log->tenures)));
}

/* With PREEMPT_RT, a soft interrupt may have begun before the last switch. */
static struct cpu_log *add_tenure(struct latency *latency, int cpu, struct tenure tenure)
{
	struct cpu_log *log = hashmap_get(&latency->cpus, &cpu);

	if (log->n == log->room)
		trim_log(latency, log);
	tenure.from = MIN(MAX(tenure.from, log->last_switch), tenure.to);
	log->tenures[log->n++] = tenure;
	return log;
}

static void add_share(struct latency *latency, const struct holder *holder, int64_t ns)
{
	((struct holder_share *)hashmap_get(&latency->shares, holder))->ns += ns;
}

/* An interrupt's time is its own, and not also that of what it came upon. */
static void find_culprit(struct latency *latency, const struct cpu_log *log,
			 struct wakeup_wait *wait)
{
	const struct tenure *latest[NR_HOLDER_KINDS] = { 0 };
	uint64_t start = wait->wakeup.time;

	hashmap_free(&latency->shares);
	for (size_t i = log->n; i-- && log->tenures[i].to > start;) {
		const struct tenure *tenure = &log->tenures[i];
		int64_t ns =
			(int64_t)MIN(tenure->to - MAX(tenure->from, start), INT64_MAX / log->n);

		latest[tenure->holder.kind] = tenure;
		add_share(latency, &tenure->holder, ns);
		for (uint32_t outer = tenure->holder.kind; outer--;) {
			if (latest[outer] && latest[outer]->from <= tenure->from) {
				add_share(latency, &latest[outer]->holder, -ns);
				break;
			}
		}
	}
	hashmap_for_each(const struct holder_share, share, &latency->shares) {
		if (share->ns > (int64_t)wait->culprit_ns) {
			wait->culprit = share->key;
			wait->culprit_ns = (uint64_t)share->ns;
		}
	}
}

static void end_wait(struct latency *latency, const struct cpu_log *log,
		     const struct pmc_record_wakeup *wakeup, const struct pmc_record_switch *change)
{
	struct wakeup_wait wait = { .wakeup = *wakeup,
				    .ns = change->time - MIN(wakeup->time, change->time),
				    .cpu = (int)log->key };

	if (!profile_wants(latency->profile, &wakeup->header, wait.cpu, wakeup->tid))
		return;
	latency->recent.count++;
	if (wait.ns <= MAX(latency->waits.too_short, latency->recent.too_short))
		return;
	memcpy(wait.comm, change->next_comm, strnlen(change->next_comm, COMM_SIZE - 1));
	find_culprit(latency, log, &wait);
	keep_wait(&latency->recent, &wait, latency->limit);
}

/*
 * A thread can be woken just before it leaves its CPU, and then waits from there on. If it
 * goes to sleep in earnest, a later wake-up takes the place of that one.
 */
static void feed_switch(struct latency *latency, const struct pmc_record_switch *change, int cpu)
{
	struct tenure tenure = { .to = change->time,
				 .holder = { .kind = HOLDER_TASK, .number = change->tid } };
	struct woken_thread *thread = hashmap_find(&latency->threads, &change->tid);
	struct cpu_log *log;

	memcpy(tenure.holder.name, change->comm, strnlen(change->comm, sizeof(change->comm)));
	log = add_tenure(latency, cpu, tenure);
	log->last_switch = change->time;
	if (thread && change->header.misc & PMC_SWITCH_PREEMPTED)
		hashmap_remove(&latency->threads, thread);
	else if (thread)
		thread->wakeup.time = change->time;

	thread = hashmap_find(&latency->threads, &change->next_tid);
	if (!thread)
		return;
	end_wait(latency, log, &thread->wakeup, change);
	hashmap_remove(&latency->threads, thread);
}

static void feed_interrupt(struct latency *latency, const struct pmc_record_interrupt *interrupt,
			   int cpu)
{
	unsigned int source = interrupt->header.misc;
	struct tenure tenure = {
		interrupt->time - MIN(interrupt->duration, interrupt->time),
		interrupt->time,
		{ source == PMC_INTERRUPT_SOFT ? HOLDER_SOFTIRQ : HOLDER_IRQ, source,
		  interrupt->number, "" },
	};

	memcpy(tenure.holder.name, interrupt->name,
	       strnlen(interrupt->name, sizeof(interrupt->name) - 1));
	add_tenure(latency, cpu, tenure);
}

static void feed_wakeup(struct latency *latency, const struct pmc_record_wakeup *wakeup)
{
	((struct woken_thread *)hashmap_get(&latency->threads, &wakeup->tid))->wakeup = *wakeup;
}

static void note_vcpu(struct latency *latency, uint32_t tid, uint64_t vm_id, uint32_t vcpu)
{
	if (tid && vm_id && vcpu != PMC_NO_VCPU)
		((struct known_vcpu *)hashmap_get(&latency->vcpus, &tid))->ids =
			(struct vcpu_of_thread){ vm_id, vcpu };
}

/* Where a record is missing, a sleep could pass for a wait. */
static void end_interval(struct latency *latency)
{
	struct longest_waits *recent = &latency->recent;

	if (latency->stats.lost.of[LOST_SWITCHES] == latency->known_losses) {
		for (size_t i = 0; i < recent->n; i++)
			keep_wait(&latency->waits, &recent->of[i], latency->limit);
		latency->waits.count += recent->count;
	} else {
		latency->known_losses = latency->stats.lost.of[LOST_SWITCHES];
		latency->spoilt_intervals++;
		hashmap_free(&latency->threads);
	}
	free(recent->of);
	*recent = (struct longest_waits){ 0 };
}

void latency_feed(const struct pmc_record *record, int cpu, void *data)
{
	const struct pmc_owner *owner = &((const struct pmc_record_counts *)record)->owner;
	const struct pmc_record_wait *of_vcpu = (const void *)record;
	struct latency *latency = data;

	switch (record->type) {
	case PMC_RECORD_SWITCH:
		feed_switch(latency, (const void *)record, cpu);
		break;
	case PMC_RECORD_WAKEUP:
		feed_wakeup(latency, (const void *)record);
		break;
	case PMC_RECORD_INTERRUPT:
		feed_interrupt(latency, (const void *)record, cpu);
		break;
	case PMC_RECORD_COUNTS:
		/* A VMM's main thread may have set the vCPU up. */
		if (owner->domain == PMC_GUEST)
			note_vcpu(latency, owner->tid, owner->vm_id, owner->vcpu);
		break;
	case PMC_RECORD_WAIT:
		note_vcpu(latency, of_vcpu->tid, of_vcpu->vm_id, of_vcpu->vcpu);
		break;
	case PMC_RECORD_MARKER:
		loss_stats_record(&latency->stats, record, cpu);
		break;
	case PMC_RECORD_SAMPLE:
		break;
	default:
		if (info_is(record, "interval"))
			end_interval(latency);
		profile_feed(record, cpu, latency->profile);
	}
}

void latency_finish(struct latency *latency)
{
	end_interval(latency);
	cut_to(&latency->waits, latency->limit);
}

struct vcpu_of_thread latency_vcpu_of(const struct latency *latency, uint32_t tid)
{
	const struct known_vcpu *known = hashmap_find(&latency->vcpus, &tid);

	return known ? known->ids : (struct vcpu_of_thread){ 0, PMC_NO_VCPU };
}

void latency_free(struct latency *latency)
{
	hashmap_for_each(struct cpu_log, log, &latency->cpus)
		free(log->tenures);
	hashmap_free(&latency->threads);
	hashmap_free(&latency->cpus);
	hashmap_free(&latency->vcpus);
	hashmap_free(&latency->shares);
	free(latency->waits.of);
	free(latency->recent.of);
}
