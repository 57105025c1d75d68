// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "jit.h"
#include "util/util.h"

/* Files get their times from a clock that lags by up to a tick. */
#define CLOCK_LAG_NS (20 * NSEC_PER_MSEC)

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

bool jit_find_home(struct jit_home *home, uint32_t pid)
{
	struct stat ours, its;
	char path[32];
	int tmp;

	snprintf(path, sizeof(path), "/proc/%u/root/tmp", pid);
	tmp = open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);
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

/* Anyone may write to /tmp, so a link there is not followed. */
bool jit_read_map(struct symtab *table, struct jit_home home,
		  uint64_t start_time)
{
	uint64_t booted = clock_ns(CLOCK_REALTIME) - clock_ns(CLOCK_BOOTTIME);
	struct stat file;
	char name[32], *text;
	size_t len;

	snprintf(name, sizeof(name), "%sperf-%u.map",
		 home.tmp < 0 ? "/tmp/" : "", home.pid);
	if (fstatat(home.tmp, name, &file, AT_SYMLINK_NOFOLLOW) ||
	    !S_ISREG(file.st_mode) ||
	    (start_time &&
	     ns_of_timespec(file.st_mtim) + CLOCK_LAG_NS < booted + start_time))
		return false;
	text = read_file(home.tmp, name, &len);
	symtab_parse_perf_map(table, text);
	free(text);
	return table->n;
}
