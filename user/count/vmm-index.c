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
	const struct vmm *vmm = hashmap_find(&vms->vmms, &pid);

	return vmm ? vmm->newest : NULL;
}

static void join(struct vmm *vmm, struct vm *newer, struct vm *older)
{
	if (newer)
		newer->older = older;
	else
		vmm->newest = older;
	if (older)
		older->newer = newer;
}

/* One that has retired stays only for as long as it is the newest. */
void vmms_add(struct vms *vms, struct vm *vm)
{
	struct vmm *vmm = hashmap_get(&vms->vmms, &vm->pid);
	struct vm *next = vmm->newest;

	join(vmm, vm, next && !next->current ? next->older : next);
	vmm->newest = vm;
}

void vmms_remove(struct vms *vms, struct vm *vm)
{
	struct vmm *vmm = hashmap_find(&vms->vmms, &vm->pid);

	if (!vmm || (!vm->newer && vmm->newest != vm))
		return;
	join(vmm, vm->newer, vm->older);
	vm->newer = vm->older = NULL;
	if (!vmm->newest)
		hashmap_remove(&vms->vmms, vmm);
}
