/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A session belongs to whoever holds its descriptor, and anyone may read a command
 * line, so once it runs the exporter needs no privilege at all. Text that is returned
 * is a message, to be freed.
 */
#ifndef PMCREAD_PRIVILEGES_H
#define PMCREAD_PRIVILEGES_H

#include <stdbool.h>
#include <sys/types.h>

struct identity {
	uid_t uid;
	gid_t gid;
	bool demanded; /* it is a failure not to get it */
};

/* A name or a number. NULL stands for nobody, who is not demanded. */
char *identity_find(struct identity *identity, const char *user);
/* Capabilities are a thread's own, so there must be only one yet. */
char *privileges_drop(const struct identity *identity);

#endif /* PMCREAD_PRIVILEGES_H */
