/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Monitor groups of our own, one for each VM. A child makes them and removes them. It keeps
 * the privilege that we may drop, and outlives us however we end.
 */
#ifndef PMCREAD_HOST_RESCTRL_GROUPS_H
#define PMCREAD_HOST_RESCTRL_GROUPS_H

#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

struct own_groups {
	pid_t child; /* 0 if there is none */
	int socket;
};

/* Before any descriptor that the child must not hold. Returns NULL, or a message to be freed. */
char *own_groups_start(struct own_groups *groups, const char *root);
/* From now on just these processes have one, as far as there is room. */
void own_groups_set(struct own_groups *groups, const uint32_t *pids, size_t n);
/* Returns once they are gone. */
void own_groups_stop(struct own_groups *groups);
/* Those of a child that was killed itself. */
void own_groups_remove_stale(const char *root);

#endif /* PMCREAD_HOST_RESCTRL_GROUPS_H */
