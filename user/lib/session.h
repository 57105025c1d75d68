/* SPDX-License-Identifier: GPL-2.0-only */
/* libpmcmod's insides. */
#ifndef LIBPMCMOD_SESSION_H
#define LIBPMCMOD_SESSION_H

#include <stddef.h>

#include "ring.h"

struct nl_sock;

struct pmc_session {
	int fd;
	struct nl_sock *socket;
	int family;

	struct pmc_ring_tail *tails;
	size_t tails_size;
	/*
	 * As they are read: the lifetime ring, and then a row by CPU each for counts,
	 * sideband and samples. One that is not mapped has no page.
	 */
	struct pmc_ring_map *rings;
	unsigned int nr_rings, row_length;
	struct pmc_grant grant;
	uint32_t sample_ring_size;
	uint64_t nr_cpus; /* that had rings when they were last looked for */

	char error[400];
};

int pmc_fail(struct pmc_session *session, int code, const char *format, ...)
	__attribute__((format(printf, 3, 4)));

/* netlink.c */
int pmc_netlink_connect(struct pmc_session *session);
void pmc_netlink_close(struct pmc_session *session);
int pmc_netlink_caps(struct pmc_session *session, struct pmc_caps *caps);
int pmc_netlink_start(struct pmc_session *session, const struct pmc_request *request,
		      struct pmc_grant *grant);

#endif /* LIBPMCMOD_SESSION_H */
