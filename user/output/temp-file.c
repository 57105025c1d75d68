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

static struct draft *volatile pending;
static pid_t author; /* its children have copies of the list */

/* Safe in a signal handler. */
static void undo(const struct draft *draft)
{
	if (*draft->hidden)
		unlinkat(draft->dir, draft->hidden, 0);
	if (!*draft->earlier && draft->shown)
		unlinkat(draft->dir, draft->name, 0);
	/* Between two links to one file, a rename succeeds and leaves both. */
	if (*draft->earlier &&
	    !renameat(draft->dir, draft->earlier, draft->dir, draft->name))
		unlinkat(draft->dir, draft->earlier, 0);
}

static void undo_all(void)
{
	if (getpid() != author)
		return;
	for (const struct draft *draft = pending; draft; draft = draft->next)
		undo(draft);
}

static void undo_and_die(int signo)
{
	undo_all();
	signal(signo, SIG_DFL);
	raise(signo);
}

static void undo_at_the_end(void)
{
	static const int fatal[] = { SIGHUP,  SIGINT,  SIGQUIT,
				     SIGPIPE, SIGTERM, SIGXFSZ };
	struct sigaction present;

	author = getpid();
	atexit(undo_all);
	for (size_t i = 0; i < ARRAY_SIZE(fatal); i++)
		if (!sigaction(fatal[i], NULL, &present) &&
		    present.sa_handler == SIG_DFL)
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
int draft_create(struct draft *draft, int dir, const char *name, mode_t mode)
{
	const int flags = O_WRONLY | O_CLOEXEC;
	int fd = -1;

	if (!author)
		undo_at_the_end();
	*draft = (struct draft){ .next = pending, .dir = dir, .name = name };
	pending = draft;
	if (!access("/proc/self/fd", F_OK))
		fd = openat(dir, ".", flags | O_TMPFILE, mode);
	if (fd >= 0)
		return fd;
	make_up_name(draft->hidden, sizeof(draft->hidden));
	return openat(dir, draft->hidden, flags | O_CREAT | O_EXCL, mode);
}

int draft_link(struct draft *draft, int fd)
{
	char path[32];

	if (*draft->hidden || draft->shown)
		return 0;
	make_up_name(draft->hidden, sizeof(draft->hidden));
	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	return linkat(AT_FDCWD, path, draft->dir, draft->hidden,
		      AT_SYMLINK_FOLLOW);
}

/* For good, so a signal from now on must not remove it. */
int draft_replace(struct draft *draft)
{
	if (renameat(draft->dir, draft->hidden, draft->dir, draft->name))
		return -1;
	*draft->hidden = '\0';
	return 0;
}

static int show(struct draft *draft)
{
	draft->shown = !draft_replace(draft);
	return draft->shown ? 0 : -1;
}

/* Where there are hard links, the name is never missing. */
int draft_displace(struct draft *draft)
{
	int dir = draft->dir;

	make_up_name(draft->earlier, sizeof(draft->earlier));
	if (linkat(dir, draft->name, dir, draft->earlier, 0) &&
	    renameat(dir, draft->name, dir, draft->earlier)) {
		*draft->earlier = '\0';
		if (errno != ENOENT)
			return -1;
	}
	return show(draft);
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
static int rename_numbered(int dir, const char *from, const char *stem, int n,
			   char **name)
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

int draft_set_aside(struct draft *draft)
{
	char *stem = joined(draft->name, ".old", ""), *name;
	int n = rename_numbered(draft->dir, draft->name, stem, 0, &name);

	draft->sets_aside = n >= 0;
	if (draft->sets_aside)
		snprintf(draft->earlier, sizeof(draft->earlier), "%s", name);
	free(name);
	free(stem);
	return n < 0 ? -1 : show(draft);
}

int draft_number(struct draft *draft)
{
	char *name;
	int n = rename_numbered(draft->dir, draft->hidden, draft->name, 1,
				&name);

	free(name);
	return n;
}

static void forget(struct draft *draft)
{
	struct draft *volatile *link = &pending;

	while (*link != draft)
		link = &(*link)->next;
	*link = draft->next;
	draft->name = NULL;
}

void draft_commit(struct draft *draft)
{
	forget(draft);
	if (*draft->earlier && !draft->sets_aside)
		unlinkat(draft->dir, draft->earlier, 0);
}

void draft_discard(struct draft *draft)
{
	if (!draft->name)
		return;
	undo(draft);
	forget(draft);
}
