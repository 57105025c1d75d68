// SPDX-License-Identifier: GPL-2.0-only
/*
 * The kernel takes it from the process's memory, under its mmap_lock. That waits for as
 * long as the process is stuck in a file system, so a child does it.
 */
#include <stdlib.h>
#include <unistd.h>

#include "util/procfs.h"
#include "util/sandbox.h"
#include "util/util.h"
#include "vm-name.h"
#include "vmm-cmdline.h"

struct process_id {
	uint64_t pid, start_time;
};

static int copy_cmdline(const void *where, int fd, FILE *answer)
{
	const struct process_id *process = where;
	int dir = proc_open((uint32_t)process->pid, process->start_time);
	size_t len;
	char *args;

	if (dir < 0)
		return -1;
	args = read_file(dir, "cmdline", &len);
	if (args)
		fwrite(args, 1, len, answer);
	free(args);
	close(dir);
	return -1;
}

static char *read_cgroup(uint32_t pid, uint64_t start_time)
{
	int dir autoclose = proc_open(pid, start_time);
	char *memberships autofree = dir < 0 ? NULL : read_file(dir, "cgroup", NULL);

	return memberships ? vm_cgroup_from(memberships) : NULL;
}

struct cmdline cmdline_read(uint32_t pid, uint64_t start_time)
{
	const struct process_id process = { pid, start_time };
	const struct sandbox_route route = {
		.find = copy_cmdline,
		.where = &process,
		.size = sizeof(process),
		.fd = -1,
		.mount = OF_PROCESS | pid,
		.brief = true,
	};
	struct sandbox_answer answer;
	bool later = sandbox_find(&route, &answer);

	if (!answer.size)
		answer_free(&answer);
	return (struct cmdline){ answer.bytes, answer.size,
				 answer.size ? read_cgroup(pid, start_time) : NULL, later };
}
