/* SPDX-License-Identifier: GPL-2.0-only */
/* Giving up privileges. Text that is returned is a message, to be freed. */
#ifndef PMCREAD_PRIVILEGES_H
#define PMCREAD_PRIVILEGES_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct credentials {
	uid_t uid;
	gid_t gid;
	bool demanded; /* it is a failure not to get it */
};

/* A name or a number. NULL stands for nobody, who is not demanded. */
char *credentials_find(struct credentials *identity, const char *user);
/* Capabilities are a thread's own, so there must be only one yet. */
char *privileges_drop(const struct credentials *identity);
/*
 * For a child that parses hostile input. It becomes nobody, may grow by @memory bytes,
 * and can only compute, read files and use the sockets that it has. False if it has
 * kept a privilege.
 */
bool privileges_confine(uint64_t memory);

#endif /* PMCREAD_PRIVILEGES_H */
