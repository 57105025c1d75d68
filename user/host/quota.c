// SPDX-License-Identifier: GPL-2.0-only
/* A cgroup counts only its own quota's throttling, and a quota may be at any level. */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

#include "quota.h"

#define KEY "\nthrottled_usec "

static uint64_t throttled_ns(const char *mount, const char *cgroup, const char *below)
{
	char *path autofree = xasprintf("%s%s%s/cpu.stat", mount, cgroup, below);
	char *text autofree = read_file(AT_FDCWD, path, NULL);
	const char *line = text ? strstr(text, KEY) : NULL;

	return line ? 1000 * strtoull(line + strlen(KEY), NULL, 10) : 0;
}

/* libvirt has a cgroup for each vCPU, in the domain's or under "libvirt" there. */
static uint64_t of_vcpus(const char *mount, const struct vm *vm)
{
	uint64_t ns = 0;

	for (size_t i = 0; i < vm->nr_vcpus; i++) {
		char *below autofree = xasprintf("/libvirt/vcpu%zu", i);

		ns += throttled_ns(mount, vm->cgroup, below) ?:
			      throttled_ns(mount, vm->cgroup, below + strlen("/libvirt"));
	}
	return ns;
}

void quota_read(const char *mount, const struct vm *vm, uint64_t time, struct sink sink)
{
	char *cgroup autofree = vm->cgroup ? xstrdup(vm->cgroup) : NULL, *slash;
	uint64_t ns;

	if (!cgroup)
		return;
	ns = of_vcpus(mount, vm) + throttled_ns(mount, cgroup, "/libvirt");
	for (; (slash = strrchr(cgroup, '/')); *slash = '\0')
		ns += throttled_ns(mount, cgroup, "");
	vm_stats_send_throttled(vm->id, time, ns, sink);
}
