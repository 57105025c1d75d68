// SPDX-License-Identifier: GPL-2.0-only
/* Takes records in, checks that they add up, and closes intervals. */
#include <stdlib.h>
#include <string.h>

#include "model.h"
#include "util/util.h"

struct model_cpu {
	struct tally sums;
	struct pmc_record_marker marker; /* the latest */
};

void model_init(struct model *model, const struct event_list *events,
		const struct pmc_cpus *cpus, cmdline_fn *get_cmdline)
{
	*model = (struct model){
		.events = events,
		.nr_values = events->nr_values,
		.get_cmdline = get_cmdline,
		.cpus = xcalloc(PMC_MAX_CPUS, sizeof(struct model_cpu *)),
	};
	for (unsigned int cpu = 0; cpu < PMC_MAX_CPUS; cpu++)
		if (pmc_cpus_has(cpus, cpu))
			model->cpus[cpu] = xcalloc(1, sizeof(struct model_cpu));
}

/* Guest time in which the vCPU's PMU could not be borrowed. */
uint64_t uncounted_time(const struct event_list *events,
			const struct tally *tally)
{
	uint64_t time = 0;

	for (int i = 0; events->uncounted_index >= 0 && i < NR_UNCOUNTED; i++)
		time += tally->n[PMC_GUEST][events->uncounted_index + i];
	return time;
}

void model_free(struct model *model)
{
	for (unsigned int cpu = 0; model->cpus && cpu < PMC_MAX_CPUS; cpu++)
		free(model->cpus[cpu]);
	free(model->cpus);
	vms_free(&model->vms);
}

static struct tally *tally_for(struct model *model,
			       const struct pmc_record_counts *counts)
{
	switch (counts->owner.kind) {
	case PMC_OWNER_TASK:
		if (counts->owner.vm_id)
			return vms_tally_for(&model->vms, counts);
		return &model->host.open;
	case PMC_OWNER_OTHER:
		return &model->host.open;
	case PMC_OWNER_IDLE:
		return &model->idle.open;
	default:
		return &model->unattributed.open;
	}
}

/* A record that is passed over here shows when the sums are checked. */
static void feed_counts(struct model *model, struct model_cpu *cpu,
			const struct pmc_record_counts *counts)
{
	const __u64 *values = pmc_values(&counts->header);
	unsigned int domain = counts->owner.domain;
	struct tally *tally;

	if (counts->header.nr_values != model->nr_values ||
	    domain >= PMC_NR_DOMAINS)
		return;

	tally = tally_for(model, counts);
	for (unsigned int i = 0; i < model->nr_values; i++) {
		tally->n[domain][i] += values[i];
		cpu->sums.n[domain][i] += values[i];
	}
}

static void feed_marker(struct model *model, struct model_cpu *cpu,
			const struct pmc_record_marker *marker)
{
	const __u64 *totals = pmc_values(&marker->header);
	size_t size = model->nr_values * sizeof(*totals);

	if (marker->header.nr_values != PMC_NR_DOMAINS * model->nr_values)
		return;
	cpu->marker = *marker;
	if (!marker->sequence)
		model->start_time = model->to = marker->time;
	if (marker->flags & PMC_MARKER_INCOMPLETE)
		return;

	for (int d = 0; d < PMC_NR_DOMAINS; d++, totals += model->nr_values) {
		if (memcmp(cpu->sums.n[d], totals, size) != 0)
			model->sums_disagree = true;
		memcpy(cpu->sums.n[d], totals, size);
	}
}

/* An earlier VM of the same process, for one whose process is already gone. */
static const struct vm *sibling_of(const struct vms *vms, const struct vm *vm)
{
	for (size_t i = vms->n; i--;) {
		const struct vm *other = vms->all[i];

		if (other != vm && other->described && other->pid == vm->pid &&
		    other->start_time == vm->start_time)
			return other;
	}
	return NULL;
}

static void name_vm(struct model *model, struct vm *vm, const char *comm)
{
	size_t len = 0;
	char *cmdline = model->get_cmdline(vm->pid, vm->start_time, &len);
	const struct vm *sibling = len ? NULL : sibling_of(&model->vms, vm);

	free(vm->label.name);
	if (sibling) {
		vm->label = sibling->label;
		vm->label.name = xstrdup(sibling->label.name);
	} else {
		label_from_cmdline(&vm->label, len ? cmdline : "", len, comm,
				   vm->pid);
	}
	free(cmdline);
}

static void feed_vm(struct model *model, const struct pmc_record_vm *record)
{
	struct vm *vm = vms_get(&model->vms, record->vm_id, record->time);
	char comm[sizeof(record->comm) + 1] = "";

	vm->last_announced = record->time;
	if (vm->described)
		return;
	vm->described = true;
	vm->pid = record->pid;
	vm->start_time = record->start_time;
	memcpy(comm, record->comm, sizeof(record->comm));
	name_vm(model, vm, comm);
}

static void feed_lifetime(struct model *model, const struct pmc_record *record)
{
	const struct pmc_record_vm_end *end = (const void *)record;
	const struct pmc_record_vcpu *vcpu = (const void *)record;

	switch (record->type) {
	case PMC_RECORD_VM:
		feed_vm(model, (const void *)record);
		break;
	case PMC_RECORD_VCPU:
		vm_get_vcpu(vms_get(&model->vms, vcpu->vm_id, vcpu->time),
			    vcpu->vcpu);
		break;
	case PMC_RECORD_VM_END:
		vms_get(&model->vms, end->vm_id, end->time)->died = end->time;
		break;
	}
}

void model_feed(const struct pmc_record *record, int cpu, void *data)
{
	struct model *model = data;

	if (cpu < 0)
		feed_lifetime(model, record);
	else if (record->type == PMC_RECORD_COUNTS)
		feed_counts(model, model->cpus[cpu], (const void *)record);
	else if (record->type == PMC_RECORD_MARKER)
		feed_marker(model, model->cpus[cpu], (const void *)record);
}

/* After lost records: a VM that an announcement left out has died unnoticed. */
void model_bury_unannounced(struct model *model, uint64_t since)
{
	for (size_t i = 0; i < model->vms.n; i++) {
		struct vm *vm = model->vms.all[i];

		if (vm->died == VM_ALIVE && vm->last_announced < since)
			vm->died = since;
	}
}

static const char *why_void(const struct model *model, unsigned int value,
			    uint32_t flags)
{
	if (model->sums_disagree)
		return "the records do not add up to the counters' totals";
	if (flags & PMC_MARKER_KVM_UNSEEN)
		return "the module could not follow KVM's guests";
	if (flags & PMC_MARKER_PMU_TAKEN &&
	    model->events->hardware >> value & 1)
		return "PMU taken";
	return NULL;
}

static void judge(const struct model *model, uint32_t flags,
		  struct verdict *verdict)
{
	memset(verdict, 0, sizeof(*verdict));
	for (unsigned int i = 0; i < model->nr_values; i++) {
		const char *why = why_void(model, i, flags);

		for (int d = 0; why && d < PMC_NR_DOMAINS; d++)
			verdict->of[d][i] =
				(struct quality){ STATE_NOT_COUNTED, why };
	}
}

/* Counts without an owner may be any VM's. The host's and idle's never get lost. */
static void doubt_vms(const struct model *model, struct verdict *verdict)
{
	static const struct quality partial = {
		STATE_PARTIAL,
		"some counts lost their owner; try a larger ring (-m)",
	};
	const struct tally *lost = &model->unattributed.closed[SPAN_INTERVAL];
	bool uncounted = uncounted_time(model->events, lost);

	for (int d = 0; d < PMC_NR_DOMAINS; d++)
		for (unsigned int i = 0; i < model->nr_values; i++)
			if (!verdict->of[d][i].reason &&
			    (lost->n[d][i] || (uncounted && d == PMC_GUEST)))
				verdict->of[d][i] = partial;
}

/*
 * Every ring has been read up to the marker @sequence and no further. Returns
 * false if that flush was not complete; the interval then stays open.
 */
bool model_close_interval(struct model *model, uint64_t sequence)
{
	struct verdict verdict;
	uint32_t flags = 0;
	uint64_t time = 0;

	for (unsigned int i = 0; i < PMC_MAX_CPUS; i++) {
		const struct model_cpu *cpu = model->cpus[i];

		if (!cpu)
			continue;
		if (cpu->marker.sequence != sequence)
			return false;
		flags |= cpu->marker.flags;
		time = cpu->marker.time;
	}
	if (flags & PMC_MARKER_INCOMPLETE)
		return false;

	model->from = model->to;
	model->to = time;
	judge(model, flags, &verdict);
	model->sums_disagree = false;

	standing_update(&model->standing, &verdict);
	account_close(&model->host, &verdict);
	account_close(&model->idle, &verdict);
	account_close(&model->unattributed, &verdict);
	doubt_vms(model, &verdict);
	vms_close_interval(&model->vms, model->from, model->to, &verdict);
	return true;
}
