// SPDX-License-Identifier: GPL-2.0-only
/* Finds VMs by their monitors' pids. */
#include "vms.h"

struct monitor {
	uint32_t key; /* its pid */
	struct vm *newest;
};

void monitors_init(struct vms *vms)
{
	vms->monitors = INDEX_OF(struct monitor);
}

const struct vm *vms_of_pid(const struct vms *vms, uint32_t pid)
{
	const struct monitor *monitor = index_find(&vms->monitors, &pid);

	return monitor ? monitor->newest : NULL;
}

static void join(struct monitor *monitor, struct vm *newer, struct vm *older)
{
	if (newer)
		newer->older = older;
	else
		monitor->newest = older;
	if (older)
		older->newer = newer;
}

/* One that has retired stays only for as long as it is the newest. */
void monitors_add(struct vms *vms, struct vm *vm)
{
	struct monitor *monitor = index_get(&vms->monitors, &vm->pid);
	struct vm *next = monitor->newest;

	join(monitor, vm, next && !next->current ? next->older : next);
	monitor->newest = vm;
}

void monitors_remove(struct vms *vms, struct vm *vm)
{
	struct monitor *monitor = index_find(&vms->monitors, &vm->pid);

	if (!monitor || (!vm->newer && monitor->newest != vm))
		return;
	join(monitor, vm->newer, vm->older);
	vm->newer = vm->older = NULL;
	if (!monitor->newest)
		index_remove(&vms->monitors, monitor);
}
