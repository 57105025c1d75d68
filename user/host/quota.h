/* SPDX-License-Identifier: GPL-2.0-only */
/* How long CPU quotas have held a VM back, by its cgroups. */
#ifndef PMCREAD_HOST_QUOTA_H
#define PMCREAD_HOST_QUOTA_H

#include "count/vms.h"

/* Sends a record, unless it has no cgroup. @mount is cgroup v2's. */
void quota_read(const char *mount, const struct vm *vm, uint64_t time, struct sink sink);

#endif /* PMCREAD_HOST_QUOTA_H */
