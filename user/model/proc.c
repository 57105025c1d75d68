// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "proc.h"
#include "util/util.h"

enum stat_field {
	STAT_STATE = 3,
	STAT_THREADS = 20,
	STAT_START_TIME = 22
};

struct stat_line {
	char state;
	uint64_t threads;
	uint64_t start_time;
};

static uint64_t tick(void)
{
	return NSEC_PER_SEC / (uint64_t)sysconf(_SC_CLK_TCK);
}

static int open_directory(uint32_t pid)
{
	char path[32];

	snprintf(path, sizeof(path), "/proc/%u", pid);
	return open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);
}

static bool read_stat(int dir, struct stat_line *line)
{
	size_t len;
	char *stat = read_file(dir, "stat", &len);
	/* The second field is a name, in which anything may stand. */
	const char *field = stat ? strrchr(stat, ')') : NULL;

	*line = (struct stat_line){ 0 };
	for (int i = STAT_STATE; field && i <= STAT_START_TIME; i++) {
		field = strchr(field + 1, ' ');
		if (field && i == STAT_STATE)
			line->state = field[1];
		else if (field && i == STAT_THREADS)
			line->threads = strtoull(field, NULL, 10);
		else if (field && i == STAT_START_TIME)
			line->start_time = strtoull(field, NULL, 10) * tick();
	}
	free(stat);
	return field;
}

static bool stat_of(uint32_t tid, struct stat_line *line)
{
	int dir = open_directory(tid);
	bool found = dir >= 0 && read_stat(dir, line);

	if (dir >= 0)
		close(dir);
	return found;
}

int proc_open(uint32_t pid, uint64_t start_time)
{
	int dir = open_directory(pid);
	struct stat_line line;

	if (dir < 0 || (read_stat(dir, &line) &&
			line.start_time == start_time - start_time % tick()))
		return dir;
	close(dir);
	return -1;
}

char *proc_read_cmdline(uint32_t pid, uint64_t start_time, size_t *len)
{
	int dir = proc_open(pid, start_time);
	char *cmdline;

	if (dir < 0)
		return NULL;
	cmdline = read_file(dir, "cmdline", len);
	close(dir);
	return cmdline;
}

bool proc_start_time(uint32_t tid, uint64_t *start_time)
{
	struct stat_line line;

	if (!stat_of(tid, &line))
		return false;
	*start_time = line.start_time;
	return true;
}

bool proc_lives(uint32_t tid, uint64_t start_time, bool whole)
{
	struct stat_line line;

	return stat_of(tid, &line) && line.start_time == start_time &&
	       (!strchr("ZX", line.state) || (whole && line.threads > 1));
}
