// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "destination.h"
#include "lib/format.h"
#include "view/text.h"

/* Samples hold the kernel's addresses. */
#define PRIVATE 0600

bool holds_recording(const char *path)
{
	struct file_header header = { 0 };
	struct stat found;
	bool holds;
	int fd;

	if (stat(path, &found) || !S_ISREG(found.st_mode))
		return false;
	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return false;
	holds = read(fd, &header, sizeof(header)) > 0 &&
		!memcmp(header.magic, FILE_MAGIC, sizeof(header.magic));
	close(fd);
	return holds;
}

static char *cannot(const char *verb, const char *path)
{
	return xasprintf("cannot %s %s: %s; choose another place with -o", verb,
			 path, strerror(errno));
}

/* NFS, among others, does not know the flag. */
static int rename_if_free(const char *from, const char *to)
{
	if (!renameat2(AT_FDCWD, from, AT_FDCWD, to, RENAME_NOREPLACE))
		return 0;
	if (errno != EINVAL || link(from, to))
		return -1;
	return unlink(from);
}

/* To the first free name of STEM.@n, STEM.@n+1 and so on, where 0 is STEM itself. */
static char *rename_numbered(const char *from, const char *stem, unsigned int n,
			     char **name)
{
	for (;; n++) {
		*name = n ? xasprintf("%s.%u", stem, n) : xstrdup(stem);
		if (!rename_if_free(from, *name))
			return NULL;
		if (errno != EEXIST)
			return cannot("rename", from);
		free(*name);
	}
}

static char *set_aside(const char *path, const struct stat *found)
{
	char *stem, *name, *error;

	if (!found->st_size)
		return unlink(path) ? cannot("replace", path) : NULL;
	stem = xasprintf("%s.old", path);
	error = rename_numbered(path, stem, 0, &name);
	if (!error)
		notice("%s was there already, and is now %s", path, name);
	free(name);
	free(stem);
	return error;
}

/* A pipe, a device, or a link such as /dev/stdout: it has to stay what it is. */
static char *open_in_place(const char *path, int *fd)
{
	struct stat target;

	*fd = strcmp(path, "-") != 0 ?
		      open(path, O_WRONLY | O_CLOEXEC | O_NOCTTY) :
		      fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
	if (*fd < 0 || fstat(*fd, &target))
		return cannot("write to", path);
	if (isatty(*fd))
		return xstrdup(
			"a recording is not for a terminal; pipe it to pmcread dump -i -, or name a file with -o");
	if (!S_ISREG(target.st_mode))
		return NULL;
	if (target.st_size)
		return xasprintf(
			"-o %s leads to a file that is not empty; name the file itself, and it will be kept",
			path);
	fchmod(*fd, PRIVATE);
	return NULL;
}

char *destination_open(const char *path, int *fd)
{
	struct stat found;
	bool exists = !lstat(path, &found);
	char *error;

	*fd = -1;
	if (!strcmp(path, "-") || (exists && !S_ISREG(found.st_mode)))
		return open_in_place(path, fd);
	error = exists ? set_aside(path, &found) : NULL;
	if (error)
		return error;
	*fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, PRIVATE);
	return *fd < 0 ? cannot("create", path) : NULL;
}

char *destination_open_draft(const char *path, int *fd, char **draft)
{
	const char *base = strrchr(path, '/');

	base = base ? base + 1 : path;
	*draft = xasprintf("%.*s.%s.XXXXXX", (int)(base - path), path, base);
	*fd = mkostemp(*draft, O_CLOEXEC);
	return *fd < 0 ? cannot("create a file beside", path) : NULL;
}

char *destination_publish(const char *path, const char *draft, char **name)
{
	return rename_numbered(draft, path, 1, name);
}
