// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <linux/openat2.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "parser.h"
#include "perf-map.h"
#include "util/procfs.h"

/* Files get their times from a clock that lags by up to a tick. */
#define CLOCK_LAG_NS (20 * NSEC_PER_MSEC)

struct map_place {
	struct jit jit;
	char symfs[PATH_MAX]; /* empty for the map that the process itself has written */
};

/* The last of "NSpid:\t4211\t7" is the innermost, and that of "Uid:" is for files. */
static void take_last(const char *status, const char *key, uint32_t *number)
{
	const char *line = status ? strstr(status, key) : NULL;
	const char *tab = line ? memrchr(line, '\t', strcspn(line + 1, "\n")) : NULL;

	if (tab)
		*number = (uint32_t)strtoul(tab, NULL, 10);
}

static void read_status(struct jit *jit, int process)
{
	char *status autofree = read_file(process, "status", NULL);

	take_last(status, "\nNSpid:\t", &jit->own_pid);
	take_last(status, "\nUid:\t", &jit->uid);
}

/* If that is a link, it leads where it does for a task with this root, and not out of it. */
static int open_tmp(int dir, const char *root_path)
{
	struct open_how how = { .flags = O_PATH | O_DIRECTORY | O_CLOEXEC,
				.resolve = RESOLVE_IN_ROOT };
	int root = openat(dir, root_path, (int)how.flags), tmp;

	if (root < 0)
		return -1;
	tmp = (int)syscall(__NR_openat2, root, "tmp", &how, sizeof(how));
	/* Some sandboxes refuse that call. */
	if (tmp < 0)
		tmp = openat(root, "tmp", (int)how.flags | O_NOFOLLOW);
	close(root);
	return tmp;
}

int jit_find_tmp(struct jit *jit)
{
	struct stat ours, its;
	int process, tmp;
	char path[32];

	snprintf(path, sizeof(path), "/proc/%u", jit->pid);
	process = open(path, O_PATH | O_CLOEXEC);
	if (process < 0)
		return -1;
	read_status(jit, process);
	tmp = open_tmp(process, "root");
	close(process);
	if (tmp < 0 || fstat(tmp, &its) || stat("/tmp", &ours) || its.st_dev != ours.st_dev ||
	    its.st_ino != ours.st_ino)
		return tmp;
	close(tmp);
	return -1;
}

/* A daemon may have changed its user since it mapped its code. */
static bool runs_as(struct jit jit, uid_t uid)
{
	int process = proc_open(jit.pid, jit.start_time);

	if (process < 0)
		return false;
	read_status(&jit, process);
	close(process);
	return jit.uid == uid;
}

/* A copy belongs to whoever has made it. */
static bool is_trusted(const struct map_place *place, uid_t owner)
{
	struct stat symfs;

	if (!owner || owner == place->jit.uid || owner == geteuid())
		return true;
	if (*place->symfs)
		return !stat(place->symfs, &symfs) && symfs.st_uid == owner;
	return runs_as(place->jit, owner);
}

/* One that is older than the process is that of an earlier one with its pid. */
static bool is_stale(const struct map_place *place, const struct stat *file)
{
	uint64_t booted = clock_ns(CLOCK_REALTIME) - clock_ns(CLOCK_BOOTTIME);

	return !*place->symfs && place->jit.start_time &&
	       ns_of_timespec(file->st_mtim) + CLOCK_LAG_NS < booted + place->jit.start_time;
}

static bool is_acceptable(const struct map_place *place, const struct stat *file, FILE *refusal)
{
	if (is_stale(place, file))
		return false;
	if (!S_ISREG(file->st_mode))
		fputs("it is a link, or no regular file", refusal);
	else if (!is_trusted(place, file->st_uid))
		fprintf(refusal,
			"it belongs to user %u, who is not known to be that process's; if you trust it, make it yours with chown",
			file->st_uid);
	else if (file->st_size > (off_t)LARGEST_PERF_MAP_MIB << 20)
		fprintf(refusal, "it is larger than %d MiB", LARGEST_PERF_MAP_MIB);
	else
		return true;
	return false;
}

/* Anyone may write to /tmp, and swap the file between the checks and the opening. */
static int find_map(const void *where, int held, FILE *refusal)
{
	const struct map_place *place = where;
	int tmp = held >= 0 ? dup(held) : open_tmp(AT_FDCWD, *place->symfs ? place->symfs : "/");
	struct stat checked, opened;
	char name[32];
	int fd = -1;

	if (tmp < 0)
		return -1;
	snprintf(name, sizeof(name), "perf-%u.map", place->jit.own_pid);
	if (!fstatat(tmp, name, &checked, AT_SYMLINK_NOFOLLOW) &&
	    is_acceptable(place, &checked, refusal))
		fd = open_regular_at(tmp, name, O_NOFOLLOW);
	close(tmp);
	if (fd < 0 || (!fstat(fd, &opened) && is_acceptable(place, &opened, refusal)))
		return fd;
	close(fd);
	return -1;
}

char *jit_read_map(struct symtab *table, struct jit jit, struct sandbox_route tmp,
		   const char *symfs)
{
	struct map_place place = { .jit = jit };
	char *refusal, *message = NULL;
	const char *why;

	snprintf(place.symfs, sizeof(place.symfs), "%s", symfs ?: "");
	if (tmp.fd < 0)
		tmp.mount = route_to(symfs ?: "/tmp/").mount;
	tmp.find = find_map;
	tmp.where = &place;
	tmp.size = sizeof(place);
	why = parser_perf_map(&tmp, table, &refusal);
	if (why || refusal)
		message = xasprintf("%s/tmp/perf-%u.map is not read: %s", place.symfs, jit.own_pid,
				    why ?: refusal);
	free(refusal);
	return message;
}
