// SPDX-License-Identifier: GPL-2.0-only
#include "selection.h"

/* Whom a record is about. Each may be 0, for nobody or for not known. */
struct party {
	uint64_t vm_id;
	uint32_t pid, tid;
};

static bool has_id(struct pmc_ids list, uint32_t id)
{
	for (unsigned int i = 0; i < list.n; i++)
		if (list.ids[i] == id)
			return true;
	return false;
}

static bool is_wanted_vm(const struct selection *selection, struct vms *vms,
			 struct party party)
{
	if (!selection->vms)
		return true;
	if (party.vm_id)
		return filter_matches(selection->vms,
				      vms_get(vms, party.vm_id, 0));
	for (size_t i = 0; party.pid && i < vms->n; i++)
		if (vms->all[i]->pid == party.pid &&
		    filter_matches(selection->vms, vms->all[i]))
			return true;
	return false;
}

static bool is_wanted(const struct selection *selection, struct vms *vms,
		      struct party party)
{
	if (!is_wanted_vm(selection, vms, party))
		return false;
	if (!selection->pids.n && !selection->tids.n)
		return true;
	if (!party.pid && party.vm_id)
		party.pid = vms_get(vms, party.vm_id, 0)->pid;
	return has_id(selection->pids, party.pid) ||
	       has_id(selection->tids, party.tid);
}

bool is_meant_for(const struct model *model, const struct event *event, int cpu)
{
	return !event || !event->encoding.core ||
	       event->encoding.core == model->topology->core_of[cpu];
}

/* The module has said whether it works for a VM, so its pid need not be looked up. */
static bool is_wanted_sample(const struct selection *selection,
			     struct model *model,
			     const struct pmc_record_sample *sample, int cpu)
{
	return (sample->vm_id || !selection->vms) &&
	       is_wanted(selection, &model->vms,
			 (struct party){ sample->vm_id, sample->pid,
					 sample->tid }) &&
	       is_meant_for(model, sampler_at(model->events, sample->event),
			    cpu);
}

static bool is_wanted_owner(const struct selection *selection,
			    struct model *model, const struct pmc_owner *owner)
{
	if (owner->kind == PMC_OWNER_UNATTRIBUTED)
		return true;
	return (owner->kind == PMC_OWNER_TASK || !model->targeted) &&
	       is_wanted(selection, &model->vms,
			 (struct party){ owner->vm_id, owner->pid,
					 owner->tid });
}

bool is_selected(const struct selection *selection, struct model *model,
		 const struct pmc_record *record, int cpu)
{
	const struct pmc_record_crossing *crossing = (const void *)record;
	const struct pmc_record_switch *change = (const void *)record;
	const struct pmc_record_counts *counts = (const void *)record;
	const struct pmc_record_vm_end *of_vm = (const void *)record;
	const struct pmc_record_task *task = (const void *)record;
	const struct pmc_record_map *map = (const void *)record;
	struct vms *vms = &model->vms;

	if (cpu >= 0 && selection->cpus && !pmc_cpus_has(selection->cpus, cpu))
		return false;

	switch (record->type) {
	case PMC_RECORD_SAMPLE:
		return is_wanted_sample(selection, model, (const void *)record,
					cpu);
	case PMC_RECORD_COUNTS:
		return is_wanted_owner(selection, model, &counts->owner);
	case PMC_RECORD_VM:
	case PMC_RECORD_VCPU:
	case PMC_RECORD_VM_END:
		return is_wanted(selection, vms,
				 (struct party){ of_vm->vm_id, 0, 0 });
	case PMC_RECORD_VM_ENTRY:
	case PMC_RECORD_VM_EXIT:
		return is_wanted(selection, vms,
				 (struct party){ crossing->vm_id, 0,
						 crossing->tid });
	case PMC_RECORD_TASK:
	case PMC_RECORD_FORK:
	case PMC_RECORD_EXEC:
	case PMC_RECORD_EXIT:
	case PMC_RECORD_COMM:
		return is_wanted(selection, vms,
				 (struct party){ 0, task->pid, task->tid });
	case PMC_RECORD_MAP:
		return is_wanted(selection, vms,
				 (struct party){ 0, map->pid, map->tid });
	case PMC_RECORD_SWITCH:
		return is_wanted(selection, vms,
				 (struct party){ 0, change->pid,
						 change->tid }) ||
		       is_wanted(selection, vms,
				 (struct party){ 0, change->next_pid,
						 change->next_tid });
	default:
		return true;
	}
}
