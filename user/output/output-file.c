// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "lib/format.h"
#include "output-file.h"
#include "stall.h"
#include "util/text.h"

#define PRIVATE 0600
#define PUBLIC 0644

static bool holds_recording(int dir, const char *path)
{
	struct file_header header = { 0 };
	int fd = open_regular_at(dir, path, 0);
	bool holds;

	if (fd < 0)
		return false;
	holds = read(fd, &header, sizeof(header)) > 0 &&
		!memcmp(header.magic, FILE_MAGIC, sizeof(header.magic));
	close(fd);
	return holds;
}

char *output_file_spare_recording(const char *path)
{
	if (!strcmp(path, "-") || !holds_recording(AT_FDCWD, path))
		return NULL;
	return xasprintf(
		"-o would replace the recording in %s; choose another file, or read it with -i",
		path);
}

char *output_file_refusal(const char *path, char *cause)
{
	char *error = NULL;

	if (cause)
		error = xasprintf(
			"cannot write to %s: %s; fix that, or choose another place with -o", path,
			cause);
	free(cause);
	return error;
}

static char *cannot_write(const struct output_file *to)
{
	if (to->content == CONTENT_METRICS && (errno == EACCES || errno == EPERM))
		return xasprintf(
			"cannot write to %s: %s; let the exporter's user write to that directory, or choose one who may with --user",
			to->path, strerror(errno));
	return output_file_refusal(to->path, xstrdup(stall_strerror(errno)));
}

static bool is_text(const struct output_file *to)
{
	return to->content == CONTENT_COUNTS || to->content == CONTENT_SAMPLES;
}

static bool is_same(const struct stat *a, const struct stat *b)
{
	return a->st_dev == b->st_dev && a->st_ino == b->st_ino && a->st_uid == b->st_uid;
}

/* Takes over @fd, which is of something that has to stay what it is. */
static char *use_in_place(struct output_file *to, int fd)
{
	struct stat target;

	if (fd < 0)
		return cannot_write(to);
	to->file = fdopen(fd, "w");
	if (!to->file) {
		close(fd);
		errno = EBADF;
		return cannot_write(to);
	}
	if (to->content == CONTENT_RECORDING && isatty(fd))
		return xstrdup(
			"a recording is not for a terminal; pipe it to pmcread dump -i -, or name a file with -o");
	if (is_text(to) || fstat(fd, &target) || !S_ISREG(target.st_mode))
		return NULL;
	if (target.st_size)
		return xasprintf(
			"-o %s leads to a file that is not empty; name the file itself, and it will be kept",
			to->path);
	fchmod(fd, PRIVATE);
	return NULL;
}

static char *use_descriptor(struct output_file *to, int fd)
{
	return use_in_place(to, fcntl(fd, F_DUPFD_CLOEXEC, 0));
}

/* /dev/stdout, say, or a process substitution. Whoever owns it, the caller chose it. */
static int inherited(const struct safe_path *resolved)
{
	struct stat ours;
	uint64_t fd;

	if (resolved->through_proc && parse_number(resolved->name, 0, INT_MAX, &fd) &&
	    !fstat((int)fd, &ours) && is_same(&ours, &resolved->found))
		return (int)fd;
	return -1;
}

static char *open_in_place(struct output_file *to)
{
	const struct safe_path *resolved = &to->resolved;
	struct stat opened;
	int fd =
		openat(resolved->dir, resolved->name,
		       O_WRONLY | O_CLOEXEC | O_NOCTTY | (resolved->through_proc ? 0 : O_NOFOLLOW));

	if (fd >= 0 && (fstat(fd, &opened) || !is_same(&opened, &resolved->found))) {
		close(fd);
		return output_file_refusal(to->path, xstrdup("it was swapped while it was opened"));
	}
	to->overwrites = is_text(to) && S_ISREG(resolved->found.st_mode);
	return use_in_place(to, fd);
}

/* Not one that is write-protected, root's, in a closed directory, or a container's mount. */
static bool can_replace(const struct safe_path *resolved)
{
	struct statx more;

	return (!geteuid() || resolved->found.st_uid == geteuid()) &&
	       !faccessat(resolved->dir, resolved->name, W_OK, AT_EACCESS) &&
	       !faccessat(resolved->dir, ".", W_OK, AT_EACCESS) &&
	       (statx(resolved->dir, resolved->name, AT_SYMLINK_NOFOLLOW, 0, &more) ||
		!(more.stx_attributes & STATX_ATTR_MOUNT_ROOT));
}

/* Its first block is taken now, so that a full disk shows before anything is done. */
static char *open_temp(struct output_file *to)
{
	const struct stat *earlier = &to->resolved.found;
	bool by_umask = to->content == CONTENT_COUNTS && !earlier->st_mode;
	int fd = temp_file_create(&to->temp, to->resolved.dir, to->resolved.name,
				  by_umask ? 0666 : PRIVATE);

	if (fd < 0)
		return cannot_write(to);
	to->file = must(fdopen(fd, "w"));
	if (fallocate(fd, FALLOC_FL_KEEP_SIZE, 0, 1) && (errno == ENOSPC || errno == EDQUOT))
		return cannot_write(to);
	if (to->content == CONTENT_METRICS && fchmod(fd, PUBLIC))
		return cannot_write(to);
	return NULL;
}

/* A file system may give all that we create to someone else, as NFS does with root's. */
static char *check_earlier(const struct output_file *to)
{
	struct safe_path earlier = to->resolved;
	struct stat ours;

	if (!fstat(fileno(to->file), &ours) && ours.st_uid == earlier.found.st_uid)
		earlier.found.st_uid = geteuid();
	return output_file_refusal(to->path, safe_path_check(&earlier));
}

static char *open_replacement(struct output_file *to)
{
	const struct stat *earlier = &to->resolved.found;
	char *error = open_temp(to) ?: check_earlier(to);
	mode_t mode = earlier->st_mode & ACCESSPERMS;

	if (error || !is_text(to) || !earlier->st_mode)
		return error;
	if (fchown(fileno(to->file), earlier->st_uid, earlier->st_gid))
		mode &= ~(mode_t)S_IRWXG;
	fchmod(fileno(to->file), mode);
	return NULL;
}

char *output_file_open_at(struct output_file *to, int dir, const char *name, const char *path,
			  enum content content)
{
	const struct safe_path *resolved = &to->resolved;
	char *cause;
	bool plain;

	*to = (struct output_file){ .path = xstrdup(path), .content = content };
	cause = safe_path_resolve(&to->resolved, dir, name, true);
	if (cause)
		return output_file_refusal(path, cause);
	plain = safe_path_is_plain(resolved);
	if (content == CONTENT_METRICS && !plain)
		return output_file_refusal(path, xstrdup("it is no plain file"));
	if (inherited(resolved) >= 0)
		return use_descriptor(to, inherited(resolved));

	cause = safe_path_check(resolved);
	if (!plain)
		return output_file_refusal(path, cause) ?: open_in_place(to);
	if (!cause && resolved->found.st_mode && is_text(to) && !can_replace(resolved))
		return open_in_place(to);
	free(cause);
	return open_replacement(to);
}

char *output_file_open(struct output_file *to, const char *path, enum content content)
{
	if (strcmp(path, "-") != 0)
		return output_file_open_at(to, AT_FDCWD, path, path, content);
	*to = (struct output_file){ .path = xstrdup(path), .content = content };
	return use_descriptor(to, STDOUT_FILENO);
}

/* By what has the name now: the run may have taken hours. */
static bool must_set_aside(const struct output_file *to)
{
	const struct safe_path *resolved = &to->resolved;
	struct stat earlier;

	if (fstatat(resolved->dir, resolved->name, &earlier, AT_SYMLINK_NOFOLLOW) ||
	    !S_ISREG(earlier.st_mode) || !earlier.st_size)
		return false;
	return to->content == CONTENT_EXPORT || to->content == CONTENT_RECORDING ||
	       holds_recording(resolved->dir, resolved->name);
}

static char *take_name(struct output_file *to, int (*take)(struct temp_file *temp))
{
	struct temp_file *temp = &to->temp;

	if (!temp->name || temp->shown)
		return NULL;
	if ((to->file && temp_file_link(temp, fileno(to->file))) ||
	    (must_set_aside(to) ? temp_file_set_aside(temp) : take(temp)))
		return cannot_write(to);
	return NULL;
}

char *output_file_show(struct output_file *to)
{
	return take_name(to, temp_file_displace);
}

static int cut_off_the_rest(const struct output_file *to)
{
	return to->overwrites ? ftruncate(fileno(to->file), ftello(to->file)) : 0;
}

/* Some file systems tell of a full disk only at the close. */
char *output_file_close(struct output_file *to)
{
	FILE *file = to->file;

	if (!file)
		return NULL;
	if (fflush(file) || ferror(file) || cut_off_the_rest(to) ||
	    (to->temp.name && temp_file_link(&to->temp, fileno(file))))
		return cannot_write(to);
	to->file = NULL;
	return fclose(file) ? cannot_write(to) : NULL;
}

static void tell_of_earlier(const struct output_file *to)
{
	const char *last = basename(to->path);

	if (!strcmp(last, to->resolved.name))
		notice("%s was there already, and is now %.*s%s", to->path, (int)(last - to->path),
		       to->path, to->temp.earlier);
	else
		notice("%s leads to %s, which was there already, and is now %s", to->path,
		       to->resolved.name, to->temp.earlier);
}

char *output_file_commit(struct output_file *to)
{
	char *error = take_name(to, temp_file_replace);

	if (!error && to->file && cut_off_the_rest(to))
		error = cannot_write(to);
	if (error || !to->temp.name)
		return error;
	temp_file_commit(&to->temp);
	if (to->temp.sets_aside)
		tell_of_earlier(to);
	return NULL;
}

void output_file_free(struct output_file *to)
{
	if (to->overwrites && to->file && ftello(to->file) > 0)
		cut_off_the_rest(to);
	if (to->file)
		fclose(to->file);
	temp_file_discard(&to->temp);
	safe_path_free(&to->resolved);
	free(to->path);
	*to = (struct output_file){ 0 };
}

char *output_file_open_numbered(struct output_file *to, const char *path)
{
	*to = (struct output_file){ .path = xstrdup(path), .content = CONTENT_RECORDING };
	return output_file_refusal(path, safe_path_resolve(&to->resolved, AT_FDCWD, path, false)) ?:
		       open_temp(to);
}

char *output_file_commit_numbered(struct output_file *to)
{
	char *error = output_file_close(to), *stem = to->path;
	int n;

	if (error)
		return error;
	n = temp_file_number(&to->temp);
	if (n < 0)
		return cannot_write(to);
	temp_file_commit(&to->temp);
	to->path = xasprintf("%s.%d", stem, n);
	free(stem);
	return NULL;
}
