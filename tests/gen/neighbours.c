// SPDX-License-Identifier: GPL-2.0-only
/*
 * neighbours SEED none|cpu|cache|exits >RECORDING: five seconds of a host of 200 VMs, of
 * which one does that harm. Its name, or "vm0", goes to standard error.
 *
 * The seed chooses 1 to 16 caches, SMT or none, and whether VMs are pinned to a cache or
 * float. A scheduler is simulated tick by tick. The host is 20 to 45% busy with VMs that
 * look suspect and are not: nearly idle ones whose caches are always cold, large busy ones,
 * ones that halt and poll all the time, and ones with a busy vhost thread.
 */
#include <err.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "host-stream.h"
#include "util/util.h"

#define NR_VMS 200
#define MAX_CPUS 160
#define MAX_THREADS 2048
#define TICK_NS (2 * NSEC_PER_MSEC)
#define TICKS_PER_INTERVAL 125
#define INTERVALS 20
#define GHZ 2.5
#define MISS_CYCLES 90 /* of those that no other work hides */

enum {
	CYCLES,
	INSTRUCTIONS,
	MISSES,
	CLOCK,
	EXITS,
	NR_VALUES
};

static struct guest {
	uint32_t nr_vcpus;
	double load; /* of each vCPU */
	double cpi, mpki, sensitivity;
	double exit_rate, exit_ns, poll_share, vhost_load;
	enum pmc_vm_stat reason;
	unsigned int llc; /* where it is pinned */
	uint64_t stats[PMC_NR_VM_STATS];
} guests[NR_VMS + 1];

static struct thread {
	uint64_t id;
	uint32_t vcpu;
	double load;
	bool ready;
	unsigned int cpu;
	uint64_t wait_ns;
	double counts[MAX_CPUS][PMC_NR_DOMAINS][NR_VALUES];
} threads[MAX_THREADS];

static size_t nr_threads;
static unsigned int nr_llcs, cpus_per_llc, nr_cpus, queued[MAX_CPUS];
static bool smt, pinned;
static double pressure[16]; /* misses a second in each cache, in the last tick */

static double between(double low, double high)
{
	return low + (high - low) * drand48();
}

static unsigned int below(unsigned int n)
{
	return (unsigned int)(drand48() * n);
}

static double log_between(double low, double high)
{
	return exp(between(log(low), log(high)));
}

static void make_innocent(struct guest *guest)
{
	static const uint32_t sizes[] = { 1, 1, 2, 2, 2, 4, 4, 8 };
	double kind = drand48();

	*guest = (struct guest){ .nr_vcpus = sizes[below(8)],
				 .load = log_between(0.01, 0.6),
				 .cpi = between(0.4, 1.1),
				 .mpki = log_between(0.1, 8),
				 .sensitivity = between(0, 1),
				 .exit_rate = log_between(300, 8000),
				 .exit_ns = between(1000, 4000),
				 .reason = PMC_VM_STAT_EXITS_INTERRUPT };
	if (kind < 0.15) {
		guest->load = between(0.002, 0.03);
		guest->mpki = between(15, 60);
	} else if (kind < 0.2) {
		guest->exit_rate = between(20000, 60000);
		guest->exit_ns = between(1000, 2000);
		guest->poll_share = between(0.2, 0.6);
		guest->reason = PMC_VM_STAT_EXITS_HALT;
	} else if (kind < 0.25) {
		guest->vhost_load = between(0.1, 0.5);
	} else if (kind < 0.26) {
		guest->nr_vcpus = 4;
		guest->load = 2;
	}
}

static double demand_of(const struct guest *guest)
{
	return guest->nr_vcpus * guest->load + guest->vhost_load;
}

static int by_demand(const void *left, const void *right)
{
	return cmp_int(demand_of(right), demand_of(left));
}

/* As a manager would: the largest first, each into the cache that has the most room. */
static void make_fleet(void)
{
	double demand = 0, placed[16] = { 0 }, scale;

	for (int id = 1; id <= NR_VMS; id++) {
		make_innocent(&guests[id]);
		demand += demand_of(&guests[id]);
	}
	scale = between(0.2, 0.45) * nr_cpus / demand;
	qsort(guests + 1, NR_VMS, sizeof(*guests), by_demand);
	for (struct guest *guest = guests + 1; guest <= guests + NR_VMS; guest++) {
		guest->load = MIN(guest->load * scale, 0.95);
		guest->vhost_load *= scale;
		for (unsigned int llc = 0; llc < nr_llcs; llc++)
			if (placed[llc] < placed[guest->llc])
				guest->llc = llc;
		placed[guest->llc] += demand_of(guest);
	}
}

static void make_guilty(struct guest *guest, const char *harm)
{
	guest->load = between(0.7, 1);
	guest->poll_share = 0;
	guest->exit_rate = between(300, 3000);
	guest->mpki = log_between(0.1, 8);
	if (!strcmp(harm, "cpu")) {
		guest->nr_vcpus = (uint32_t)(between(1, 1.6) * (pinned ? cpus_per_llc : nr_cpus));
		guest->load = 1;
	} else if (!strcmp(harm, "cache")) {
		guest->nr_vcpus = 2 + below(pinned ? MIN(cpus_per_llc / 4, 7) : 7);
		guest->mpki = between(20, 80);
		guest->sensitivity = 0;
	} else if (!strcmp(harm, "exits")) {
		guest->nr_vcpus = 1 + below(2);
		guest->exit_rate = log_between(60000, 200000);
		guest->exit_ns = between(0.3, 0.9) * NSEC_PER_SEC / guest->exit_rate;
		guest->reason = below(2) ? PMC_VM_STAT_EXITS_IO : PMC_VM_STAT_EXITS_MMIO;
	} else {
		errx(2, "no such harm: %s", harm);
	}
}

static void add_thread(uint64_t id, uint32_t vcpu, double load)
{
	unsigned int llc = pinned ? guests[id].llc : below(nr_llcs);
	struct thread *thread = &threads[nr_threads++];

	thread->id = id;
	thread->vcpu = vcpu;
	thread->load = load;
	thread->cpu = llc * cpus_per_llc + below(cpus_per_llc);
}

static unsigned int cost_of(unsigned int cpu)
{
	return 2 * queued[cpu] + (smt && queued[cpu ^ 1]);
}

/* An idle core if there is one, and else an idle thread or the shortest queue. */
static unsigned int best_cpu(unsigned int best, unsigned int first, unsigned int n)
{
	for (unsigned int i = 0, from = below(n); i < n && cost_of(best); i++)
		if (cost_of(first + (from + i) % n) < cost_of(best))
			best = first + (from + i) % n;
	return best;
}

static void place(struct thread *thread)
{
	unsigned int cpu = thread->cpu;

	if (!pinned && drand48() < 0.05)
		cpu = below(nr_cpus);
	cpu = best_cpu(cpu, cpu - cpu % cpus_per_llc, cpus_per_llc);
	if (!pinned && queued[cpu])
		cpu = best_cpu(cpu, 0, nr_cpus);
	thread->cpu = cpu;
}

/* Bursts last five ticks on average. */
static void schedule(struct thread *thread)
{
	bool was_ready = thread->ready;

	queued[thread->cpu] -= was_ready;
	if (drand48() < 0.2)
		thread->ready = drand48() < thread->load;
	if (thread->ready && (!was_ready || queued[thread->cpu] || drand48() < 0.02))
		place(thread);
	queued[thread->cpu] += thread->ready;
}

/* Returns its misses. */
static double run(struct thread *thread)
{
	struct guest *guest = &guests[thread->id];
	double *inside = thread->counts[thread->cpu][PMC_GUEST],
	       *host = thread->counts[thread->cpu][PMC_HOST];
	double ns = (double)TICK_NS / queued[thread->cpu];
	double exits = guest->exit_rate * ns / NSEC_PER_SEC, poll_ns = guest->poll_share * ns;
	double host_ns = thread->vcpu == PMC_NO_VCPU ? ns : exits * guest->exit_ns + poll_ns;
	double crowding = MIN(pressure[thread->cpu / cpus_per_llc] / cpus_per_llc / 8e6, 1);
	double mpki = guest->mpki * (1 + 0.5 * guest->sensitivity * crowding) * between(0.7, 1.3);
	double cpi = (guest->cpi + MISS_CYCLES * mpki / 1000) *
		     (smt && queued[thread->cpu ^ 1] ? 1.5 : 1);
	double instructions = (ns - host_ns) * GHZ / cpi;

	host[CLOCK] += host_ns;
	host[CYCLES] += host_ns * GHZ;
	host[INSTRUCTIONS] += host_ns * GHZ;
	if (thread->vcpu == PMC_NO_VCPU)
		return 0;
	inside[CLOCK] += ns - host_ns;
	inside[CYCLES] += (ns - host_ns) * GHZ;
	inside[INSTRUCTIONS] += instructions;
	inside[MISSES] += instructions * mpki / 1000;
	inside[EXITS] += exits;
	thread->wait_ns += TICK_NS - (uint64_t)ns;
	guest->stats[PMC_VM_STAT_POLL_SUCCESS_NS] += (uint64_t)poll_ns;
	return instructions * mpki / 1000;
}

static void tick(void)
{
	double misses[16] = { 0 };

	for (size_t i = 0; i < nr_threads; i++)
		schedule(&threads[i]);
	for (size_t i = 0; i < nr_threads; i++)
		if (threads[i].ready)
			misses[threads[i].cpu / cpus_per_llc] += run(&threads[i]);
	for (unsigned int llc = 0; llc < nr_llcs; llc++)
		pressure[llc] = misses[llc] * NSEC_PER_SEC / TICK_NS;
}

static void write_counts(struct thread *thread, unsigned int cpu, enum pmc_domain domain)
{
	struct guest *guest = &guests[thread->id];
	double *counts = thread->counts[cpu][domain];
	uint64_t values[NR_VALUES];

	for (int i = 0; i < NR_VALUES; i++)
		values[i] = (uint64_t)counts[i];
	memset(counts, 0, NR_VALUES * sizeof(*counts));
	host_count(cpu, host_vcpu(thread->id, thread->vcpu, domain), values);
	guest->stats[PMC_VM_STAT_EXITS] += values[EXITS];
	guest->stats[guest->reason] += values[EXITS] * 4 / 5;
}

static void write_interval(void)
{
	for (struct thread *thread = threads; thread < threads + nr_threads; thread++) {
		for (unsigned int cpu = 0; cpu < nr_cpus; cpu++)
			for (int d = 0; d < PMC_NR_DOMAINS; d++)
				if (thread->counts[cpu][d][CLOCK] > 0)
					write_counts(thread, cpu, d);
		if (thread->vcpu != PMC_NO_VCPU)
			host_wait(thread->id, thread->vcpu, thread->cpu, thread->wait_ns);
	}
	for (uint64_t id = 1; id <= NR_VMS; id++)
		host_vm_stats(id, 1 << 30, guests[id].stats);
}

static void make_host(void)
{
	nr_llcs = 1 + below(16);
	cpus_per_llc = (128 / nr_llcs + 1) & ~1U;
	nr_cpus = nr_llcs * cpus_per_llc;
	smt = below(2);
	pinned = below(2);
	host_init(nr_cpus, cpus_per_llc);
	for (unsigned int cpu = 0; smt && cpu < nr_cpus; cpu += 2) {
		struct pmc_cpus siblings = { 0 };

		pmc_cpus_add(&siblings, cpu);
		pmc_cpus_add(&siblings, cpu + 1);
		topology_add_siblings(&header.topology, &siblings);
	}
	host_begin("cycles,instructions,llc-misses");
}

int main(int argc, char **argv)
{
	uint64_t seed, guilty;

	if (argc != 3 || !parse_number(argv[1], 0, INT32_MAX, &seed))
		errx(2, "usage: neighbours SEED none|cpu|cache|exits >RECORDING");
	srand48((long)(seed * GOLDEN_RATIO >> 32));
	make_host();
	make_fleet();
	guilty = strcmp(argv[2], "none") != 0 ? 1 + below(NR_VMS) : 0;
	if (guilty)
		make_guilty(&guests[guilty], argv[2]);
	fprintf(stderr, "vm%u\n", (unsigned int)guilty);

	for (uint64_t id = 1; id <= NR_VMS; id++) {
		host_start_vm(id, guests[id].nr_vcpus);
		for (uint32_t vcpu = 0; vcpu < guests[id].nr_vcpus; vcpu++)
			add_thread(id, vcpu, guests[id].load);
		if (guests[id].vhost_load > 0)
			add_thread(id, PMC_NO_VCPU, guests[id].vhost_load);
	}
	write_interval();
	host_info("baseline", "vms", NR_VMS);
	for (int i = 1; i <= INTERVALS * TICKS_PER_INTERVAL; i++) {
		tick();
		now += TICK_NS;
		if (i % TICKS_PER_INTERVAL)
			continue;
		write_interval();
		host_flush();
	}
	return host_end();
}
