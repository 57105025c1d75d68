// SPDX-License-Identifier: GPL-2.0-only
/*
 * stdio, ncurses and libpmcmod each write by themselves, and try again after a signal.
 * O_NONBLOCK would change the file for COMMAND and the shell too. So an alarm swaps the
 * descriptor under the write, which then fails when it is restarted.
 */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <termios.h>
#include <unistd.h>

#include "stall.h"
#include "util/util.h"

#define PATIENCE_SECONDS 1

static struct {
	int fd;
	bool was_full; /* at the last alarm */
} outputs[] = { { STDOUT_FILENO, false }, { STDERR_FILENO, false }, { -1, false } };

static long sleeps; /* up to the last alarm */
static volatile sig_atomic_t watching, gave_up;
static struct termios modes;
static bool has_modes;

static bool is_full(int fd)
{
	return fd >= 0 && !poll(&(struct pollfd){ fd, POLLOUT, 0 }, 1, 0);
}

/* ncurses will not get to put the terminal's modes back. */
static void give_up(int fd)
{
	int ends[2];

	if (pipe2(ends, O_CLOEXEC))
		return;
	if (fd == STDOUT_FILENO && has_modes && tcgetpgrp(fd) == getpgrp())
		tcsetattr(fd, TCSANOW, &modes);
	signal(SIGPIPE, SIG_IGN);
	dup3(ends[1], fd, O_CLOEXEC);
	close(ends[0]);
	close(ends[1]);
	gave_up = true;
}

/*
 * The pipe of a reader that is merely slow is full at each look too. But that one wakes
 * the writer, which otherwise goes to sleep just once between two alarms.
 */
static void look(int signo)
{
	int error = errno;
	struct rusage usage;

	getrusage(RUSAGE_THREAD, &usage);
	for (size_t i = 0; i < ARRAY_SIZE(outputs); i++) {
		bool full = is_full(outputs[i].fd);

		if (full && outputs[i].was_full && usage.ru_nvcsw - sleeps <= 1)
			give_up(outputs[i].fd);
		outputs[i].was_full = full;
	}
	sleeps = usage.ru_nvcsw;
	alarm(PATIENCE_SECONDS);
	errno = error;
}

void stall_init(int output)
{
	outputs[ARRAY_SIZE(outputs) - 1].fd = output;
	has_modes = !tcgetattr(STDOUT_FILENO, &modes);
}

void stall_watch(void)
{
	static const struct sigaction action = { .sa_handler = look, .sa_flags = SA_RESTART };

	if (watching) {
		sleeps++; /* a further signal woke it, and not the reader */
		return;
	}
	watching = true;
	sigaction(SIGALRM, &action, NULL);
	look(SIGALRM);
}

const char *stall_strerror(int error)
{
	return error == EPIPE && gave_up ? "its reader has stopped" : strerror(error);
}
