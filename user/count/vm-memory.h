/* SPDX-License-Identifier: GPL-2.0-only */
/* Where a VM's memory is, and what it takes of the caches and of the memory bandwidth. */
#ifndef PMCREAD_COUNT_VM_MEMORY_H
#define PMCREAD_COUNT_VM_MEMORY_H

#include "account.h"
#include "stream/info.h"

/* Between two readings of resctrl. */
struct traffic {
	uint64_t ns;
	uint64_t bytes, local_bytes; /* or NOT_KNOWN */
};

/* The collector reads these now and then, so an interval shows the latest. */
struct vm_memory {
	uint64_t time; /* of the latest reading of resctrl */
	uint64_t occupancy; /* bytes in the last-level caches, or NOT_KNOWN */
	struct traffic traffic[NR_SPANS];
	uint64_t *node_bytes;
	size_t nr_nodes;
};

struct vm;

void vm_memory_send_resctrl(uint64_t vm_id, uint64_t time, uint64_t occupancy,
			    struct traffic traffic, struct sink sink);
void vm_memory_send_nodes(uint64_t vm_id, uint64_t time, const uint64_t *bytes, size_t nr_nodes,
			  struct sink sink);
void vm_memory_feed_resctrl(struct vm *vm, const struct pmc_record *record);
void vm_memory_feed_nodes(struct vm *vm, const struct pmc_record *record);
void vm_memory_free(struct vm_memory *memory);

/* These give NOT_KNOWN, or bytes; the second a second. */
uint64_t vm_occupancy(const struct vm *vm);
uint64_t vm_bandwidth(const struct vm *vm, enum span span, bool local);

#endif /* PMCREAD_COUNT_VM_MEMORY_H */
