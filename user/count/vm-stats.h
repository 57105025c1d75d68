/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What KVM and the scheduler say of a VM. The records hold totals, so an interval has the
 * difference of two readings. Those before the record "baseline" only say where to start.
 */
#ifndef PMCREAD_COUNT_VM_STATS_H
#define PMCREAD_COUNT_VM_STATS_H

#include "account.h"
#include "stream/info.h"
#include "util/util.h"

/* In its place stand the exits that have none of the other reasons. */
#define STAT_EXITS_OTHER PMC_VM_STAT_EXITS

#define for_each_exit_reason(stat, valid)                                                   \
	for (enum pmc_vm_stat(stat) = STAT_EXITS_OTHER; (stat) < PMC_NR_VM_STATS; (stat)++) \
		if ((valid) >> (stat)&1)

/* Run-queue wait. */
struct wait_count {
	struct span_count ns;
	bool open_partial, partial[NR_SPANS];
};

/* For how long quotas had throttled it by then. */
struct throttle_reading {
	uint64_t time, ns;
};

struct vm_stats {
	uint64_t valid; /* a bit for each of the counts */
	bool has_waits;
	bool open_read, began_unread; /* the open interval has a reading; the one before had none */
	bool read; /* the last interval has one at each end */
	bool late; /* the first reading was not at the start, so the totals lack some */
	uint64_t resident; /* bytes, or 0 */
	uint64_t readings[PMC_NR_VM_STATS];
	struct span_count counts[PMC_NR_VM_STATS];
	struct wait_count wait;
	/* These come now and then, while it waits: the latest, and those that begin each span. */
	struct throttle_reading throttled, throttled_before[NR_SPANS];
};

struct vm;
struct vms;

void vm_stats_feed(struct vms *vms, const struct pmc_record_vm_stats *record);
void vm_stats_feed_wait(struct vms *vms, const struct pmc_record_wait *record);
void vm_stats_send_throttled(uint64_t vm_id, uint64_t time, uint64_t ns, struct sink sink);
void vm_stats_feed_throttled(struct vm *vm, const struct pmc_record *record);
/* As an interval ends, when it is known which threads ran vCPUs. */
void vm_stats_settle_ended_threads(struct vms *vms);
void vm_stats_close(struct vm *vm);

/* NULL unless KVM's counts for @vm cover @span. */
const struct vm_stats *vm_stats_of(const struct vm *vm, enum span span);
/* @wait is the VM's or a vCPU's. Without a reason, it is just not known. */
struct value wait_value(const struct vm *vm, const struct wait_count *wait, enum span span);
/* In CPUs; 0 if that is not known. */
double throttled_rate(const struct vm_stats *stats, enum span span);
uint64_t halt_poll_ns(const struct vm_stats *stats, enum span span);
uint64_t all_exits(const struct vm_stats *stats, enum span span);
enum pmc_vm_stat top_exit_reason(const struct vm_stats *stats, enum span span);
const char *exit_reason_name(enum pmc_vm_stat stat);

#endif /* PMCREAD_COUNT_VM_STATS_H */
