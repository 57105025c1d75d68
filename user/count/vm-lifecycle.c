// SPDX-License-Identifier: GPL-2.0-only
/* The births, names and deaths of VMs. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "util/util.h"
#include "vms.h"

/* An earlier VM of the same process, for one whose process is already gone. */
static const struct vm *sibling_of(const struct vms *vms, const struct vm *vm)
{
	const struct vm *other = vms_of_pid(vms, vm->pid);

	while (other && other->start_time != vm->start_time)
		other = other->older;
	return other;
}

static struct cmdline ask_vmm(struct vms *vms, struct vm *vm)
{
	struct cmdline cmdline = { 0 };

	if (vms->needs.get_cmdline)
		cmdline = vms->needs.get_cmdline(vm->pid, vm->start_time);
	vm->name_due = cmdline.later;
	vms->names_due |= cmdline.later;
	return cmdline;
}

/* Frees @cmdline. */
static void take_cmdline(struct vm *vm, struct cmdline cmdline)
{
	struct vm_name label;

	vm->named = cmdline.len > 0;
	vm_name_from_cmdline(&label, cmdline.args ?: "", cmdline.len, vm->comm, vm->pid);
	free(vm->label.name);
	vm->label = label;
	free(cmdline.args);
	free(vm->cgroup);
	vm->cgroup = cmdline.cgroup;
}

static void name_vm(struct vms *vms, struct vm *vm)
{
	struct cmdline cmdline = ask_vmm(vms, vm);
	const struct vm *sibling = cmdline.len ? NULL : sibling_of(vms, vm);

	if (!sibling) {
		take_cmdline(vm, cmdline);
		return;
	}
	free(vm->label.name);
	vm->named = sibling->named;
	vm->label = sibling->label;
	vm->label.name = xstrdup(sibling->label.name);
	free(vm->cgroup);
	vm->cgroup = sibling->cgroup ? xstrdup(sibling->cgroup) : NULL;
}

static void feed_vm(struct vms *vms, const struct pmc_record_vm *record)
{
	struct vm *vm = vms_get(vms, record->vm_id, record->time);

	vm->last_announced = record->time;
	if (vm->described)
		return;
	vm->described = true;
	vm->has_past = !vms->has_baseline || record->header.misc & PMC_VM_FOUND_RUNNING;
	vm->pid = record->pid;
	vm->start_time = record->start_time;
	memcpy(vm->comm, record->comm, sizeof(record->comm));
	name_vm(vms, vm);
	vmms_add(vms, vm);
}

void vm_send_name(const struct vm *vm, struct sink sink)
{
	struct info *info = info_begin("vm-name", vm->last_announced);

	info_put_number(info, "vm_id", vm->id);
	info_put_text(info, "vm", vm->label.name);
	info_put_text(info, "uuid", *vm->label.uuid ? vm->label.uuid : NULL);
	info_put_text(info, "id", *vm->label.id ? vm->label.id : NULL);
	info_put_text(info, "cgroup", vm->cgroup);
	if (!vm->named)
		info_put_number(info, "unread", 1);
	info_send(info, sink);
}

void vms_read_due_names(struct vms *vms, void (*named)(const struct vm *vm, void *data), void *data)
{
	size_t n = vms->names_due ? vms->nr_current : 0;

	vms->names_due = false;
	for (size_t i = 0; i < n; i++) {
		struct vm *vm = vms->current[i];
		struct cmdline cmdline;

		if (!vm->name_due)
			continue;
		cmdline = ask_vmm(vms, vm);
		if (!cmdline.len)
			continue;
		take_cmdline(vm, cmdline);
		named(vm, data);
	}
}

static void feed_name(struct vm *vm, const struct pmc_record *record)
{
	const char *uuid = info_text(record, "uuid"), *cgroup = info_text(record, "cgroup");

	free(vm->label.name);
	vm->label.name = name_cut(xstrdup(info_text(record, "vm")), LONGEST_VM_NAME);
	vm->named = !info_number(record, "unread", 0);
	if (!uuid || !uuid_parse(vm->label.uuid, uuid))
		*vm->label.uuid = '\0';
	snprintf(vm->label.id, sizeof(vm->label.id), "%s", info_text(record, "id") ?: "");
	free(vm->cgroup);
	vm->cgroup = cgroup ? name_cut(xstrdup(cgroup), LONGEST_VM_NAME) : NULL;
}

static struct vm *subject_of(struct vms *vms, const struct pmc_record *record)
{
	return vms_get(vms, info_number(record, "vm_id", 0), pmc_time(record));
}

static void feed_info(struct vms *vms, const struct pmc_record *record)
{
	if (info_is(record, "vm-name") && info_text(record, "vm"))
		feed_name(subject_of(vms, record), record);
	else if (info_is(record, "vm-labels"))
		vm_labels_feed(&subject_of(vms, record)->labels, record);
	else if (info_is(record, "vm-resctrl"))
		vm_memory_feed_resctrl(subject_of(vms, record), record);
	else if (info_is(record, "vm-nodes"))
		vm_memory_feed_nodes(subject_of(vms, record), record);
	else if (info_is(record, "vm-throttled"))
		vm_stats_feed_throttled(subject_of(vms, record), record);
	else if (info_is(record, "baseline"))
		vms->has_baseline = true;
}

void vms_feed(struct vms *vms, const struct pmc_record *record)
{
	const struct pmc_record_vm_end *end = (const void *)record;
	const struct pmc_record_vcpu *vcpu = (const void *)record;

	switch (record->type) {
	case PMC_RECORD_VM:
		feed_vm(vms, (const void *)record);
		break;
	case PMC_RECORD_VCPU:
		vm_get_vcpu(vms_get(vms, vcpu->vm_id, vcpu->time), vcpu->vcpu);
		break;
	case PMC_RECORD_VM_END:
		vms_get(vms, end->vm_id, end->time)->died = end->time;
		break;
	case PMC_RECORD_VM_STATS:
		vm_stats_feed(vms, (const void *)record);
		break;
	case PMC_RECORD_WAIT:
		vm_stats_feed_wait(vms, (const void *)record);
		break;
	case PMC_RECORD_INFO:
		feed_info(vms, record);
		break;
	}
}

/* After lost records: a VM that an announcement left out has died unnoticed. */
void vms_end_unannounced(const struct vms *vms, uint64_t since, struct sink sink)
{
	for (size_t i = 0; i < vms->nr_current; i++) {
		const struct vm *vm = vms->current[i];
		const struct pmc_record_vm_end end = {
			{ .type = PMC_RECORD_VM_END, .size = sizeof(end) }, since, vm->id
		};

		if (vm->died == VM_ALIVE && vm->last_announced < since)
			sink.fn(&end.header, -1, sink.data);
	}
}
