/* SPDX-License-Identifier: GPL-2.0-only */
/* Pairs each VM exit with its vCPU's entries before and after it. */
#ifndef PMCREAD_STREAM_VM_EXITS_H
#define PMCREAD_STREAM_VM_EXITS_H

#include "lib/pmcmod.h"
#include "util/hashmap.h"

/* A vCPU's latest. */
struct vm_exit {
	uint32_t key; /* the vCPU's id */
	int cpu;
	struct pmc_record_crossing record; /* or the entry, once that has come */
	uint64_t subject, value; /* the record's values, or 0 */
	uint64_t entered; /* the time of the entry before it; 0 if that is not known */
	uint64_t cookie; /* the caller's, for the vCPU; 0 at first */
};

/* @resumed is the time of the entry after it, or 0 if that is not known. */
typedef void vm_exit_fn(const struct vm_exit *exit, uint64_t resumed, void *data);

struct vm_exits {
	struct hashmap vms;
	vm_exit_fn *on_end;
	void *data;
};

void vm_exits_init(struct vm_exits *exits, vm_exit_fn *on_end, void *data);
/* In time order. Returns the exit that begins, until the next call, or NULL for an entry. */
struct vm_exit *vm_exits_feed(struct vm_exits *exits, const struct pmc_record_crossing *crossing,
			      int cpu);
/* These end the exits that go on, and free what was kept for them. */
void vm_exits_end_vm(struct vm_exits *exits, uint64_t vm_id);
void vm_exits_end_all(struct vm_exits *exits);

#endif /* PMCREAD_STREAM_VM_EXITS_H */
