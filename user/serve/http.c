// SPDX-License-Identifier: GPL-2.0-only
#include "http.h"
#include "util/util.h"

#ifdef HAVE_MICROHTTPD
#include <dlfcn.h>
#include <microhttpd.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

#include "exposition.h"

#define LIBRARY "libmicrohttpd.so.12"
/* The library must never reach its own limit, at which it would stop accepting. */
#define MAX_CONNECTIONS (MAX_CLIENTS + 64U)
/* That slow readers may hold on to. */
#define MAX_PAGES 32
#define IDLE_SECONDS 10U
#define BLOCK_SIZE (64 * 1024)

#if MHD_VERSION < 0x00097002
typedef int mhd_result;
#else
typedef enum MHD_Result mhd_result;
#endif

/* clang-format off */
#define FUNCTIONS(X) \
	X(start_daemon) X(stop_daemon) X(lookup_connection_value) X(get_connection_info) \
	X(create_response_from_buffer) X(create_response_from_callback) \
	X(add_response_header) X(queue_response) X(destroy_response)
#define DECLARE(name) typeof(MHD_##name) *(name);
#define FIND(name) found &= !!(mhd.name = dlsym(library, "MHD_" #name));

static struct {
	FUNCTIONS(DECLARE)
} mhd;
/* clang-format on */

struct client {
	int fd;
	uint64_t active; /* when it connected, or last took a block */
	struct exposition *text; /* NULL before it has asked for the metrics */
	uint64_t snapshot_number;
};

/* Not linked: it brings GnuTLS and seven more libraries, which every command would load. */
char *http_load(void)
{
	void *library = dlopen(LIBRARY, RTLD_NOW);
	bool found = library;

	if (library) {
		FUNCTIONS(FIND)
	}
	if (found)
		return NULL;
	return xasprintf(
		"cannot load " LIBRARY
		"; install libmicrohttpd12 (apt) or libmicrohttpd (dnf), or write a file with -o");
}

static mhd_result respond(struct MHD_Connection *connection, unsigned int status,
			  struct MHD_Response *response, const char *type)
{
	mhd_result result;

	if (!response)
		return MHD_NO;
	mhd.add_response_header(response, MHD_HTTP_HEADER_CONTENT_TYPE, type);
	mhd.add_response_header(response, MHD_HTTP_HEADER_ALLOW, "GET, HEAD");
	mhd.add_response_header(response, MHD_HTTP_HEADER_VARY, "Accept");
	result = mhd.queue_response(connection, status, response);
	mhd.destroy_response(response);
	return result;
}

static mhd_result point_the_way(struct MHD_Connection *connection, unsigned int status)
{
	static char text[] = "This is pmcread serve. GET /metrics for the counts.\n";

	return respond(connection, status,
		       mhd.create_response_from_buffer(strlen(text), text, MHD_RESPMEM_PERSISTENT),
		       "text/plain; charset=utf-8");
}

/* The library then finds it closed. A reset shows the client that its snapshot is not whole. */
static void drop(struct client **place)
{
	const struct linger reset = { .l_onoff = 1 };

	setsockopt((*place)->fd, SOL_SOCKET, SO_LINGER, &reset, sizeof(reset));
	shutdown((*place)->fd, SHUT_RDWR);
	*place = NULL;
}

/*
 * If none is free, that of whoever has been silent for longest: among the readers if they
 * are the most, else among the others. So neither kind can crowd out the other.
 */
static struct client **find_place(struct http *http)
{
	struct client **quietest[2] = { NULL, NULL }, **place;
	unsigned int readers = 0;

	for (place = http->clients; place < http->clients + MAX_CLIENTS; place++) {
		bool reads;

		if (!*place)
			return place;
		reads = (*place)->text;
		readers += reads;
		if (!quietest[reads] || (*place)->active < (*quietest[reads])->active)
			quietest[reads] = place;
	}
	place = quietest[readers > MAX_CLIENTS / 2];
	drop(place);
	return place;
}

static void come_or_go(void *data, struct MHD_Connection *connection, void **context,
		       enum MHD_ConnectionNotificationCode code)
{
	struct client *client = *context;
	struct http *http = data;

	if (code == MHD_CONNECTION_NOTIFY_STARTED) {
		client = *context = xcalloc(1, sizeof(*client));
		client->fd = mhd.get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)
				     ->connect_fd;
		client->active = clock_ns(CLOCK_MONOTONIC);
		*find_place(http) = client;
		return;
	}
	for (unsigned int i = 0; i < MAX_CLIENTS; i++)
		if (http->clients[i] == client)
			http->clients[i] = NULL;
	if (client->text)
		exposition_free(client->text);
	free(client);
}

static ssize_t read_block(void *data, uint64_t position, char *to, size_t size)
{
	struct client *client = data;
	size_t n = exposition_read(client->text, to, size);

	client->active = clock_ns(CLOCK_MONOTONIC);
	return n || !size ? (ssize_t)n : (ssize_t)MHD_CONTENT_READER_END_OF_STREAM;
}

static void drop_stragglers(struct http *http)
{
	for (unsigned int i = 0; i < MAX_CLIENTS; i++) {
		const struct client *client = http->clients[i];

		if (client && client->text &&
		    client->snapshot_number + MAX_PAGES <= http->snapshots_served)
			drop(&http->clients[i]);
	}
}

static mhd_result send_metrics(struct http *http, struct MHD_Connection *connection)
{
	enum dialect dialect = dialect_for(
		mhd.lookup_connection_value(connection, MHD_HEADER_KIND, MHD_HTTP_HEADER_ACCEPT));
	struct client *client =
		mhd.get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)
			->socket_context;
	struct snapshot *snapshot;

	if (client->text)
		return MHD_NO;
	pthread_mutex_lock(&http->lock);
	snapshot = snapshot_hold(http->snapshot);
	http->snapshots_served += !http->served;
	http->served = true;
	pthread_mutex_unlock(&http->lock);
	drop_stragglers(http);
	client->text = exposition_new(snapshot, dialect);
	client->snapshot_number = http->snapshots_served;
	client->active = clock_ns(CLOCK_MONOTONIC);
	snapshot_release(snapshot);

	return respond(connection, MHD_HTTP_OK,
		       mhd.create_response_from_callback(MHD_SIZE_UNKNOWN, BLOCK_SIZE, read_block,
							 client, NULL),
		       dialect_content_type(dialect));
}

/* An answer at the first call closes the connection, which frees its place. */
static mhd_result answer(void *data, struct MHD_Connection *connection, const char *path,
			 const char *method, const char *version, const char *upload,
			 size_t *upload_size, void **request)
{
	if (strcmp(method, MHD_HTTP_METHOD_GET) != 0 && strcmp(method, MHD_HTTP_METHOD_HEAD) != 0)
		return point_the_way(connection, MHD_HTTP_METHOD_NOT_ALLOWED);
	if (!strcasecmp(path, "/metrics"))
		return send_metrics(data, connection);
	return point_the_way(connection, path[*path == '/'] ? MHD_HTTP_NOT_FOUND : MHD_HTTP_OK);
}

/* The thread inherits the mask, and so leaves all signals to the collector. */
char *http_start(struct http *http, int fd, struct snapshot *first)
{
	const int unsent = 2 * BLOCK_SIZE;
	sigset_t all, before;

	/* Else each client that does not read would cost megabytes of text. */
	setsockopt(fd, IPPROTO_TCP, TCP_NOTSENT_LOWAT, &unsent, sizeof(unsent));
	pthread_mutex_init(&http->lock, NULL);
	http->snapshot = snapshot_hold(first);
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	http->daemon =
		mhd.start_daemon(MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_ITC, 0, NULL, NULL, answer,
				 http, MHD_OPTION_LISTEN_SOCKET, fd, MHD_OPTION_NOTIFY_CONNECTION,
				 come_or_go, http, MHD_OPTION_CONNECTION_LIMIT, MAX_CONNECTIONS,
				 MHD_OPTION_CONNECTION_TIMEOUT, IDLE_SECONDS, MHD_OPTION_END);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	if (http->daemon)
		return NULL;
	return xstrdup(
		"cannot start the HTTP server; raise the limits on threads and files (ulimit -u, -n)");
}

void http_publish(struct http *http, struct snapshot *snapshot)
{
	struct snapshot *old;

	pthread_mutex_lock(&http->lock);
	old = http->snapshot;
	http->served = false;
	http->snapshot = snapshot_hold(snapshot);
	pthread_mutex_unlock(&http->lock);
	snapshot_release(old);
}

void http_stop(struct http *http)
{
	if (http->daemon)
		mhd.stop_daemon(http->daemon);
	snapshot_release(http->snapshot);
}

#else /* !HAVE_MICROHTTPD */

char *http_load(void)
{
	return xstrdup(
		"this pmcread was built without libmicrohttpd; install libmicrohttpd-dev (apt) or libmicrohttpd-devel (dnf) and build it again, or write a file with -o");
}

char *http_start(struct http *http, int fd, struct snapshot *first)
{
	return http_load();
}

void http_publish(struct http *http, struct snapshot *snapshot)
{
}

void http_stop(struct http *http)
{
}

#endif
