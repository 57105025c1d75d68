/* SPDX-License-Identifier: GPL-2.0-only */
/* On which NUMA nodes a VM has its memory. */
#ifndef PMCREAD_HOST_NUMA_H
#define PMCREAD_HOST_NUMA_H

#include "count/vms.h"

/* Sends nothing unless its cgroup, under @mount, has about that memory and no other. */
void numa_read(const char *mount, const struct vm *vm, uint64_t time, struct sink sink);

#endif /* PMCREAD_HOST_NUMA_H */
