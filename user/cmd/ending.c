// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <spawn.h>
#include <string.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "ending.h"
#include "view/text.h"

/* As a shell reports them. */
#define EXIT_CANNOT_RUN 126
#define EXIT_NOT_FOUND 127
#define EXIT_SIGNALLED 128

int ending_init(struct ending *ending)
{
	struct sigaction hangup;
	sigset_t signals;

	sigemptyset(&signals);
	sigaddset(&signals, SIGINT);
	sigaddset(&signals, SIGTERM);
	sigaddset(&signals, SIGCHLD);
	/* Leave it ignored under nohup. */
	if (!sigaction(SIGHUP, NULL, &hangup) && hangup.sa_handler != SIG_IGN)
		sigaddset(&signals, SIGHUP);
	signal(SIGCHLD, SIG_DFL);

	*ending = (struct ending){ 0 };
	sigprocmask(SIG_BLOCK, &signals, &ending->original_mask);
	ending->fd = signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK);
	return ending->fd < 0 ? -errno : 0;
}

bool ending_spawn(struct ending *ending, char **command)
{
	posix_spawnattr_t attr;
	int error;

	posix_spawnattr_init(&attr);
	posix_spawnattr_setflags(&attr, POSIX_SPAWN_SETSIGMASK);
	posix_spawnattr_setsigmask(&attr, &ending->original_mask);
	error = posix_spawnp(&ending->child, command[0], NULL, &attr, command,
			     environ);
	posix_spawnattr_destroy(&attr);
	if (!error)
		return true;

	notice("cannot run '%s': %s", command[0], strerror(error));
	ending->child = 0;
	ending->status = error == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
	return false;
}

static bool reap(struct ending *ending)
{
	int status;

	if (waitpid(ending->child, &status, WNOHANG) <= 0)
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
		if (info.ssi_signo == SIGCHLD)
			continue;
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
	if (ending->child)
		notice("the command goes on running, as pid %d", ending->child);
	close(ending->fd);
}
