// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "output-dir.h"
#include "util/util.h"

char *output_dir_open(struct output_dir *dir_out, const char *path)
{
	size_t len = strlen(path);

	while (len > 1 && path[len - 1] == '/')
		len--;
	*dir_out = (struct output_dir){ .path = must(strndup(path, len)), .fd = -1 };
	return output_file_refusal(
		path, safe_path_resolve(&dir_out->resolved, AT_FDCWD, dir_out->path, true) ?:
			      safe_path_check(&dir_out->resolved));
}

/* Another user may have taken the name since it was checked. */
static char *enter(struct output_dir *dir_out)
{
	struct safe_path *resolved = &dir_out->resolved;

	dir_out->created = !mkdirat(resolved->dir, resolved->name, 0700);
	if (!dir_out->created && errno != EEXIST)
		return xstrdup(strerror(errno));
	dir_out->fd = openat(resolved->dir, resolved->name,
			     O_PATH | O_DIRECTORY | O_CLOEXEC |
				     (resolved->through_proc ? 0 : O_NOFOLLOW));
	if (dir_out->fd < 0 || fstat(dir_out->fd, &resolved->found))
		return xstrdup(strerror(errno));
	return dir_out->created ? NULL : safe_path_check(resolved);
}

static char *close_last(struct output_dir *dir_out)
{
	return dir_out->n ? output_file_close(dir_out->files[dir_out->n - 1]) : NULL;
}

char *output_dir_add(struct output_dir *dir_out, const char *name, FILE **file)
{
	char *error = close_last(dir_out), *path;
	struct output_file *to;

	if (!error && dir_out->fd < 0)
		error = output_file_refusal(dir_out->path, enter(dir_out));
	if (error)
		return error;
	to = xcalloc(1, sizeof(*to));
	dir_out->files = grow(dir_out->files, dir_out->n, sizeof(void *));
	dir_out->files[dir_out->n++] = to;
	path = joined(dir_out->path, "/", name);
	error = output_file_open_at(to, dir_out->fd, name, path, CONTENT_EXPORT);
	*file = to->file;
	free(path);
	return error;
}

char *output_dir_commit(struct output_dir *dir_out)
{
	char *error = close_last(dir_out);

	for (size_t i = 0; !error && i < dir_out->n; i++)
		error = output_file_show(dir_out->files[i]);
	for (size_t i = dir_out->n; !error && i--;)
		error = output_file_commit(dir_out->files[i]);
	dir_out->created &= !!error;
	return error;
}

void output_dir_free(struct output_dir *dir_out)
{
	if (!dir_out->path)
		return;
	while (dir_out->n--) {
		output_file_free(dir_out->files[dir_out->n]);
		free(dir_out->files[dir_out->n]);
	}
	if (dir_out->fd >= 0)
		close(dir_out->fd);
	if (dir_out->created)
		unlinkat(dir_out->resolved.dir, dir_out->resolved.name, AT_REMOVEDIR);
	safe_path_free(&dir_out->resolved);
	free(dir_out->files);
	free(dir_out->path);
}
