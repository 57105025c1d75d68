// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <string.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "ending.h"
#include "view/text.h"

/* As a shell reports them. */
#define EXIT_CANNOT_RUN 126
#define EXIT_NOT_FOUND 127
#define EXIT_SIGNALLED 128

/* A recorder wants errors from a closed pipe or a limit on files, and no signals. */
int ending_init(struct ending *ending, bool recorder)
{
	struct sigaction hangup;
	sigset_t signals;

	sigemptyset(&signals);
	sigaddset(&signals, SIGINT);
	sigaddset(&signals, SIGTERM);
	sigaddset(&signals, SIGCHLD);
	/* A handler, such as ncurses has, would miss one that comes outside poll(). */
	sigaddset(&signals, SIGWINCH);
	/* Leave it ignored under nohup. */
	if (!sigaction(SIGHUP, NULL, &hangup) && hangup.sa_handler != SIG_IGN)
		sigaddset(&signals, SIGHUP);
	if (recorder) {
		sigaddset(&signals, SIGUSR2);
		sigaddset(&signals, SIGPIPE);
		sigaddset(&signals, SIGXFSZ);
	}
	signal(SIGCHLD, SIG_DFL);

	*ending = (struct ending){ .gate = -1 };
	sigprocmask(SIG_BLOCK, &signals, &ending->original_mask);
	ending->fd = signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK);
	return ending->fd < 0 ? -errno : 0;
}

/* If the gate closes instead, pmcread has failed, and the command never runs. */
static void wait_and_exec(const struct ending *ending, int gate)
{
	int error;
	char go;

	if (read(gate, &go, 1) != 1)
		_exit(EXIT_CANNOT_RUN);
	sigprocmask(SIG_SETMASK, &ending->original_mask, NULL);
	if (ending->output_taken)
		dup2(STDERR_FILENO, STDOUT_FILENO);
	execvp(*ending->command, ending->command);
	error = errno;
	send(gate, &error, sizeof(error), MSG_NOSIGNAL);
	_exit(EXIT_CANNOT_RUN);
}

int ending_prepare(struct ending *ending, char **command)
{
	int gate[2];
	pid_t child;

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, gate))
		return -errno;
	ending->command = command;
	child = fork();
	close(gate[!!child]);
	if (!child)
		wait_and_exec(ending, gate[1]);
	if (child < 0) {
		close(gate[0]);
		return -errno;
	}
	ending->child = child;
	ending->gate = gate[0];
	return 0;
}

/* A successful exec closes the gate without a word. */
bool ending_release(struct ending *ending)
{
	int error = 0;

	if (send(ending->gate, "", 1, MSG_NOSIGNAL) == 1 &&
	    read(ending->gate, &error, sizeof(error)) != sizeof(error))
		error = 0;
	close(ending->gate);
	ending->gate = -1;
	if (!error)
		return true;

	notice("cannot run '%s': %s", *ending->command, strerror(error));
	waitpid(ending->child, NULL, 0);
	ending->child = 0;
	ending->status = error == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
	return false;
}

static bool reap(struct ending *ending)
{
	int status;

	if (wait4(ending->child, &status, WNOHANG, &ending->usage) <= 0)
		return false;
	ending->child = 0;
	ending->status = WIFEXITED(status) ? WEXITSTATUS(status) :
					     EXIT_SIGNALLED + WTERMSIG(status);
	return true;
}

/* A request to end goes on to the command, unless the terminal sent it to both. */
bool ending_check(struct ending *ending)
{
	struct signalfd_siginfo info;

	while (read(ending->fd, &info, sizeof(info)) == sizeof(info)) {
		ending->sigusr2 |= info.ssi_signo == SIGUSR2;
		ending->resized |= info.ssi_signo == SIGWINCH;
		if (info.ssi_signo != SIGINT && info.ssi_signo != SIGTERM &&
		    info.ssi_signo != SIGHUP)
			continue;
		ending->interrupted = true;
		if (!ending->child)
			return true;
		if (info.ssi_code != SI_KERNEL || info.ssi_signo == SIGHUP)
			kill(ending->child, (int)info.ssi_signo);
	}
	return ending->child && reap(ending);
}

/* The command may be a VM, and our failure is no reason to kill it. */
void ending_abandon(struct ending *ending)
{
	if (ending->gate >= 0) {
		close(ending->gate);
		waitpid(ending->child, NULL, 0);
	} else if (ending->child) {
		notice("the command goes on running, as pid %d", ending->child);
	}
	close(ending->fd);
}
