// SPDX-License-Identifier: GPL-2.0-only
#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "procfs.h"
#include "util.h"

enum stat_field {
	STAT_STATE = 3,
	STAT_PARENT = 4,
	STAT_THREADS = 20,
	STAT_START_TIME = 22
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

static bool read_stat(int dir, struct proc_thread *line)
{
	char *stat autofree = read_proc_file(dir, "stat");
	/* The second field is a name, in which anything may stand. */
	const char *field = stat ? strrchr(stat, ')') : NULL;
	const char *name = field ? strchr(stat, '(') : NULL;

	*line = (struct proc_thread){ 0 };
	if (name)
		snprintf(line->comm, sizeof(line->comm), "%.*s", (int)(field - name - 1), name + 1);
	for (int i = STAT_STATE; field && i <= STAT_START_TIME; i++) {
		field = strchr(field + 1, ' ');
		if (field && i == STAT_STATE)
			line->state = field[1];
		else if (field && i == STAT_PARENT)
			line->parent = (uint32_t)strtoul(field, NULL, 10);
		else if (field && i == STAT_THREADS)
			line->threads = strtoull(field, NULL, 10);
		else if (field && i == STAT_START_TIME)
			line->start_time = strtoull(field, NULL, 10) * tick();
	}
	return field;
}

bool proc_read_thread(uint32_t tid, struct proc_thread *line)
{
	int dir autoclose = open_directory(tid);

	return dir >= 0 && read_stat(dir, line);
}

int proc_open(uint32_t pid, uint64_t start_time)
{
	int dir = open_directory(pid);
	struct proc_thread line;

	if (dir < 0 ||
	    (read_stat(dir, &line) && line.start_time == start_time - start_time % tick()))
		return dir;
	close(dir);
	return -1;
}

bool proc_lives(uint32_t tid, uint64_t start_time, bool whole)
{
	struct proc_thread line;

	return proc_read_thread(tid, &line) && line.start_time == start_time &&
	       (!proc_is_dead(&line) || (whole && line.threads > 1));
}

uint32_t proc_process_of(uint32_t tid)
{
	static const char key[] = "\nTgid:";
	char *path autofree = xasprintf("/proc/%u/status", tid);
	char *status autofree = read_proc_file(AT_FDCWD, path);
	const char *line = status ? strstr(status, key) : NULL;

	return line ? (uint32_t)strtoul(line + strlen(key), NULL, 10) : 0;
}

uint32_t *proc_list(uint32_t pid, size_t *n)
{
	const struct dirent *entry;
	char path[32] = "/proc";
	uint32_t *ids = NULL;
	uint64_t id;
	DIR *dir;

	if (pid)
		snprintf(path, sizeof(path), "/proc/%u/task", pid);
	dir = opendir(path);
	for (*n = 0; dir && (entry = readdir(dir));) {
		if (!parse_number(entry->d_name, 1, UINT32_MAX, &id))
			continue;
		ids = grow(ids, *n, sizeof(*ids));
		ids[(*n)++] = (uint32_t)id;
	}
	if (dir)
		closedir(dir);
	return ids;
}

uint64_t proc_own_resident(void)
{
	char *statm autofree = read_proc_file(AT_FDCWD, "/proc/self/statm");
	const char *pages = statm ? strchr(statm, ' ') : NULL;

	return pages ? strtoull(pages, NULL, 10) * (uint64_t)sysconf(_SC_PAGESIZE) : NOT_KNOWN;
}
