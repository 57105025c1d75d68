// SPDX-License-Identifier: GPL-2.0-only
/*
 * They are processes because a thread that hangs in a file system keeps its whole
 * process from ending. The module's rings are not inherited.
 */
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "privileges.h"
#include "procfs.h"
#include "sandbox.h"
#include "util.h"

/* Time in which a child only waits for a CPU counts for none of these. */
#define LOOK_MS 100
#define LONGEST_STALL_NS (2 * NSEC_PER_SEC)
#define LONGEST_REQUEST_NS (60 * NSEC_PER_SEC)
#define LONGEST_HURRY_NS (10 * NSEC_PER_SEC)
#define BRIEF_MS 50

#define PARSER_MEMORY (4ULL << 30)
#define LARGEST_ANSWER (1U << 30)
/* One may be the fault of a single file. */
#define STUCK_TO_SHUN 2

const char sandbox_skipped[] = "its file system still does not answer";
const char sandbox_postponed[] = "other files have taken all the time so far";
const char sandbox_no_child[] = "no process can be started to read it";
static const char stalled[] = "its file system does not answer";
static const char too_slow[] = "it takes too long to read";
static const char crashed[] = "the process that read it has crashed, or run out of memory";

/* Before each message. A descriptor may come with it. */
struct message_header {
	find_fn *find;
	parse_fn *parse;
	uint64_t size;
	uint32_t for_parser; /* is what the finder finds */
	uint32_t found;
};

struct child {
	pid_t pid; /* 0 while there is none */
	int socket;
	uint64_t cpu_ns; /* at the last look */
	uint64_t mount; /* in which it is stuck */
};

struct request {
	const struct sandbox_route *route;
	struct child *child; /* that has it now */
	uint64_t spent_ns, stalled_ns;
	const char *why;
};

static struct {
	pid_t owner;
	struct child finder, parser, brief;
	struct child *dismissed; /* and not yet ended */
	size_t nr_dismissed;
	struct sandbox_wait waiting;
	uint64_t spent_ns; /* since sandbox_while_waiting() */
	uint64_t next_look;
} the = { .waiting.fd = -1 };

union control {
	struct cmsghdr header;
	char room[CMSG_SPACE(sizeof(int))];
};

static ssize_t send_some(int socket, const void *bytes, size_t size, int fd)
{
	union control control = { .header = { .cmsg_len = CMSG_LEN(sizeof(fd)),
					      .cmsg_level = SOL_SOCKET,
					      .cmsg_type = SCM_RIGHTS } };
	struct iovec part = { (void *)bytes, size };
	struct msghdr message = { .msg_iov = &part,
				  .msg_iovlen = 1,
				  .msg_control = &control,
				  .msg_controllen = fd < 0 ? 0 : sizeof(control) };

	memcpy(CMSG_DATA(&control.header), &fd, sizeof(fd));
	return sendmsg(socket, &message, MSG_NOSIGNAL | MSG_DONTWAIT);
}

/* Without @fd, the kernel drops any that comes. */
static ssize_t receive_some(int socket, void *bytes, size_t size, int *fd)
{
	union control control;
	struct iovec part = { bytes, size };
	struct msghdr message = { .msg_iov = &part,
				  .msg_iovlen = 1,
				  .msg_control = &control,
				  .msg_controllen = fd ? sizeof(control) : 0 };
	ssize_t got = recvmsg(socket, &message, MSG_CMSG_CLOEXEC | MSG_DONTWAIT);

	if (got > 0 && fd && CMSG_FIRSTHDR(&message))
		memcpy(fd, CMSG_DATA(&control.header), sizeof(*fd));
	return got;
}

static uint64_t cpu_time_of(pid_t pid)
{
	clockid_t clock;

	return clock_getcpuclockid(pid, &clock) ? 0 : clock_ns(clock);
}

static bool is_asleep(const struct child *child)
{
	struct proc_thread thread;

	return !proc_read_thread((uint32_t)child->pid, &thread) || thread.state != 'R';
}

static void look_at(struct request *request)
{
	struct child *child = request->child;
	uint64_t cpu_ns = cpu_time_of(child->pid), ns = cpu_ns - MIN(cpu_ns, child->cpu_ns);
	bool asleep = is_asleep(child);

	request->stalled_ns = asleep && !ns ? request->stalled_ns + LOOK_MS * NSEC_PER_MSEC : 0;
	ns = asleep ? LOOK_MS * NSEC_PER_MSEC : MIN(ns, 2 * LOOK_MS * NSEC_PER_MSEC);
	child->cpu_ns = cpu_ns;
	request->spent_ns += ns;
	the.spent_ns += ns;
	if (request->stalled_ns >= LONGEST_STALL_NS)
		request->why = stalled;
	else if (request->spent_ns >= (the.waiting.hurried ? LONGEST_HURRY_NS : LONGEST_REQUEST_NS))
		request->why = too_slow;
}

/* One that has just answered sleeps too. */
static bool wait_briefly(struct pollfd *socket, struct request *request)
{
	if (!poll(socket, 1, BRIEF_MS) && is_asleep(request->child) && !poll(socket, 1, 0))
		request->why = stalled;
	return !request->why;
}

/* A child has no @request, and waits for as long as it takes. */
static bool wait_for(int socket, short events, struct request *request)
{
	bool has_waiter = request && the.waiting.fd >= 0;
	struct pollfd fds[] = {
		{ socket, events, 0 },
		{ the.waiting.fd, POLLIN, 0 },
		{ the.waiting.other_fd ? *the.waiting.other_fd : -1, POLLIN, 0 },
	};
	uint64_t now;

	if (request && request->route->brief)
		return wait_briefly(fds, request);
	poll(fds, has_waiter ? ARRAY_SIZE(fds) : 1, request ? LOOK_MS : -1);
	if (!request)
		return true;
	if (has_waiter && (fds[1].revents || fds[2].revents || !fds[0].revents) &&
	    !the.waiting.on_input(the.waiting.data))
		the.waiting.fd = -1;
	now = clock_ns(CLOCK_MONOTONIC);
	if (now >= the.next_look && !request->route->patient) {
		the.next_look = now + LOOK_MS * NSEC_PER_MSEC;
		look_at(request);
	}
	return !request->why;
}

/* In the direction of @events. @fd goes or comes with the first byte. */
static bool transfer(int socket, short events, char *bytes, size_t size, int *fd,
		     struct request *request)
{
	while (size) {
		ssize_t done = events == POLLIN ? receive_some(socket, bytes, size, fd) :
						  send_some(socket, bytes, size, fd ? *fd : -1);

		if (!done || (done < 0 && errno != EAGAIN))
			return false;
		if (done > 0) {
			bytes += done;
			size -= (size_t)done;
			fd = NULL;
		}
		if (size && !wait_for(socket, events, request))
			return false;
	}
	return true;
}

static bool send_message(int socket, struct message_header header, const void *bytes, int fd,
			 struct request *request)
{
	return transfer(socket, POLLOUT, (char *)&header, sizeof(header), &fd, request) &&
	       transfer(socket, POLLOUT, (char *)bytes, header.size, NULL, request);
}

/* The caller frees @bytes in any case. */
static bool receive_message(int socket, struct message_header *header, char **bytes, int *fd,
			    struct request *request)
{
	if (!transfer(socket, POLLIN, (char *)header, sizeof(*header), fd, request) ||
	    header->size > LARGEST_ANSWER)
		return false;
	*bytes = calloc(header->size + 1, 1);
	return *bytes && transfer(socket, POLLIN, *bytes, header->size, NULL, request);
}

static void close_any(int *fd)
{
	if (*fd >= 0)
		close(*fd);
	*fd = -1;
}

/* Files are closed before the answer, so that a hang there is laid to the right one. */
static bool obey(int socket, const struct message_header *order, const char *argument, int *fd)
{
	struct message_header header = { 0 };
	int found = -1;
	char *bytes;
	size_t size;
	FILE *answer = must(open_memstream(&bytes, &size));
	bool sent;

	if (order->find)
		found = order->find(argument, *fd, answer);
	else
		order->parse(argument, order->size, *fd, answer);
	close_any(fd);
	header.found = found >= 0;
	if (header.found && order->for_parser) {
		if (!send_message(the.parser.socket, (struct message_header){ 0 }, NULL, found,
				  NULL))
			_exit(EXIT_FAILURE);
		close_any(&found);
	}
	if (ferror(answer) || fclose(answer))
		_exit(EXIT_FAILURE);
	header.size = size;
	sent = send_message(socket, header, bytes, found, NULL);
	close_any(&found);
	free(bytes);
	return sent;
}

/* An order with no function only brings the file for the next. */
static void serve(int socket)
{
	struct message_header order;
	char *argument;
	int fd = -1;

	while (receive_message(socket, &order, &argument, &fd, NULL) &&
	       ((!order.find && !order.parse) || obey(socket, &order, argument, &fd)))
		free(argument);
}

void close_between(int first, int end)
{
	if (first >= end || !syscall(__NR_close_range, first, end - 1, 0))
		return;
	/* Some sandboxes refuse that call. */
	for (end = MIN(end, getdtablesize()); first < end; first++)
		close(first);
}

/* Our buffers and our handlers for the exit are not a child's to use. */
static void quit(void)
{
	_exit(EXIT_FAILURE);
}

static void be_child(const struct child *child, int socket)
{
	bool parses = child == &the.parser;
	int other = child == &the.finder ? the.parser.socket : socket;
	sigset_t all;

	atexit(quit);
	sigfillset(&all);
	sigprocmask(SIG_SETMASK, &all, NULL);
	setsid();
	prctl(PR_SET_NAME, parses ? "pmcread-parse" : "pmcread-find");
	close_between(0, MIN(socket, other));
	close_between(MIN(socket, other) + 1, MAX(socket, other));
	close_between(MAX(socket, other) + 1, INT32_MAX);
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	if (!parses || privileges_confine(PARSER_MEMORY))
		serve(socket);
	_exit(EXIT_SUCCESS);
}

static bool spawn(struct child *child)
{
	int ends[2];
	pid_t pid;

	if (child->pid)
		return true;
	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
		return false;
	pid = fork();
	if (!pid)
		be_child(child, ends[1]);
	close(ends[1]);
	if (pid < 0)
		close(ends[0]);
	else
		*child = (struct child){ .pid = pid, .socket = ends[0] };
	return pid > 0;
}

/* These are idle. Nothing that may be stuck is waited for. */
static void stop(void)
{
	const pid_t idle[] = { the.finder.pid, the.parser.pid, the.brief.pid };

	for (size_t i = 0; the.owner == getpid() && i < ARRAY_SIZE(idle); i++)
		if (idle[i] && !kill(idle[i], SIGKILL))
			waitpid(idle[i], NULL, 0);
}

static bool start(bool brief)
{
	if (!the.owner) {
		the.owner = getpid();
		atexit(stop);
	}
	return brief ? spawn(&the.brief) : spawn(&the.parser) && spawn(&the.finder);
}

void sandbox_start(void)
{
	start(false);
}

void sandbox_start_brief(void)
{
	start(true);
}

void sandbox_while_waiting(const struct sandbox_wait *waiting)
{
	the.waiting = waiting ? *waiting : (struct sandbox_wait){ .fd = -1 };
	the.spent_ns = 0;
}

/* A finder that is stuck is left to end by itself, which shows that its mount is back. */
static void dismiss(struct child *child, const struct request *request)
{
	if (child == request->child && request->why)
		child->mount = request->route->mount;
	if (child == &the.parser || !child->mount)
		kill(child->pid, SIGKILL);
	close(child->socket);
	the.dismissed = xreallocarray(the.dismissed, the.nr_dismissed + 1, sizeof(*child));
	the.dismissed[the.nr_dismissed++] = *child;
	child->pid = 0;
}

static size_t count_stuck(uint64_t mount)
{
	size_t left = 0, stuck = 0;

	for (size_t i = 0; i < the.nr_dismissed; i++) {
		if (waitpid(the.dismissed[i].pid, NULL, WNOHANG))
			continue;
		stuck += mount && the.dismissed[i].mount == mount;
		the.dismissed[left++] = the.dismissed[i];
	}
	the.nr_dismissed = left;
	return stuck;
}

/* No descriptor is taken from the parser. */
static bool ask(struct request *request, struct message_header order, const void *argument, int fd,
		struct sandbox_answer *answer)
{
	struct message_header header;
	int socket;

	request->child = request->route->brief ? &the.brief :
			 order.find	       ? &the.finder :
						 &the.parser;
	socket = request->child->socket;
	answer_free(answer);
	if (!send_message(socket, order, argument, fd, request) ||
	    !receive_message(socket, &header, &answer->bytes, order.find ? &answer->fd : NULL,
			     request))
		return false;
	answer->size = header.size;
	answer->found = !order.find || header.found;
	return true;
}

const char *sandbox_parse(const struct sandbox_route *route, parse_fn *parse, const void *what,
			  size_t size, struct sandbox_answer *answer)
{
	struct message_header result = { .find = route->find,
					 .size = route->size,
					 .for_parser = parse != NULL };
	struct message_header parsing = { .parse = parse, .size = size };
	struct request request = { .route = route };
	bool sound = true;

	*answer = (struct sandbox_answer){ .found = true, .fd = -1 };
	if (count_stuck(route->mount) >= (route->brief ? 1 : STUCK_TO_SHUN))
		request.why = sandbox_skipped;
	else if (the.waiting.hurried && !route->patient && !route->brief &&
		 the.spent_ns >= LONGEST_HURRY_NS)
		request.why = sandbox_postponed;
	else if (!start(route->brief))
		request.why = sandbox_no_child;
	if (request.why) {
		answer_free(answer);
		return request.why;
	}

	if (route->find)
		sound = ask(&request, result, route->where, route->fd, answer);
	if (sound && parse && answer->found)
		sound = ask(&request, parsing, what, route->find ? -1 : route->fd, answer);
	if (sound)
		return NULL;
	answer_free(answer);
	close_any(&answer->fd);
	if (route->brief) {
		dismiss(&the.brief, &request);
	} else {
		dismiss(&the.finder, &request);
		dismiss(&the.parser, &request);
	}
	return request.why ?: crashed;
}

const char *sandbox_find(const struct sandbox_route *route, struct sandbox_answer *answer)
{
	return sandbox_parse(route, NULL, NULL, 0, answer);
}

void answer_put_text(FILE *answer, const char *text)
{
	fwrite_unlocked(text ?: "", text ? strlen(text) + 1 : 1, 1, answer);
}

bool answer_take(struct sandbox_answer *answer, void *data, size_t size)
{
	if (size > answer->size - answer->taken) {
		memset(data, 0, size);
		return false;
	}
	memcpy(data, answer->bytes + answer->taken, size);
	answer->taken += size;
	return true;
}

const char *answer_take_text(struct sandbox_answer *answer)
{
	const char *text = answer->bytes ? answer->bytes + answer->taken : "";

	answer->taken = MIN(answer->taken + strlen(text) + 1, answer->size);
	return text;
}

void answer_free(struct sandbox_answer *answer)
{
	free(answer->bytes);
	answer->bytes = NULL;
	answer->size = answer->taken = 0;
	answer->found = false;
}
