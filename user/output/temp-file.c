// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <unistd.h>

#include "temp-file.h"
#include "util/util.h"

static struct temp_file *volatile pending;
static pid_t author; /* its children have copies of the list */

/* Safe in a signal handler. */
static void undo(const struct temp_file *temp)
{
	if (*temp->hidden)
		unlinkat(temp->dir, temp->hidden, 0);
	if (!*temp->earlier && temp->shown)
		unlinkat(temp->dir, temp->name, 0);
	/* Between two links to one file, a rename succeeds and leaves both. */
	if (*temp->earlier && !renameat(temp->dir, temp->earlier, temp->dir, temp->name))
		unlinkat(temp->dir, temp->earlier, 0);
}

static void undo_all(void)
{
	if (getpid() != author)
		return;
	for (const struct temp_file *temp = pending; temp; temp = temp->next)
		undo(temp);
}

static void undo_and_die(int signo)
{
	undo_all();
	signal(signo, SIG_DFL);
	raise(signo);
}

static void undo_at_the_end(void)
{
	static const int fatal[] = { SIGHUP, SIGINT, SIGQUIT, SIGPIPE, SIGTERM, SIGXFSZ };
	struct sigaction present;

	author = getpid();
	atexit(undo_all);
	for (size_t i = 0; i < ARRAY_SIZE(fatal); i++)
		if (!sigaction(fatal[i], NULL, &present) && present.sa_handler == SIG_DFL)
			signal(fatal[i], undo_and_die);
}

/* Nobody can take it first, and node_exporter reads only *.prom. */
static void make_up_name(char *name, size_t size)
{
	uint64_t n;

	if (getrandom(&n, sizeof(n), GRND_NONBLOCK) != sizeof(n))
		n = clock_ns(CLOCK_REALTIME);
	snprintf(name, size, ".pmcread-%016" PRIx64, n);
}

/* A file with no name is gone even after SIGKILL, but NFS and FAT have none. */
int temp_file_create(struct temp_file *temp, int dir, const char *name, mode_t mode)
{
	const int flags = O_WRONLY | O_CLOEXEC;
	int fd = -1;

	if (!author)
		undo_at_the_end();
	*temp = (struct temp_file){ .next = pending, .dir = dir, .name = name };
	pending = temp;
	if (!access("/proc/self/fd", F_OK))
		fd = openat(dir, ".", flags | O_TMPFILE, mode);
	if (fd >= 0)
		return fd;
	make_up_name(temp->hidden, sizeof(temp->hidden));
	return openat(dir, temp->hidden, flags | O_CREAT | O_EXCL, mode);
}

int temp_file_link(struct temp_file *temp, int fd)
{
	char path[32];

	if (*temp->hidden || temp->shown)
		return 0;
	make_up_name(temp->hidden, sizeof(temp->hidden));
	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	return linkat(AT_FDCWD, path, temp->dir, temp->hidden, AT_SYMLINK_FOLLOW);
}

/* For good, so a signal from now on must not remove it. */
int temp_file_replace(struct temp_file *temp)
{
	if (renameat(temp->dir, temp->hidden, temp->dir, temp->name))
		return -1;
	*temp->hidden = '\0';
	return 0;
}

static int show(struct temp_file *temp)
{
	temp->shown = !temp_file_replace(temp);
	return temp->shown ? 0 : -1;
}

/* Where there are hard links, the name is never missing. */
int temp_file_displace(struct temp_file *temp)
{
	int dir = temp->dir;

	make_up_name(temp->earlier, sizeof(temp->earlier));
	if (linkat(dir, temp->name, dir, temp->earlier, 0) &&
	    renameat(dir, temp->name, dir, temp->earlier)) {
		*temp->earlier = '\0';
		if (errno != ENOENT)
			return -1;
	}
	return show(temp);
}

/* NFS, among others, does not know the flag. */
static int rename_if_free(int dir, const char *from, const char *to)
{
	if (!renameat2(dir, from, dir, to, RENAME_NOREPLACE))
		return 0;
	if (errno != EINVAL || linkat(dir, from, dir, to, 0))
		return -1;
	return unlinkat(dir, from, 0);
}

/* To the first free name of STEM.@n, STEM.@n+1 and so on, where 0 is STEM itself. */
static int rename_numbered(int dir, const char *from, const char *stem, int n, char **name)
{
	for (;; n++) {
		*name = n ? xasprintf("%s.%d", stem, n) : xstrdup(stem);
		if (!rename_if_free(dir, from, *name))
			return n;
		if (errno != EEXIST)
			return -1;
		free(*name);
	}
}

int temp_file_set_aside(struct temp_file *temp)
{
	char *stem autofree = joined(temp->name, ".old", ""), *name autofree = NULL;
	int n = rename_numbered(temp->dir, temp->name, stem, 0, &name);

	temp->sets_aside = n >= 0;
	if (temp->sets_aside)
		snprintf(temp->earlier, sizeof(temp->earlier), "%s", name);
	return n < 0 ? -1 : show(temp);
}

int temp_file_number(struct temp_file *temp)
{
	char *name autofree = NULL;

	return rename_numbered(temp->dir, temp->hidden, temp->name, 1, &name);
}

static void forget(struct temp_file *temp)
{
	struct temp_file *volatile *link = &pending;

	while (*link != temp)
		link = &(*link)->next;
	*link = temp->next;
	temp->name = NULL;
}

void temp_file_commit(struct temp_file *temp)
{
	forget(temp);
	if (*temp->earlier && !temp->sets_aside)
		unlinkat(temp->dir, temp->earlier, 0);
}

void temp_file_discard(struct temp_file *temp)
{
	if (!temp->name)
		return;
	undo(temp);
	forget(temp);
}
