/* SPDX-License-Identifier: GPL-2.0-only */
/* Cache occupancy and memory bandwidth, from the resctrl groups that hold one VM and no more. */
#ifndef PMCREAD_HOST_RESCTRL_H
#define PMCREAD_HOST_RESCTRL_H

#include "count/vms.h"

#define RESCTRL_ROOT "/sys/fs/resctrl"

/* The caller sets the first. */
struct resctrl {
	const char *root;
	struct hashmap groups; /* as they were at the last reading */
	uint64_t time; /* of that */
};

/* Whether resctrl is mounted, and the CPU can monitor. */
bool resctrl_monitors(const char *root);
/* Sends a record for each VM all of whose vCPUs are in such groups. */
void resctrl_read(struct resctrl *resctrl, const struct vms *vms, uint64_t time, struct sink sink);
void resctrl_free(struct resctrl *resctrl);

#endif /* PMCREAD_HOST_RESCTRL_H */
