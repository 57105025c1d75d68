/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The totals at the end of one interval. A snapshot never changes, so any
 * thread that holds one may read it for as long as it likes, while the counting
 * goes on.
 */
#ifndef PMCREAD_SERVE_SNAPSHOT_H
#define PMCREAD_SERVE_SNAPSHOT_H

#include <stdatomic.h>

#include "count/report.h"
#include "stream/header.h"

struct figure {
	uint64_t n;
	const char *reason; /* if it is partial or not counted */
	float coverage;
	enum state state;
};

/* A VM's totals that need no counter. */
struct vm_signals {
	char *identity; /* the labels of its info series */
	uint64_t inexact_ns;
	uint64_t valid; /* a bit for each of the stats */
	uint64_t stats[PMC_NR_VM_STATS];
	/* These may be NOT_KNOWN. */
	uint64_t wait_ns, resident, sibling_ns, occupancy, memory_bytes, local_memory_bytes;
	uint64_t *node_ns;
	size_t nr_nodes;
};

/* Of a VM, or of an owner that is none. All snapshots share an ended VM's. */
struct owner_totals {
	atomic_uint refs;
	char *labels;
	enum row_kind kind;
	bool running;
	bool undecided; /* whether the filter chooses it */
	size_t nr_vcpus;
	uint64_t uncounted_ns;
	struct vm_signals signals;

	uint64_t *llc_misses; /* the guest's, by cache */
	size_t nr_llcs;
	bool llcs_counted;

	size_t nr_rows; /* the whole, and then each vCPU if they are wanted */
	struct vcpu_totals {
		uint32_t id;
		uint64_t wait_ns; /* or NOT_KNOWN */
	} * vcpus;
	struct figure figures[];
};

/* How the counting itself has gone. */
struct collection_health {
	uint64_t complete, partial, voided; /* intervals */
	uint64_t lost_records;
};

struct snapshot {
	atomic_uint refs;
	/* These two must outlive it. */
	const struct event_list *events;
	const struct stream_header *header;

	struct collection_health health;
	uint32_t pmu_mode; /* as the model's */
	uint64_t realtime_ns; /* when it was made */
	uint64_t cpu_ns; /* of this process */
	uint64_t resident; /* bytes, or NOT_KNOWN */
	size_t nr_owners;
	struct owner_totals *owners[];
};

static inline size_t figure_index(const struct event_list *events, size_t row,
				  enum pmc_domain domain, unsigned int event)
{
	return (row * PMC_NR_DOMAINS + domain) * events->n + event;
}

/* What is new has one reference, and is freed with the last. NULL is let be. */
struct owner_totals *totals_new(const struct event_list *events, size_t nr_rows);
void totals_release(struct owner_totals *totals);

struct snapshot *snapshot_new(size_t room);
/* Takes a reference to @totals. */
void snapshot_add(struct snapshot *snapshot, struct owner_totals *totals);
struct snapshot *snapshot_hold(struct snapshot *snapshot);
void snapshot_release(struct snapshot *snapshot);

#endif /* PMCREAD_SERVE_SNAPSHOT_H */
