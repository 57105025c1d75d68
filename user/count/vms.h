/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The VMs of a session, with their vCPUs and threads. One that has ended retires a few
 * intervals later. From then on it takes no time, and no memory unless it is to be shown.
 */
#ifndef PMCREAD_COUNT_VMS_H
#define PMCREAD_COUNT_VMS_H

#include "placement.h"
#include "stream/info.h"
#include "util/hashmap.h"
#include "vm-labels.h"
#include "vm-matches.h"
#include "vm-memory.h"
#include "vm-name.h"
#include "vm-stats.h"
#include "vmm-cmdline.h"

#define VM_ALIVE UINT64_MAX

struct vcpu {
	uint32_t id;
	uint32_t tid; /* of the thread that ran it last, or 0 */
	uint32_t cpu; /* where that was at the latest reading */
	uint32_t thread; /* its number among the vcpu_threads, unless that has changed */
	struct vm *vm;
	struct wait_count wait;
	struct account account; /* with its thread's work on the host; unless folded */
};

struct thread_key {
	uint64_t tid, start_time, vm_id;
};

/* A thread that has run a vCPU. Its key has no VM. */
struct vcpu_thread {
	struct thread_key key;
	struct vcpu *vcpu;
	uint64_t wait_ns; /* at the latest reading */
	bool wait_read;
	bool seen; /* since the last pruning */
};

struct vm {
	uint64_t id;
	uint32_t pid;
	uint64_t start_time; /* of its process */
	char comm[sizeof(((struct pmc_record_vm *)0)->comm) + 1]; /* likewise */
	struct vm_name label;
	char *cgroup; /* or NULL */
	struct vm_labels labels;
	bool described; /* its own record has come, not only counts */
	bool named; /* by its VMM's command line, and not for want of that */
	bool name_due; /* that has not answered yet */
	bool has_past; /* KVM's totals may hold some from before the session */
	uint64_t born, died, last_announced;
	struct vm *older, *newer; /* of its pid; see vms_of_pid() */

	struct vcpu **vcpus; /* by rising id */
	size_t nr_vcpus;
	bool folded; /* its vCPUs have no accounts, and count among its threads */
	struct account threads; /* those that run no vCPU */
	struct account whole; /* scaled by itself, not as a sum of estimates */
	struct span_counts llc_misses; /* the guest's */
	struct vm_placement placement;
	struct vm_stats *stats; /* these two are NULL until a record has any */
	struct vm_memory *memory;
	bool active; /* it has counts in the open interval */
	bool present; /* it has a row in the interval closed last */
	bool current; /* it has not retired */
	bool unwanted; /* it has, and is about to be freed */
	uint8_t absences; /* intervals since it ended, and was last asked for */
};

/* Which VMs stay once they have retired. */
enum keep {
	KEEP_ALL,
	KEEP_CHOSEN, /* by the filter */
	KEEP_NONE,
};

/* What the user of a model wants of its VMs. */
struct vm_needs {
	cmdline_fn *get_cmdline; /* NULL if they are not to be asked their names */
	const struct vm_filter *filter; /* may be NULL with KEEP_ALL */
	enum keep keep;
	/* vCPUs take most of the memory, and these spare their accounts. */
	bool fold_vcpus, fold_retired;
};

struct vms {
	const struct layout *layout;
	struct vm_needs needs;
	struct vm **all; /* by rising id */
	size_t n;
	/* By the low bits of their ids, which rise by one. A search misses the cache at each step. */
	struct vm *recent[2048];
	struct vm **current; /* by rising id, just after an interval has closed */
	size_t nr_current;
	bool unsorted;
	bool names_due; /* perhaps, of some current VMs */
	struct vm_matches forgotten;
	struct hashmap vmms;
	struct hashmap vcpu_threads, undecided; /* threads */
	size_t vcpu_threads_kept; /* by the last pruning */

	uint64_t start_time; /* of the session */
	bool has_baseline;
	struct pmc_record_wait *ended; /* of the threads that have, in the open interval */
	size_t nr_ended;
};

void vms_init(struct vms *vms, const struct layout *layout, struct vm_needs needs);
/* NULL if it has been forgotten, or never mentioned. */
struct vm *vms_find(const struct vms *vms, uint64_t id);
/* Adds it if need be, and puts off its retirement. */
struct vm *vms_get(struct vms *vms, uint64_t id, uint64_t time);
struct vcpu *vm_get_vcpu(struct vm *vm, uint32_t id);
/* Adds it if need be. It need not be the one that ran @vcpu last, but that is found fastest. */
struct vcpu_thread *vms_get_thread(struct vms *vms, struct vcpu *vcpu,
				   const struct thread_key *key);
struct account *vms_account_for(struct vms *vms, const struct pmc_record_counts *counts);
void vms_close_interval(struct vms *vms, uint64_t from, uint64_t to,
			const struct interval_quality *doubts);
/* Just after an interval has closed. Its vCPUs have no totals of their own from before. */
void vm_set_folded(struct vm *vm, bool folded);
/*
 * Before an interval's records. After a sleep the caches are cold, and records in the order of
 * the module's hash tables would wait for memory at each pointer. This has the misses overlap.
 */
void vms_prefetch(const struct vms *vms);
void vm_settle(struct vm *vm);
void vms_settle(struct vms *vms);
/* Of all that there have been. @filter is that of the needs, if they have one. */
struct vm_matches vms_matches(const struct vms *vms, const struct vm_filter *filter);
void vms_free(struct vms *vms);

/* vmm-index.c */
void vmms_init(struct vms *vms);
/* The newest, from which @older leads to the others that have not retired. */
const struct vm *vms_of_pid(const struct vms *vms, uint32_t pid);
void vmms_add(struct vms *vms, struct vm *vm);
void vmms_remove(struct vms *vms, struct vm *vm);

/* vm-lifecycle.c */
void vms_feed(struct vms *vms, const struct pmc_record *record);
void vm_send_name(const struct vm *vm, struct sink sink);
/* Asks again where a command line has not answered, and tells of each new name. */
void vms_read_due_names(struct vms *vms, void (*named)(const struct vm *vm, void *data),
			void *data);
void vms_end_unannounced(const struct vms *vms, uint64_t since, struct sink sink);

#endif /* PMCREAD_COUNT_VMS_H */
