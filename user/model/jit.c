// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <linux/openat2.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "jit.h"
#include "util/util.h"

/* Files get their times from a clock that lags by up to a tick. */
#define CLOCK_LAG_NS (20 * NSEC_PER_MSEC)
#define LARGEST_MAP_MIB 256

/* The last of "NSpid:\t4211\t7" is that in its own namespace. */
static uint32_t own_pid(uint32_t pid)
{
	char path[32], *status, *line;
	size_t len;

	snprintf(path, sizeof(path), "/proc/%u/status", pid);
	status = read_file(AT_FDCWD, path, &len);
	line = status ? strstr(status, "\nNSpid:\t") : NULL;
	if (line) {
		*strchrnul(line + 1, '\n') = '\0';
		pid = (uint32_t)strtoul(strrchr(line, '\t'), NULL, 10);
	}
	free(status);
	return pid;
}

/* If that is a link, it leads where it does for the task, and not among our files. */
static int open_tmp(uint32_t pid)
{
	struct open_how how = { .flags = O_PATH | O_DIRECTORY | O_CLOEXEC,
				.resolve = RESOLVE_IN_ROOT };
	char path[32];
	int root, tmp;

	snprintf(path, sizeof(path), "/proc/%u/root", pid);
	root = open(path, (int)how.flags);
	if (root < 0)
		return -1;
	tmp = (int)syscall(SYS_openat2, root, "tmp", &how, sizeof(how));
	/* Some sandboxes refuse that call. */
	if (tmp < 0)
		tmp = openat(root, "tmp", (int)how.flags | O_NOFOLLOW);
	close(root);
	return tmp;
}

bool jit_find_home(struct jit_home *home, uint32_t pid)
{
	struct stat ours, its;
	int tmp = open_tmp(pid);

	if (tmp < 0)
		return false;
	if (!fstat(tmp, &its) && !stat("/tmp", &ours) &&
	    its.st_dev == ours.st_dev && its.st_ino == ours.st_ino) {
		close(tmp);
		tmp = -1;
	}
	*home = (struct jit_home){ tmp, own_pid(pid) };
	return true;
}

/* Only as far as it reached when it was measured: its writer may never stop. */
static char *read_map(struct symtab *table, int fd, size_t size)
{
	char *text;

	if (size > (size_t)LARGEST_MAP_MIB << 20)
		return xasprintf(
			"its perf map is larger than %d MiB, and is not read",
			LARGEST_MAP_MIB);
	text = xcalloc(size + 1, 1);
	if (read(fd, text, size) > 0)
		symtab_parse_perf_map(table, text);
	free(text);
	return NULL;
}

/* Anyone may write to /tmp, so a link there is not followed. */
char *jit_read_map(struct symtab *table, struct jit_home home,
		   uint64_t start_time)
{
	uint64_t booted = clock_ns(CLOCK_REALTIME) - clock_ns(CLOCK_BOOTTIME);
	char name[32], *why = NULL;
	struct stat file;
	int fd;

	snprintf(name, sizeof(name), "%sperf-%u.map",
		 home.tmp < 0 ? "/tmp/" : "", home.pid);
	fd = open_regular_at(home.tmp, name, O_NOFOLLOW);
	if (fd < 0)
		return NULL;
	if (!fstat(fd, &file) &&
	    (!start_time || ns_of_timespec(file.st_mtim) + CLOCK_LAG_NS >=
				    booted + start_time))
		why = read_map(table, fd, (size_t)file.st_size);
	close(fd);
	return why;
}
