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

char *destination_spare_recording(const char *path)
{
	if (!strcmp(path, "-") || !holds_recording(AT_FDCWD, path))
		return NULL;
	return xasprintf(
		"-o would replace the recording in %s; choose another file, or read it with -i",
		path);
}

char *destination_refusal(const char *path, char *cause)
{
	char *error = NULL;

	if (cause)
		error = xasprintf(
			"cannot write to %s: %s; mend that, or choose another place with -o",
			path, cause);
	free(cause);
	return error;
}

static char *cannot_write(const struct destination *to)
{
	if (to->content == CONTENT_METRICS &&
	    (errno == EACCES || errno == EPERM))
		return xasprintf(
			"cannot write to %s: %s; let the exporter's user write to that directory, or choose one who may with --user",
			to->path, strerror(errno));
	return destination_refusal(to->path, xstrdup(stall_strerror(errno)));
}

static bool is_text(const struct destination *to)
{
	return to->content == CONTENT_COUNTS || to->content == CONTENT_SAMPLES;
}

static bool is_same(const struct stat *a, const struct stat *b)
{
	return a->st_dev == b->st_dev && a->st_ino == b->st_ino &&
	       a->st_uid == b->st_uid;
}

/* Takes over @fd, which is of something that has to stay what it is. */
static char *use_in_place(struct destination *to, int fd)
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

static char *use_descriptor(struct destination *to, int fd)
{
	return use_in_place(to, fcntl(fd, F_DUPFD_CLOEXEC, 0));
}

/* /dev/stdout, say, or a process substitution. Whoever owns it, the caller chose it. */
static int inherited(const struct walk *walk)
{
	struct stat ours;
	uint64_t fd;

	if (walk->through_proc && parse_number(walk->name, 0, INT_MAX, &fd) &&
	    !fstat((int)fd, &ours) && is_same(&ours, &walk->found))
		return (int)fd;
	return -1;
}

static char *open_in_place(struct destination *to)
{
	const struct walk *walk = &to->walk;
	struct stat opened;
	int fd = openat(walk->dir, walk->name,
			O_WRONLY | O_CLOEXEC | O_NOCTTY |
				(walk->through_proc ? 0 : O_NOFOLLOW));

	if (fd >= 0 &&
	    (fstat(fd, &opened) || !is_same(&opened, &walk->found))) {
		close(fd);
		return destination_refusal(
			to->path,
			xstrdup("it was swapped while it was opened"));
	}
	to->overwrites = is_text(to) && S_ISREG(walk->found.st_mode);
	return use_in_place(to, fd);
}

/* Not one that is write-protected, root's, in a closed directory, or a container's mount. */
static bool can_replace(const struct walk *walk)
{
	struct statx more;

	return (!geteuid() || walk->found.st_uid == geteuid()) &&
	       !faccessat(walk->dir, walk->name, W_OK, AT_EACCESS) &&
	       !faccessat(walk->dir, ".", W_OK, AT_EACCESS) &&
	       (statx(walk->dir, walk->name, AT_SYMLINK_NOFOLLOW, 0, &more) ||
		!(more.stx_attributes & STATX_ATTR_MOUNT_ROOT));
}

/* Its first block is taken now, so that a full disk shows before anything is done. */
static char *open_draft(struct destination *to)
{
	const struct stat *earlier = &to->walk.found;
	bool by_umask = to->content == CONTENT_COUNTS && !earlier->st_mode;
	int fd = draft_create(&to->draft, to->walk.dir, to->walk.name,
			      by_umask ? 0666 : PRIVATE);

	if (fd < 0)
		return cannot_write(to);
	to->file = must(fdopen(fd, "w"));
	if (fallocate(fd, FALLOC_FL_KEEP_SIZE, 0, 1) &&
	    (errno == ENOSPC || errno == EDQUOT))
		return cannot_write(to);
	if (to->content == CONTENT_METRICS && fchmod(fd, PUBLIC))
		return cannot_write(to);
	return NULL;
}

/* A file system may give all that we create to someone else, as NFS does with root's. */
static char *check_earlier(const struct destination *to)
{
	struct walk earlier = to->walk;
	struct stat ours;

	if (!fstat(fileno(to->file), &ours) &&
	    ours.st_uid == earlier.found.st_uid)
		earlier.found.st_uid = geteuid();
	return destination_refusal(to->path, walk_check(&earlier));
}

static char *open_replacement(struct destination *to)
{
	const struct stat *earlier = &to->walk.found;
	char *error = open_draft(to) ?: check_earlier(to);
	mode_t mode = earlier->st_mode & ACCESSPERMS;

	if (error || !is_text(to) || !earlier->st_mode)
		return error;
	if (fchown(fileno(to->file), earlier->st_uid, earlier->st_gid))
		mode &= ~(mode_t)S_IRWXG;
	fchmod(fileno(to->file), mode);
	return NULL;
}

char *destination_open_at(struct destination *to, int dir, const char *name,
			  const char *path, enum content content)
{
	const struct walk *walk = &to->walk;
	char *cause;
	bool plain;

	*to = (struct destination){ .path = xstrdup(path), .content = content };
	cause = walk_path(&to->walk, dir, name, true);
	if (cause)
		return destination_refusal(path, cause);
	plain = walk_is_plain(walk);
	if (content == CONTENT_METRICS && !plain)
		return destination_refusal(path,
					   xstrdup("it is no plain file"));
	if (inherited(walk) >= 0)
		return use_descriptor(to, inherited(walk));

	cause = walk_check(walk);
	if (!plain)
		return destination_refusal(path, cause) ?: open_in_place(to);
	if (!cause && walk->found.st_mode && is_text(to) && !can_replace(walk))
		return open_in_place(to);
	free(cause);
	return open_replacement(to);
}

char *destination_open(struct destination *to, const char *path,
		       enum content content)
{
	if (strcmp(path, "-") != 0)
		return destination_open_at(to, AT_FDCWD, path, path, content);
	*to = (struct destination){ .path = xstrdup(path), .content = content };
	return use_descriptor(to, STDOUT_FILENO);
}

/* By what has the name now: the run may have taken hours. */
static bool must_set_aside(const struct destination *to)
{
	const struct walk *walk = &to->walk;
	struct stat earlier;

	if (fstatat(walk->dir, walk->name, &earlier, AT_SYMLINK_NOFOLLOW) ||
	    !S_ISREG(earlier.st_mode) || !earlier.st_size)
		return false;
	return to->content == CONTENT_EXPORT ||
	       to->content == CONTENT_RECORDING ||
	       holds_recording(walk->dir, walk->name);
}

static char *take_name(struct destination *to, int (*take)(struct draft *draft))
{
	struct draft *draft = &to->draft;

	if (!draft->name || draft->shown)
		return NULL;
	if ((to->file && draft_link(draft, fileno(to->file))) ||
	    (must_set_aside(to) ? draft_set_aside(draft) : take(draft)))
		return cannot_write(to);
	return NULL;
}

char *destination_show(struct destination *to)
{
	return take_name(to, draft_displace);
}

static int cut_off_the_rest(const struct destination *to)
{
	return to->overwrites ? ftruncate(fileno(to->file), ftello(to->file)) :
				0;
}

/* Some file systems tell of a full disk only at the close. */
char *destination_close(struct destination *to)
{
	FILE *file = to->file;

	if (!file)
		return NULL;
	if (fflush(file) || ferror(file) || cut_off_the_rest(to) ||
	    (to->draft.name && draft_link(&to->draft, fileno(file))))
		return cannot_write(to);
	to->file = NULL;
	return fclose(file) ? cannot_write(to) : NULL;
}

static void tell_of_earlier(const struct destination *to)
{
	const char *last = basename(to->path);

	if (!strcmp(last, to->walk.name))
		notice("%s was there already, and is now %.*s%s", to->path,
		       (int)(last - to->path), to->path, to->draft.earlier);
	else
		notice("%s leads to %s, which was there already, and is now %s",
		       to->path, to->walk.name, to->draft.earlier);
}

char *destination_commit(struct destination *to)
{
	char *error = take_name(to, draft_replace);

	if (!error && to->file && cut_off_the_rest(to))
		error = cannot_write(to);
	if (error || !to->draft.name)
		return error;
	draft_commit(&to->draft);
	if (to->draft.sets_aside)
		tell_of_earlier(to);
	return NULL;
}

void destination_free(struct destination *to)
{
	if (to->overwrites && to->file && ftello(to->file) > 0)
		cut_off_the_rest(to);
	if (to->file)
		fclose(to->file);
	draft_discard(&to->draft);
	walk_free(&to->walk);
	free(to->path);
	*to = (struct destination){ 0 };
}

char *destination_open_numbered(struct destination *to, const char *path)
{
	*to = (struct destination){ .path = xstrdup(path),
				    .content = CONTENT_RECORDING };
	return destination_refusal(path, walk_path(&to->walk, AT_FDCWD, path, false)) ?:
		       open_draft(to);
}

char *destination_commit_numbered(struct destination *to)
{
	char *error = destination_close(to), *stem = to->path;
	int n;

	if (error)
		return error;
	n = draft_number(&to->draft);
	if (n < 0)
		return cannot_write(to);
	draft_commit(&to->draft);
	to->path = xasprintf("%s.%d", stem, n);
	free(stem);
	return NULL;
}
