// SPDX-License-Identifier: GPL-2.0-only
/* /proc/PID/numa_maps would walk the VM's page tables, and hold its mmap_lock meanwhile. */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

#include "numa.h"

#define TOLERANCE 0.25

struct node_bytes {
	uint64_t of[MAX_NODES], sum;
	size_t n;
};

/* Takes the fields "N0=123" of the first line that starts with @key. */
static void add_line(struct node_bytes *bytes, const char *text, const char *key)
{
	while (text && strncmp(text, key, strlen(key)) != 0) {
		text = strchr(text, '\n');
		text += !!text;
	}
	while (text && (text = strpbrk(text, "N\n")) && *text == 'N') {
		char *end;
		size_t node = strtoul(text + 1, &end, 10);
		uint64_t n = *end == '=' ? strtoull(end + 1, &end, 10) : 0;

		if (node < MAX_NODES) {
			bytes->of[node] += n;
			bytes->sum += n;
			bytes->n = MAX(bytes->n, node + 1);
		}
		text = end;
	}
}

void numa_read(const char *mount, const struct vm *vm, uint64_t time, struct sink sink)
{
	static const char *const huge[] = { "hugetlb.2MB.numa_stat", "hugetlb.1GB.numa_stat",
					    "hugetlb.16MB.numa_stat" };
	char *path autofree = vm->cgroup && vm->stats ? joined(mount, vm->cgroup, "") : NULL;
	int dir autoclose = path ? open(path, O_PATH | O_DIRECTORY | O_CLOEXEC) : -1;
	char *memory autofree = dir < 0 ? NULL : read_file(dir, "memory.numa_stat", NULL);
	struct node_bytes bytes = { 0 };
	double resident;

	if (!memory)
		return;
	resident = (double)vm->stats->resident;
	add_line(&bytes, memory, "anon ");
	add_line(&bytes, memory, "file_mapped ");
	for (size_t i = 0; i < ARRAY_SIZE(huge) && (double)bytes.sum < (1 - TOLERANCE) * resident;
	     i++) {
		char *text autofree = read_file(dir, huge[i], NULL);

		add_line(&bytes, text, "total=");
	}
	if ((double)bytes.sum >= (1 - TOLERANCE) * resident &&
	    (double)bytes.sum <= (1 + TOLERANCE) * resident)
		vm_memory_send_nodes(vm->id, time, bytes.of, bytes.n, sink);
}
