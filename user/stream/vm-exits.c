// SPDX-License-Identifier: GPL-2.0-only
#include "vm-exits.h"

struct exits_of_vm {
	uint64_t key; /* its id */
	struct hashmap vcpus;
};

void vm_exits_init(struct vm_exits *exits, vm_exit_fn *on_end, void *data)
{
	*exits = (struct vm_exits){ HASHMAP_OF(struct exits_of_vm), on_end, data };
}

static void end_exit(const struct vm_exits *exits, const struct vm_exit *exit, uint64_t resumed)
{
	if (exit->record.header.type == PMC_RECORD_VM_EXIT)
		exits->on_end(exit, resumed, exits->data);
}

/*
 * The records' numbers show whether any were lost between two. An exit has that of its
 * entry. The next entry has one more, unless KVM has left the exit out of its count.
 */
struct vm_exit *vm_exits_feed(struct vm_exits *exits, const struct pmc_record_crossing *crossing,
			      int cpu)
{
	struct exits_of_vm *vm = hashmap_get(&exits->vms, &crossing->vm_id);
	bool enters = crossing->header.type == PMC_RECORD_VM_ENTRY;
	const struct pmc_record_crossing *last;
	struct vm_exit *exit;
	uint32_t step;

	if (!vm->vcpus.n)
		vm->vcpus = HASHMAP_OF(struct vm_exit);
	exit = hashmap_get(&vm->vcpus, &crossing->vcpu);
	last = &exit->record;
	step = crossing->number - last->number;
	end_exit(exits, exit, enters && step <= 1 ? crossing->time : 0);

	exit->entered = last->header.type == PMC_RECORD_VM_ENTRY && !step ? last->time : 0;
	exit->record = *crossing;
	exit->subject = crossing->header.nr_values >= 2 ? pmc_values(&crossing->header)[0] : 0;
	exit->value = exit->subject ? pmc_values(&crossing->header)[1] : 0;
	exit->cpu = cpu;
	return enters ? NULL : exit;
}

static void end_vm(const struct vm_exits *exits, struct exits_of_vm *vm)
{
	hashmap_for_each(struct vm_exit, exit, &vm->vcpus)
		end_exit(exits, exit, 0);
	hashmap_free(&vm->vcpus);
}

void vm_exits_end_vm(struct vm_exits *exits, uint64_t vm_id)
{
	struct exits_of_vm *vm = hashmap_find(&exits->vms, &vm_id);

	if (!vm)
		return;
	end_vm(exits, vm);
	hashmap_remove(&exits->vms, vm);
}

void vm_exits_end_all(struct vm_exits *exits)
{
	hashmap_for_each(struct exits_of_vm, vm, &exits->vms)
		end_vm(exits, vm);
	hashmap_free(&exits->vms);
}
