// SPDX-License-Identifier: GPL-2.0-only
/*
 * The kernel's fs.protected_* settings do not do for this: they may be off, and
 * they cover only sticky directories.
 */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/magic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "safe-path.h"
#include "util/util.h"

#define MAX_LINKS 40
#define HANDLE (O_PATH | O_CLOEXEC)

/* In a user namespace root may have another number, but it still owns "/". */
static bool is_trusted(uid_t uid)
{
	const char *sudo = getenv("SUDO_UID");
	struct stat root;
	uint64_t invoker;

	return !uid || uid == geteuid() ||
	       (sudo && parse_number(sudo, 0, UINT32_MAX, &invoker) && uid == invoker) ||
	       (!stat("/", &root) && uid == root.st_uid);
}

static bool is_shared(int dir)
{
	struct stat found;

	return fstatat(dir, ".", &found, 0) || !is_trusted(found.st_uid) ||
	       found.st_mode & (S_IWGRP | S_IWOTH);
}

static const char *noun_for(mode_t mode)
{
	return S_ISLNK(mode)  ? "link" :
	       S_ISDIR(mode)  ? "directory" :
	       S_ISFIFO(mode) ? "FIFO" :
				"file";
}

/* Only root can make a device. A hard link does not show who made it. */
char *safe_path_check(const struct safe_path *resolved)
{
	const struct stat *found = &resolved->found;
	mode_t mode = found->st_mode;

	if (!mode)
		return NULL;
	if (!is_trusted(found->st_uid) && !S_ISCHR(mode) && !S_ISBLK(mode))
		return xasprintf("the %s '%s' belongs to another user (uid %u)", noun_for(mode),
				 resolved->name, found->st_uid);
	if (!S_ISDIR(mode) && found->st_nlink > 1 && is_shared(resolved->dir))
		return xasprintf(
			"'%s' is a hard link, in a directory where another user could have made it",
			resolved->name);
	return NULL;
}

static char *failure(void)
{
	return xstrdup(strerror(errno));
}

static bool enter(struct safe_path *resolved, const char *name, int flags)
{
	int dir = openat(resolved->dir, name, HANDLE | O_DIRECTORY | flags);

	if (dir < 0)
		return false;
	if (resolved->owns_dir)
		close(resolved->dir);
	resolved->dir = dir;
	resolved->owns_dir = true;
	return true;
}

/* The text of a link in /proc need not be a path, so the kernel follows those. */
static char *follow_link(struct safe_path *resolved, int link, const char *rest, char **next)
{
	char target[PATH_MAX] = "";
	struct statfs system;

	if (fstatfs(link, &system))
		return failure();
	if (system.f_type != PROC_SUPER_MAGIC) {
		if (readlinkat(link, "", target, sizeof(target) - 1) < 0)
			return failure();
		*next = joined(target, rest, "");
	} else if (*rest) {
		if (!enter(resolved, resolved->name, 0))
			return failure();
		*next = joined(".", rest, "");
	} else {
		if (fstatat(resolved->dir, resolved->name, &resolved->found, 0))
			return failure();
		resolved->through_proc = true;
	}
	return NULL;
}

/* Goes as far as the end, or a link. In that case @next is the path to go on with. */
static char *walk_to_link(struct safe_path *resolved, const char *path, bool follow, char **next)
{
	char *why = NULL;
	int handle;

	if (*path == '/' && !enter(resolved, "/", 0))
		return failure();
	do {
		size_t len;

		path += strspn(path, "/");
		len = strcspn(path, "/");
		free(resolved->name);
		resolved->name = len ? must(strndup(path, len)) : xstrdup(".");
		path += len;
	} while (*path && enter(resolved, resolved->name, O_NOFOLLOW));

	resolved->found = (struct stat){ 0 };
	handle = openat(resolved->dir, resolved->name, HANDLE | O_NOFOLLOW);
	if (handle < 0)
		return errno == ENOENT && !*path ? NULL : failure();
	if (fstat(handle, &resolved->found))
		why = failure();
	else if (S_ISLNK(resolved->found.st_mode) && (follow || *path))
		why = safe_path_check(resolved) ?: follow_link(resolved, handle, path, next);
	else if (*path)
		why = xstrdup(strerror(ENOTDIR));
	close(handle);
	return why;
}

char *safe_path_resolve(struct safe_path *resolved, int dir, const char *path, bool follow)
{
	char *rest = xstrdup(path), *why = NULL;

	*resolved = (struct safe_path){ .dir = dir };
	for (int links = 0; rest; links++) {
		char *next = NULL;

		if (!*rest || links > MAX_LINKS)
			why = xstrdup(strerror(*rest ? ELOOP : ENOENT));
		else
			why = walk_to_link(resolved, rest, follow, &next);
		free(rest);
		rest = next;
	}
	return why;
}

void safe_path_free(struct safe_path *resolved)
{
	if (resolved->owns_dir)
		close(resolved->dir);
	free(resolved->name);
	*resolved = (struct safe_path){ 0 };
}
