// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "listener.h"
#include "util/util.h"

#define LOOPBACK "127.0.0.1"

/* Cuts @text in two. What it leaves open stays as it is. */
static bool split(char *text, const char **host, const char **port)
{
	char *colon = strrchr(text, ':'), *bracket = strchr(text, ']');

	if (*text == '[') {
		if (!bracket || bracket == text + 1 || (bracket[1] && colon != bracket + 1))
			return false;
		*port = bracket[1] ? colon + 1 : *port;
		*host = text + 1;
		*bracket = '\0';
	} else if (colon) {
		*colon = '\0';
		*host = text;
		*port = colon + 1;
		return !strchr(text, ':');
	} else {
		*(text[strspn(text, "-0123456789")] ? host : port) = text;
	}
	return true;
}

char *endpoint_parse(struct endpoint *endpoint, const char *text)
{
	char *copy autofree = xstrdup(text ?: LOOPBACK), *to = copy;
	const char *host = LOOPBACK, *port = USUAL_PORT;
	uint64_t number;
	bool valid;

	for (const char *from = copy; *from; from++)
		if (!strchr(WHITE_SPACE, *from))
			*to++ = *from;
	*to = '\0';
	valid = split(copy, &host, &port) && !strchr(host, '/') &&
		strlen(host) < sizeof(endpoint->host) && parse_number(port, 0, UINT16_MAX, &number);
	if (valid) {
		snprintf(endpoint->host, sizeof(endpoint->host), "%s", host);
		snprintf(endpoint->port, sizeof(endpoint->port), "%u", (unsigned int)number);
	}
	if (valid)
		return NULL;
	return xasprintf(
		"--listen takes a port up to 65535, ADDRESS:PORT, [IPV6]:PORT, or :PORT for every address; not '%s'",
		text);
}

static int listen_at(const struct addrinfo *address)
{
	int fd = socket(address->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
	int yes = 1, no = 0, error;

	if (fd < 0)
		return -errno;
	setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof(yes));
	if (address->ai_family == AF_INET6)
		setsockopt(fd, IPPROTO_IPV6, IPV6_V6ONLY, &no, sizeof(no));
	if (!bind(fd, address->ai_addr, address->ai_addrlen) && !listen(fd, SOMAXCONN))
		return fd;
	error = errno;
	close(fd);
	return -error;
}

/* Not on to another address if the port is taken: a scraper would get the other program. */
static int listen_at_any(const struct addrinfo *list, int family)
{
	int fd = -EAFNOSUPPORT;

	for (; list && fd < 0 && fd != -EADDRINUSE; list = list->ai_next)
		if (list->ai_family == family)
			fd = listen_at(list);
	return fd;
}

static const char *remedy_for(int error)
{
	if (error == EADDRINUSE)
		return "stop what listens there, or choose another port with --listen";
	if (error == EACCES)
		return "choose a port from 1024 up with --listen";
	return "give --listen an address of this host";
}

/* For every address, IPv6 comes first, since its socket takes IPv4 too. */
char *listener_open(const struct endpoint *endpoint, int *fd)
{
	const struct addrinfo hints = { .ai_flags = AI_PASSIVE | AI_NUMERICSERV,
					.ai_socktype = SOCK_STREAM };
	const char *host = *endpoint->host ? endpoint->host : NULL;
	struct addrinfo *list;
	int ret = getaddrinfo(host, endpoint->port, &hints, &list);

	if (ret)
		return xasprintf("cannot listen on '%s': %s; %s", endpoint->host, gai_strerror(ret),
				 remedy_for(0));
	ret = listen_at_any(list, host ? AF_INET : AF_INET6);
	if (ret == -EAFNOSUPPORT)
		ret = listen_at_any(list, host ? AF_INET6 : AF_INET);
	freeaddrinfo(list);
	if (ret < 0)
		return xasprintf("cannot listen on port %s of %s: %s; %s", endpoint->port,
				 host ?: "every address", strerror(-ret), remedy_for(-ret));
	*fd = ret;
	return NULL;
}

char *listener_name(int fd)
{
	struct sockaddr_storage address = { 0 };
	socklen_t len = sizeof(address);
	struct endpoint name = { "?", "?" };

	if (!getsockname(fd, (struct sockaddr *)&address, &len))
		getnameinfo((struct sockaddr *)&address, len, name.host, sizeof(name.host),
			    name.port, sizeof(name.port), NI_NUMERICHOST | NI_NUMERICSERV);
	return xasprintf(address.ss_family == AF_INET6 ? "[%s]:%s" : "%s:%s", name.host, name.port);
}
