// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "resctrl-groups.h"
#include "resctrl.h"
#include "util/procfs.h"
#include "util/sandbox.h"
#include "util/text.h"

#define PREFIX "/mon_groups/pmcmod-"
#define MOST_VMS 8192
#define UNGROUPED "res:/\nmon:\n"

struct own_group {
	uint32_t key; /* the VMM's pid */
	int lock; /* on its directory, which shows that it is not stale */
	bool wanted;
};

static char *path_of(const char *root, uint32_t pid)
{
	return xasprintf("%s" PREFIX "%u", root, pid);
}

static int lock_group(const char *path)
{
	int dir = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	if (dir >= 0 && flock(dir, LOCK_EX | LOCK_NB)) {
		close(dir);
		return -1;
	}
	return dir;
}

void own_groups_remove_stale(const char *root)
{
	char *pattern autofree = joined(root, PREFIX, "*");
	glob_t groups = { 0 };

	glob(pattern, GLOB_NOSORT, NULL, &groups);
	for (size_t i = 0; i < groups.gl_pathc; i++) {
		int lock autoclose = lock_group(groups.gl_pathv[i]);

		if (lock >= 0)
			rmdir(groups.gl_pathv[i]);
	}
	globfree(&groups);
}

/* A thread is in one group at a time, so taking one that is in another's would rob that. */
static bool are_ungrouped(const uint32_t *tids, size_t n)
{
	for (size_t i = 0; i < n; i++) {
		char *path autofree = xasprintf("/proc/%u/cpu_resctrl_groups", tids[i]);
		char *groups autofree = read_proc_file(AT_FDCWD, path);

		if (groups ? strcmp(groups, UNGROUPED) != 0 : !i)
			return false;
	}
	return n;
}

/* Returns its lock, or -1. Later threads inherit the group. */
static int make_group(const char *root, uint32_t pid)
{
	char *path autofree = path_of(root, pid);
	size_t n;
	uint32_t *tids autofree = proc_list(pid, &n);
	int lock = are_ungrouped(tids, n) && !mkdir(path, 0755) ? lock_group(path) : -1;
	int tasks autoclose = lock < 0 ? -1 : openat(lock, "tasks", O_WRONLY | O_CLOEXEC);

	for (size_t i = 0; tasks >= 0 && i < n; i++)
		dprintf(tasks, "%u", tids[i]);
	return lock;
}

static bool remove_unless_wanted(void *item, void *root)
{
	struct own_group *group = item;
	char *path autofree = group->wanted ? NULL : path_of(root, group->key);

	if (path) {
		rmdir(path);
		close(group->lock);
	}
	group->wanted = false;
	return !path;
}

/* libvirt cannot start a VM that is to be monitored without an RMID, so half stay free. */
static size_t most_groups(const char *root)
{
	char *path autofree = joined(root, "/info/L3_MON/num_rmids", "");
	char *pattern autofree = joined(root, "/{*,mon_groups/*,*/mon_groups/*}/tasks", "");
	char *text autofree = read_proc_file(AT_FDCWD, path);
	size_t most = text ? strtoul(text, NULL, 10) / 2 : 0;
	glob_t groups = { 0 };

	glob(pattern, GLOB_BRACE | GLOB_NOSORT, NULL, &groups);
	most -= MIN(most, groups.gl_pathc);
	globfree(&groups);
	return most;
}

static void follow(struct hashmap *groups, const char *root, const uint32_t *pids, size_t n)
{
	static bool told;
	size_t room = SIZE_MAX;

	for (size_t i = 0; i < n; i++) {
		struct own_group *group = hashmap_find(groups, &pids[i]);
		int lock;

		if (group) {
			group->wanted = true;
			continue;
		}
		room = room == SIZE_MAX ? most_groups(root) : room;
		if (!room && !told)
			notice("half of resctrl's monitor groups are in use, so further VMs get none; name fewer VMs");
		told |= !room;
		lock = room ? make_group(root, pids[i]) : -1;
		if (lock < 0)
			continue;
		*(struct own_group *)hashmap_get(groups, &pids[i]) =
			(struct own_group){ pids[i], lock, true };
		room--;
	}
	hashmap_filter(groups, remove_unless_wanted, (void *)root);
}

/* Each message is a word that says nothing, so that none is empty, and then the pids. */
static _Noreturn void keep_groups(int socket, const char *root)
{
	static uint32_t message[1 + MOST_VMS];
	struct hashmap groups = HASHMAP_OF(struct own_group);
	sigset_t all;
	ssize_t size;

	sigfillset(&all);
	sigprocmask(SIG_SETMASK, &all, NULL);
	setsid();
	dup2(socket, STDIN_FILENO);
	close(STDOUT_FILENO);
	close_between(STDERR_FILENO + 1, INT_MAX);
	while ((size = read(STDIN_FILENO, message, sizeof(message))) > 0) {
		follow(&groups, root, message + 1, (size_t)size / sizeof(*message) - 1);
		send(STDIN_FILENO, "", 1, MSG_NOSIGNAL);
	}
	follow(&groups, root, NULL, 0);
	_exit(EXIT_SUCCESS);
}

char *own_groups_start(struct own_groups *groups, const char *root)
{
	char *dir autofree = joined(root, "/mon_groups", "");
	int sockets[2];

	if (!resctrl_monitors(root))
		return xasprintf(
			"--resctrl needs a CPU that monitors its caches, and then: mount -t resctrl resctrl %s",
			root);
	if (faccessat(AT_FDCWD, dir, W_OK, AT_EACCESS))
		return xasprintf("cannot make groups in %s: %s; run as root, or drop --resctrl",
				 dir, strerror(errno));
	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, sockets) ||
	    (groups->child = fork()) < 0) {
		groups->child = 0;
		return xasprintf("cannot start a process for --resctrl: %s", strerror(errno));
	}
	close(sockets[!!groups->child]);
	if (!groups->child)
		keep_groups(sockets[1], root);
	groups->socket = sockets[0];
	return NULL;
}

void own_groups_set(struct own_groups *groups, const uint32_t *pids, size_t n)
{
	uint32_t word = 0;
	struct iovec parts[] = { { &word, sizeof(word) },
				 { (void *)pids, MIN(n, MOST_VMS) * sizeof(*pids) } };

	if (sendmsg(groups->socket, &(struct msghdr){ .msg_iov = parts, .msg_iovlen = 2 },
		    MSG_NOSIGNAL) > 0)
		recv(groups->socket, &word, sizeof(word), 0);
}

void own_groups_stop(struct own_groups *groups)
{
	if (!groups->child)
		return;
	shutdown(groups->socket, SHUT_RDWR);
	close(groups->socket);
	waitpid(groups->child, NULL, 0);
	groups->child = 0;
}
