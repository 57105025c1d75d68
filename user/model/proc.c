// SPDX-License-Identifier: GPL-2.0-only
/* Reading /proc, with care for pids that have been reused. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "label.h"
#include "util/util.h"

#define STAT_START_TIME_FIELD 22

/* The result has a NUL after its @len bytes. */
static char *read_file(int dir, const char *name, size_t *len)
{
	int fd = openat(dir, name, O_RDONLY | O_CLOEXEC);
	size_t size = 0;
	char *text = NULL;
	ssize_t got = 1;

	if (fd < 0)
		return NULL;
	for (*len = 0; got > 0; *len += got > 0 ? (size_t)got : 0) {
		if (*len == size) {
			size = size ? 2 * size : 4096;
			text = xreallocarray(text, size + 1, 1);
		}
		got = read(fd, text + *len, size - *len);
	}
	close(fd);
	text[*len] = '\0';
	return text;
}

static bool started_at(int dir, uint64_t start_time)
{
	uint64_t tick = NSEC_PER_SEC / (uint64_t)sysconf(_SC_CLK_TCK);
	size_t len;
	char *stat = read_file(dir, "stat", &len);
	/* The second field is a name, in which anything may stand. */
	const char *field = stat ? strrchr(stat, ')') : NULL;
	bool same;

	for (int i = 2; field && i < STAT_START_TIME_FIELD; i++)
		field = strchr(field + 1, ' ');
	same = field && strtoull(field, NULL, 10) == start_time / tick;
	free(stat);
	return same;
}

char *proc_read_cmdline(uint32_t pid, uint64_t start_time, size_t *len)
{
	char path[32], *cmdline = NULL;
	int dir;

	snprintf(path, sizeof(path), "/proc/%u", pid);
	dir = open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);
	if (dir < 0)
		return NULL;
	if (started_at(dir, start_time))
		cmdline = read_file(dir, "cmdline", len);
	close(dir);
	return cmdline;
}
