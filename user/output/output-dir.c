// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "output-dir.h"
#include "util/util.h"

char *folder_open(struct folder *folder, const char *path)
{
	size_t len = strlen(path);

	while (len > 1 && path[len - 1] == '/')
		len--;
	*folder = (struct folder){ .path = must(strndup(path, len)), .fd = -1 };
	return destination_refusal(
		path, walk_path(&folder->walk, AT_FDCWD, folder->path, true) ?:
			      walk_check(&folder->walk));
}

/* Another user may have taken the name since it was checked. */
static char *enter(struct folder *folder)
{
	struct walk *walk = &folder->walk;

	folder->created = !mkdirat(walk->dir, walk->name, 0700);
	if (!folder->created && errno != EEXIST)
		return xstrdup(strerror(errno));
	folder->fd = openat(walk->dir, walk->name,
			    O_PATH | O_DIRECTORY | O_CLOEXEC |
				    (walk->through_proc ? 0 : O_NOFOLLOW));
	if (folder->fd < 0 || fstat(folder->fd, &walk->found))
		return xstrdup(strerror(errno));
	return folder->created ? NULL : walk_check(walk);
}

static char *close_last(struct folder *folder)
{
	return folder->n ? destination_close(folder->files[folder->n - 1]) :
			   NULL;
}

char *folder_add(struct folder *folder, const char *name, FILE **file)
{
	char *error = close_last(folder), *path;
	struct destination *to;

	if (!error && folder->fd < 0)
		error = destination_refusal(folder->path, enter(folder));
	if (error)
		return error;
	to = xcalloc(1, sizeof(*to));
	folder->files = grow(folder->files, folder->n, sizeof(void *));
	folder->files[folder->n++] = to;
	path = joined(folder->path, "/", name);
	error = destination_open_at(to, folder->fd, name, path, CONTENT_EXPORT);
	*file = to->file;
	free(path);
	return error;
}

char *folder_commit(struct folder *folder)
{
	char *error = close_last(folder);

	for (size_t i = 0; !error && i < folder->n; i++)
		error = destination_show(folder->files[i]);
	for (size_t i = folder->n; !error && i--;)
		error = destination_commit(folder->files[i]);
	folder->created &= !!error;
	return error;
}

void folder_free(struct folder *folder)
{
	if (!folder->path)
		return;
	while (folder->n--) {
		destination_free(folder->files[folder->n]);
		free(folder->files[folder->n]);
	}
	if (folder->fd >= 0)
		close(folder->fd);
	if (folder->created)
		unlinkat(folder->walk.dir, folder->walk.name, AT_REMOVEDIR);
	walk_free(&folder->walk);
	free(folder->files);
	free(folder->path);
}
