/* SPDX-License-Identifier: GPL-2.0-only */
/* Who ran on which CPU in an interval, and from that each VM's NUMA nodes and SMT siblings. */
#ifndef PMCREAD_COUNT_PLACEMENT_H
#define PMCREAD_COUNT_PLACEMENT_H

#include "span-counts.h"
#include "stream/topology.h"

enum work_kind {
	WORK_GUEST,
	WORK_EXITS, /* a vCPU's thread on the host */
	WORK_OTHER,
};

/* A record of counts, as far as it matters to the neighbours. */
struct cpu_use {
	struct vm *vm; /* NULL: the host's */
	uint64_t ns, misses;
	uint32_t pid; /* of a task of the host, if the session tells those apart */
	uint16_t cpu;
	uint8_t kind; /* enum work_kind */
	char comm[16];
};

struct placement {
	struct cpu_use *uses; /* just after an interval has closed, all of that one's */
	size_t n, room;
	bool closed;
};

/* A VM's time on CPUs, in the guest and on the host. */
struct vm_placement {
	struct span_count ns;
	struct span_count sibling_ns; /* weighted by how busy the core's other threads were */
	struct span_counts node_ns;
};

struct cpu_use *placement_add(struct placement *placement);
/* Before the VMs' intervals are closed. */
void placement_close(struct placement *placement, const struct topology *topology,
		     unsigned int cpus_end, uint64_t interval_ns);
void vm_placement_close(struct vm_placement *placement);

#endif /* PMCREAD_COUNT_PLACEMENT_H */
