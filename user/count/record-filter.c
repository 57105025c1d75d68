// SPDX-License-Identifier: GPL-2.0-only
#include "record-filter.h"

/* Whom a record is about. Each may be 0, for nobody or for not known. */
struct record_owner {
	uint64_t vm_id;
	uint32_t pid, tid;
};

bool has_id(struct pmc_ids list, uint32_t id)
{
	for (unsigned int i = 0; i < list.n; i++)
		if (list.ids[i] == id)
			return true;
	return false;
}

static bool is_chosen(const struct selection *selection, const struct vm *vm)
{
	return vm_filter_test(selection->vms, vm) >=
	       (selection->undecided_too ? MATCH_UNDECIDED : MATCH_YES);
}

/* Once a VM is gone, its pid may be anyone's. */
static bool is_wanted_vm(const struct selection *selection, struct vms *vms,
			 struct record_owner owner, uint64_t time)
{
	if (owner.vm_id)
		return is_chosen(selection, vms_get(vms, owner.vm_id, 0));
	for (const struct vm *vm = owner.pid ? vms_of_pid(vms, owner.pid) : NULL; vm;
	     vm = vm->older)
		if (time <= vm->died && is_chosen(selection, vm))
			return true;
	return false;
}

static bool is_wanted(const struct selection *selection, struct vms *vms, struct record_owner owner,
		      uint64_t time)
{
	if (selection->vms && !is_wanted_vm(selection, vms, owner, time))
		return false;
	if (!selection->pids.n && !selection->tids.n)
		return true;
	if (!owner.pid && owner.vm_id)
		owner.pid = vms_get(vms, owner.vm_id, 0)->pid;
	return has_id(selection->pids, owner.pid) || has_id(selection->tids, owner.tid);
}

/* By the ids that an inspected guest has for its task. */
static bool is_wanted_in_guest(const struct selection *selection, struct vms *vms,
			       const struct pmc_record_sample *sample)
{
	const struct pmc_guest_task *task = pmc_sample_guest_task(sample);

	return task && task->process.pid &&
	       is_wanted(selection, vms,
			 (struct record_owner){ sample->vm_id, task->process.pid, task->tid },
			 sample->time);
}

bool is_meant_for(const struct model *model, int index, int cpu)
{
	const struct layout *layout = &model->events->layout;

	return index >= 0 && (unsigned int)index < layout->nr_values &&
	       (!layout->values[index].core ||
		layout->values[index].core == model->topology->core_of[cpu]);
}

/* False for a record of the whole session. A switch has a second owner. */
static bool find_owner(const struct pmc_record *record, struct record_owner *owner)
{
	const struct pmc_record_crossing *crossing = (const void *)record;
	const struct pmc_record_switch *change = (const void *)record;
	const struct pmc_record_sample *sample = (const void *)record;
	const struct pmc_record_counts *counts = (const void *)record;
	const struct pmc_record_wakeup *wakeup = (const void *)record;
	const struct pmc_record_memory *memory = (const void *)record;
	const struct pmc_record_vm_end *of_vm = (const void *)record;
	const struct pmc_record_task *task = (const void *)record;
	const struct pmc_record_map *map = (const void *)record;

	switch (record->type) {
	case PMC_RECORD_SAMPLE:
		*owner = (struct record_owner){ sample->vm_id, sample->pid, sample->tid };
		return true;
	case PMC_RECORD_COUNTS:
		*owner = (struct record_owner){ counts->owner.vm_id, counts->owner.pid,
						counts->owner.tid };
		return counts->owner.kind != PMC_OWNER_UNATTRIBUTED;
	case PMC_RECORD_VM ... PMC_RECORD_VM_END:
	case PMC_RECORD_VM_STATS ... PMC_RECORD_WAIT:
	case PMC_RECORD_GUEST_MAP:
		*owner = (struct record_owner){ of_vm->vm_id, 0, 0 };
		return true;
	case PMC_RECORD_VM_ENTRY ... PMC_RECORD_VM_EXIT:
		*owner = (struct record_owner){ crossing->vm_id, 0, crossing->tid };
		return true;
	case PMC_RECORD_FORK ... PMC_RECORD_COMM:
	case PMC_RECORD_TASK:
		*owner = (struct record_owner){ 0, task->pid, task->tid };
		return true;
	case PMC_RECORD_MEMORY:
		*owner = (struct record_owner){ 0, memory->pid, memory->pid };
		return true;
	case PMC_RECORD_WAKEUP:
		*owner = (struct record_owner){ wakeup->vm_id, wakeup->pid, wakeup->tid };
		return true;
	case PMC_RECORD_MAP:
		*owner = (struct record_owner){ 0, map->pid, map->tid };
		return true;
	case PMC_RECORD_SWITCH:
		*owner = (struct record_owner){ 0, change->pid, change->tid };
		return true;
	default:
		return false;
	}
}

static bool is_misplaced(const struct model *model, uint32_t index, int cpu)
{
	return cpu >= 0 && index < model->events->layout.nr_values &&
	       !is_meant_for(model, (int)index, cpu);
}

/* The module has said whether a sample is a VM's, so its pid need not be looked up. */
static bool is_out_of_place(const struct selection *selection, const struct model *model,
			    const struct pmc_record *record, int cpu)
{
	const struct pmc_record_sample *sample = (const void *)record;
	const struct pmc_record_throttle *throttle = (const void *)record;
	const struct pmc_record_counts *counts = (const void *)record;

	if (cpu >= 0 && selection->cpus && !pmc_cpus_has(selection->cpus, cpu))
		return true;
	if (record->type == PMC_RECORD_SAMPLE)
		return (selection->vms && !sample->vm_id) ||
		       is_misplaced(model, sample->event, cpu);
	if (record->type == PMC_RECORD_WAKEUP)
		return selection->vms && !((const struct pmc_record_wakeup *)record)->vm_id;
	if (record->type == PMC_RECORD_THROTTLE)
		return is_misplaced(model, throttle->event, cpu);
	return record->type == PMC_RECORD_COUNTS && model->targeted &&
	       (counts->owner.kind == PMC_OWNER_IDLE || counts->owner.kind == PMC_OWNER_OTHER);
}

bool is_selected(const struct selection *selection, struct model *model,
		 const struct pmc_record *record, int cpu)
{
	const struct pmc_record_switch *change = (const void *)record;
	uint64_t time = pmc_time(record);
	struct record_owner owner;

	if (is_out_of_place(selection, model, record, cpu))
		return false;
	if (!find_owner(record, &owner) || is_wanted(selection, &model->vms, owner, time))
		return true;
	if (record->type == PMC_RECORD_SAMPLE)
		return is_wanted_in_guest(selection, &model->vms, (const void *)record);
	return record->type == PMC_RECORD_SWITCH &&
	       is_wanted(selection, &model->vms,
			 (struct record_owner){ 0, change->next_pid, change->next_tid }, time);
}
