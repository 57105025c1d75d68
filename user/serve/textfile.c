// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "exposition.h"
#include "textfile.h"
#include "util/util.h"

/* Whatever the umask: its reader is another user. */
#define MODE 0644

static char *cannot_write(const char *path, int error)
{
	return xasprintf(
		"cannot write to %s: %s; %s", path, strerror(error),
		error == EACCES || error == EPERM ?
			"let the exporter's user write to that directory, or choose one who may with --user" :
			"mend that, or choose another place with -o");
}

char *textfile_open(struct textfile *file, const char *path)
{
	const char *slash = strrchr(path, '/');
	const char *name = slash ? slash + 1 : path;
	char *dir = xasprintf("%.*s.", (int)(name - path), path);
	struct stat found;
	int error;

	file->dir = open(dir, O_PATH | O_DIRECTORY | O_CLOEXEC);
	error = errno;
	free(dir);
	if (file->dir < 0)
		return cannot_write(path, error);
	file->path = path;
	file->name = name;
	/* node_exporter reads only *.prom. */
	file->draft = xasprintf(".pmcread-%d.tmp", getpid());
	if (fstat(file->dir, &file->dir_status))
		return cannot_write(path, errno);
	if (*name && strcmp(path, "-") != 0 &&
	    (fstatat(file->dir, name, &found, AT_SYMLINK_NOFOLLOW) ||
	     S_ISREG(found.st_mode)))
		return NULL;
	return xasprintf(
		"serve replaces its file again and again, and '%s' is no plain file; give -o one such as DIR/pmcmod.prom",
		path);
}

/* Returns 0 or an errno. */
static int write_page(int fd, struct page *page)
{
	struct exposition *text = exposition_new(page, DIALECT_PROMETHEUS);
	char block[64 * 1024];
	int error = 0;
	size_t n;

	while (!error && (n = exposition_read(text, block, sizeof(block)))) {
		for (size_t done = 0; !error && done < n;) {
			ssize_t written = write(fd, block + done, n - done);

			if (written < 0)
				error = errno;
			else
				done += (size_t)written;
		}
	}
	exposition_free(text);
	return error;
}

/* No fsync(): the counting would wait for the disk, and a crash voids the page anyway. */
char *textfile_write(const struct textfile *file, struct page *page)
{
	int fd, error;

	unlinkat(file->dir, file->draft, 0);
	fd = openat(file->dir, file->draft,
		    O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, MODE);
	if (fd < 0)
		return cannot_write(file->path, errno);
	error = fchmod(fd, MODE) ? errno : write_page(fd, page);
	if (close(fd) && !error)
		error = errno;
	if (!error && renameat(file->dir, file->draft, file->dir, file->name))
		error = errno;
	if (!error)
		return NULL;
	unlinkat(file->dir, file->draft, 0);
	return cannot_write(file->path, error);
}

void textfile_close(struct textfile *file)
{
	if (file->path)
		close(file->dir);
	free(file->draft);
}
