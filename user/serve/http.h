/* SPDX-License-Identifier: GPL-2.0-only */
/* /metrics, from a thread of its own. Text that is returned is a message, to be freed. */
#ifndef PMCREAD_HTTP_H
#define PMCREAD_HTTP_H

#include <pthread.h>

#include "snapshot.h"

#define MAX_CLIENTS 256

struct http {
	struct MHD_Daemon *daemon; /* NULL unless it runs */
	/* Guards the next two. No one holds it across a system call. */
	pthread_mutex_t lock;
	struct snapshot *snapshot;
	bool served; /* a client has asked for that one */

	/* The thread's own. */
	struct client *clients[MAX_CLIENTS]; /* NULL where a place is free */
	uint64_t snapshots_served;
};

/* Before the rest. */
char *http_load(void);
/* Takes over the listening socket @fd, if it succeeds. */
char *http_start(struct http *http, int fd, struct snapshot *first);
/* Requests get this one from now on. Never waits for a client. */
void http_publish(struct http *http, struct snapshot *snapshot);
void http_stop(struct http *http);

#endif /* PMCREAD_HTTP_H */
