// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <poll.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "output/stall.h"
#include "util/text.h"
#include "workload.h"

/* As a shell reports them. */
#define EXIT_CANNOT_RUN 126
#define EXIT_NOT_FOUND 127
#define EXIT_SIGNALLED 128

static const int requests[] = { SIGINT, SIGTERM, SIGHUP };
static struct sigaction original_actions[ARRAY_SIZE(requests)];
static pid_t collector; /* its children have the handler too */
static volatile sig_atomic_t requested;
static atomic_uint to_pass_on; /* a bit for each signal */

/*
 * These are not left to the signalfd, which nobody reads during a write that blocks.
 * A request goes on to the command, unless the terminal sent it to both.
 */
static void take_request(int signo, siginfo_t *info, void *context)
{
	int error = errno;

	if (getpid() != collector)
		return;
	requested = true;
	if (info->si_code != SI_KERNEL || signo == SIGHUP)
		atomic_fetch_or(&to_pass_on, 1U << signo);
	kill(collector, SIGCHLD); /* makes the signalfd readable */
	stall_watch();
	errno = error;
}

static void catch_requests(void)
{
	struct sigaction action = { .sa_sigaction = take_request,
				    .sa_flags = SA_SIGINFO | SA_RESTART };
	sigset_t needed;

	collector = getpid();
	sigemptyset(&needed);
	sigaddset(&needed, SIGALRM);
	sigfillset(&action.sa_mask);
	for (size_t i = 0; i < ARRAY_SIZE(requests); i++) {
		sigaction(requests[i], NULL, &original_actions[i]);
		/* Leave it ignored under nohup. */
		if (requests[i] != SIGHUP || original_actions[i].sa_handler != SIG_IGN)
			sigaction(requests[i], &action, NULL);
		sigaddset(&needed, requests[i]);
	}
	sigprocmask(SIG_UNBLOCK, &needed, NULL);
}

/* A recorder wants errors from a closed pipe or a limit on files, and no signals. */
int workload_init(struct workload *workload, bool recorder, bool reloads)
{
	sigset_t signals;

	sigemptyset(&signals);
	sigaddset(&signals, SIGCHLD);
	/* A handler, such as ncurses has, would miss one that comes outside poll(). */
	sigaddset(&signals, SIGWINCH);
	if (recorder) {
		sigaddset(&signals, SIGUSR2);
		sigaddset(&signals, SIGPIPE);
		sigaddset(&signals, SIGXFSZ);
	}
	signal(SIGCHLD, SIG_DFL);

	*workload = (struct workload){ .gate = -1 };
	sigprocmask(SIG_BLOCK, &signals, &workload->original_mask);
	catch_requests();
	if (reloads) {
		sigaddset(&signals, SIGHUP);
		sigprocmask(SIG_BLOCK, &signals, NULL);
	}
	workload->fd = signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK);
	return workload->fd < 0 ? -errno : 0;
}

/* If the gate closes instead, pmcread has failed, and the command never runs. */
static void wait_and_exec(const struct workload *workload, int gate)
{
	int error;
	char go;

	if (read(gate, &go, 1) != 1)
		_exit(EXIT_CANNOT_RUN);
	for (size_t i = 0; i < ARRAY_SIZE(requests); i++)
		sigaction(requests[i], &original_actions[i], NULL);
	sigprocmask(SIG_SETMASK, &workload->original_mask, NULL);
	if (workload->output_taken)
		dup2(STDERR_FILENO, STDOUT_FILENO);
	execvp(*workload->command, workload->command);
	error = errno;
	send(gate, &error, sizeof(error), MSG_NOSIGNAL);
	_exit(EXIT_CANNOT_RUN);
}

int workload_prepare(struct workload *workload, char **command)
{
	sigset_t all, before;
	int gate[2];
	pid_t child;

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, gate))
		return -errno;
	workload->command = command;
	/* What the terminal sends the child is to wait for its release. */
	sigfillset(&all);
	sigprocmask(SIG_SETMASK, &all, &before);
	child = fork();
	close(gate[!!child]);
	if (!child)
		wait_and_exec(workload, gate[1]);
	sigprocmask(SIG_SETMASK, &before, NULL);
	if (child < 0) {
		close(gate[0]);
		return -errno;
	}
	workload->child = child;
	workload->gate = gate[0];
	return 0;
}

/* A successful exec closes the gate without a word. */
bool workload_release(struct workload *workload)
{
	int error = 0;

	if (send(workload->gate, "", 1, MSG_NOSIGNAL) == 1 &&
	    read(workload->gate, &error, sizeof(error)) != sizeof(error))
		error = 0;
	close(workload->gate);
	workload->gate = -1;
	if (!error)
		return true;

	notice("cannot run '%s': %s", *workload->command, strerror(error));
	waitpid(workload->child, NULL, 0);
	workload->child = 0;
	workload->status = error == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
	return false;
}

static bool reap(struct workload *workload)
{
	int status;

	if (wait4(workload->child, &status, WNOHANG, &workload->usage) <= 0)
		return false;
	workload->child = 0;
	workload->status = WIFEXITED(status) ? WEXITSTATUS(status) :
					       EXIT_SIGNALLED + WTERMSIG(status);
	return true;
}

bool workload_check(struct workload *workload)
{
	struct signalfd_siginfo info;
	unsigned int signals;

	while (read(workload->fd, &info, sizeof(info)) == sizeof(info)) {
		workload->sigusr2 |= info.ssi_signo == SIGUSR2;
		workload->hung_up |= info.ssi_signo == SIGHUP;
		workload->resized |= info.ssi_signo == SIGWINCH;
	}
	signals = atomic_exchange(&to_pass_on, 0);
	workload->interrupted = requested;
	if (!workload->child)
		return workload->interrupted;
	for (size_t i = 0; i < ARRAY_SIZE(requests); i++)
		if (signals & 1U << requests[i])
			kill(workload->child, requests[i]);
	return reap(workload);
}

void workload_await(struct workload *workload)
{
	while (!workload_check(workload))
		poll(&(struct pollfd){ workload->fd, POLLIN, 0 }, 1, -1);
}

/* The command may be a VM, and our failure is no reason to kill it. */
void workload_abandon(struct workload *workload)
{
	if (workload->gate >= 0) {
		close(workload->gate);
		waitpid(workload->child, NULL, 0);
	} else if (workload->child && !workload_check(workload) && !workload->interrupted) {
		notice("the command goes on running, as pid %d", workload->child);
	}
	if (workload->fd >= 0)
		close(workload->fd);
}
