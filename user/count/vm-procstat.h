/* SPDX-License-Identifier: GPL-2.0-only */
/* What only /proc knows of a VM: its vCPUs' wait for a CPU, and its memory. */
#ifndef PMCREAD_COUNT_VM_PROCSTAT_H
#define PMCREAD_COUNT_VM_PROCSTAT_H

#include "account.h"
#include "util/hashmap.h"

#define NOT_KNOWN UINT64_MAX

struct model;
struct vm;

/* Times of readings are the model's: the ends of its intervals. */
struct vm_procstat {
	struct hashmap threads; /* once it has begun */
	bool begun;
	bool from_start; /* of the session or of the process */
	uint64_t last_read;
	bool known[NR_SPANS];
	uint64_t resident; /* bytes, or NOT_KNOWN */
};

/* In bytes or NOT_KNOWN, by a process's file "status". */
uint64_t read_resident(int dir, const char *name);
/* Reads /proc, unless it has since the last interval closed. */
void procstat_read(struct vm *vm, const struct model *model);
/*
 * Just before the session stops. Counts end at once, but the module then waits for
 * grace periods, and the vCPUs' waits go on meanwhile.
 */
void procstat_read_at_stop(struct vm *vm);
/* In nanoseconds or NOT_KNOWN: of one thread, or with @tid 0 of all vCPUs'. */
uint64_t procstat_wait(const struct vm_procstat *procstat, enum span span, uint32_t tid);
void procstat_free(struct vm_procstat *procstat);

#endif /* PMCREAD_COUNT_VM_PROCSTAT_H */
