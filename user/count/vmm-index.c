// SPDX-License-Identifier: GPL-2.0-only
/* Finds VMs by their VMMs' pids. */
#include "vms.h"

struct vmm {
	uint32_t key; /* its pid */
	struct vm *newest;
};

void vmms_init(struct vms *vms)
{
	vms->vmms = HASHMAP_OF(struct vmm);
}

const struct vm *vms_of_pid(const struct vms *vms, uint32_t pid)
{
	const struct vmm *monitor = hashmap_find(&vms->vmms, &pid);

	return monitor ? monitor->newest : NULL;
}

static void join(struct vmm *monitor, struct vm *newer, struct vm *older)
{
	if (newer)
		newer->older = older;
	else
		monitor->newest = older;
	if (older)
		older->newer = newer;
}

/* One that has retired stays only for as long as it is the newest. */
void vmms_add(struct vms *vms, struct vm *vm)
{
	struct vmm *monitor = hashmap_get(&vms->vmms, &vm->pid);
	struct vm *next = monitor->newest;

	join(monitor, vm, next && !next->current ? next->older : next);
	monitor->newest = vm;
}

void vmms_remove(struct vms *vms, struct vm *vm)
{
	struct vmm *monitor = hashmap_find(&vms->vmms, &vm->pid);

	if (!monitor || (!vm->newer && monitor->newest != vm))
		return;
	join(monitor, vm->newer, vm->older);
	vm->newer = vm->older = NULL;
	if (!monitor->newest)
		hashmap_remove(&vms->vmms, monitor);
}
