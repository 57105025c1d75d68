/* SPDX-License-Identifier: GPL-2.0-only */
/* The longest waits from a wake-up to running, and who or what had the CPU meanwhile. */
#ifndef PMCREAD_PROFILE_LATENCY_H
#define PMCREAD_PROFILE_LATENCY_H

#include "profile.h"

/* What can have a CPU. Each can only be interrupted by a later one. */
enum holder_kind {
	HOLDER_TASK,
	HOLDER_SOFTIRQ,
	HOLDER_IRQ,
	NR_HOLDER_KINDS
};

struct holder {
	uint32_t kind;
	uint32_t source; /* of an interrupt: its enum pmc_interrupt_kind */
	uint32_t number; /* of the thread, or of the interrupt */
	char name[sizeof(((struct pmc_record_interrupt *)0)->name)];
};

struct vcpu_of_thread {
	uint64_t vm_id; /* or 0 */
	uint32_t vcpu; /* or PMC_NO_VCPU */
};

struct wakeup_wait {
	struct pmc_record_wakeup wakeup; /* its time is when the wait began */
	uint64_t ns;
	int cpu;
	char comm[COMM_SIZE];
	struct holder culprit; /* what had that CPU for longest */
	uint64_t culprit_ns;
};

struct longest_waits {
	struct wakeup_wait *of;
	size_t n, room;
	uint64_t count; /* of all, short ones too */
	uint64_t too_short; /* to be kept */
};

/* The caller fills in the first part. */
struct latency {
	struct profile *profile; /* gets the other records, and chooses among the waits */
	size_t limit;

	struct hashmap threads, cpus, vcpus, shares;
	struct longest_waits waits;
	struct longest_waits recent; /* until their interval is known to have lost no record */
	struct loss_stats stats;
	uint64_t known_losses, spoilt_intervals;
};

void latency_init(struct latency *latency);
/* Its data is a latency. In time order. */
pmc_record_fn latency_feed;
/* After the last record. The waits are then in order, from the longest. */
void latency_finish(struct latency *latency);
struct vcpu_of_thread latency_vcpu_of(const struct latency *latency, uint32_t tid);
void latency_free(struct latency *latency);

#endif /* PMCREAD_PROFILE_LATENCY_H */
