/* SPDX-License-Identifier: GPL-2.0-only */
/* The socket of --listen. Those that return text return NULL, or a message to be freed. */
#ifndef PMCREAD_LISTENER_H
#define PMCREAD_LISTENER_H

#include <netdb.h>
#include <stdint.h>

#define USUAL_PORT "9770"

struct endpoint {
	char host[NI_MAXHOST]; /* empty for every address */
	char port[NI_MAXSERV];
};

/* PORT, HOST, HOST:PORT, [IPV6]:PORT or :PORT. NULL is the default. */
char *endpoint_parse(struct endpoint *endpoint, const char *text);
char *listener_open(const struct endpoint *endpoint, int *fd);
/* As in "127.0.0.1:9770"; to be freed. */
char *listener_name(int fd);

#endif /* PMCREAD_LISTENER_H */
