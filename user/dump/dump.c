// SPDX-License-Identifier: GPL-2.0-only
/* Which line a record gets, and the lines of counts, markers, VMs and exits. */
#include <string.h>

#include "count/raw-values.h"
#include "internal.h"
#include "stream/exit-reasons.h"

const char *const line_names[NR_LINE_TYPES] = {
	[PMC_RECORD_COUNTS] = "counts",
	[PMC_RECORD_MARKER] = "marker",
	[PMC_RECORD_VM] = "vm",
	[PMC_RECORD_VCPU] = "vcpu",
	[PMC_RECORD_VM_END] = "vm-end",
	[PMC_RECORD_SAMPLE] = "sample",
	[PMC_RECORD_THROTTLE] = "throttle",
	[PMC_RECORD_FORK] = "fork",
	[PMC_RECORD_EXEC] = "exec",
	[PMC_RECORD_EXIT] = "exit",
	[PMC_RECORD_COMM] = "comm",
	[PMC_RECORD_MAP] = "map",
	[PMC_RECORD_MODULE] = "module",
	[PMC_RECORD_SWITCH] = "switch",
	[PMC_RECORD_VM_EXIT] = "vm-exit",
	[PMC_RECORD_PROGRAM] = "program",
	[PMC_RECORD_VM_STATS] = "vm-stats",
	[PMC_RECORD_WAIT] = "wait",
	[PMC_RECORD_MEMORY] = "memory",
	[PMC_RECORD_WAKEUP] = "wakeup",
	[PMC_RECORD_INTERRUPT] = "interrupt",
	[LINE_LOST] = "lost",
	[LINE_TASK] = "task",
	[LINE_INFO] = "info",
	[LINE_GUEST_MAP] = "guest-map",
};

static const char *const owners[] = {
	[PMC_OWNER_TASK] = "task",
	[PMC_OWNER_IDLE] = "idle",
	[PMC_OWNER_OTHER] = "other",
	[PMC_OWNER_UNATTRIBUTED] = "unattributed",
};

bool line_begin(struct fields *line, const struct printer *printer, unsigned int type, int cpu)
{
	if (!(printer->types & LINE(type)))
		return false;
	*line = fields_begin(printer->out, printer->json, printer->time, line_names[type], cpu);
	return true;
}

void put_vm(struct fields *line, const struct printer *printer, uint64_t id, uint32_t vcpu)
{
	if (!id)
		return;
	field_number(line, "vm_id", id);
	field_text(line, "vm", vms_get(&printer->model->vms, id, 0)->label.name);
	if (vcpu != PMC_NO_VCPU)
		field_number(line, "vcpu", vcpu);
}

void put_comm(struct fields *line, const char *key, const char comm[16])
{
	char text[16 + 1] = "";

	field_text(line, key, memcpy(text, comm, 16));
}

static void put_count(struct fields *counts, const struct printer *printer,
		      const struct event *event, const __u64 *values, enum pmc_domain domain,
		      int cpu)
{
	struct value value = raw_count(printer->model, event, values, domain, cpu,
				       loss_stats_is_taken(&printer->stats, cpu));

	if (value.quality.state == STATE_NOT_COUNTED)
		field_unknown(counts, event->name);
	else if (value.quality.state == STATE_PARTIAL)
		field_bound(counts, event->name, value.n, false);
	else if (value.quality.state == STATE_UPPER_BOUND)
		field_bound(counts, event->name, value.n, true);
	else
		field_number(counts, event->name, value.n);
}

/* A marker that voids them may come just after them, in time; the end tells of that. */
void put_counts(struct fields *line, const struct printer *printer, const __u64 *values,
		enum pmc_domain domain, int cpu)
{
	const struct event_list *list = printer->model->events;
	struct fields counts = fields_nest(line, "counts");
	uint64_t uncounted = 0;

	for_each_event(event, list)
		if (!event->samples && event->origin <= EVENT_FOR_METRIC)
			put_count(&counts, printer, event, values, domain, cpu);
	fields_end(&counts);

	for (int i = 0; list->layout.uncounted >= 0 && i < NR_UNCOUNTED; i++)
		uncounted += values[list->layout.uncounted + i];
	if (uncounted)
		field_number(line, "uncounted_ns", uncounted);
}

static void print_counts(const struct printer *printer, const struct pmc_record_counts *counts,
			 int cpu)
{
	const struct layout *layout = &printer->model->events->layout;
	const struct pmc_owner *owner = &counts->owner;
	enum pmc_domain domain = owner->domain == PMC_GUEST ? PMC_GUEST : PMC_HOST;
	struct fields line;

	if (counts->header.nr_values != layout->nr_values + layout->nr_waits ||
	    !line_begin(&line, printer, PMC_RECORD_COUNTS, cpu))
		return;
	field_text(&line, "owner", NAME(owners, owner->kind));
	if (owner->kind == PMC_OWNER_TASK) {
		field_number(&line, "pid", owner->pid);
		field_number(&line, "tid", owner->tid);
		put_comm(&line, "comm", owner->comm);
		put_vm(&line, printer, owner->vm_id, owner->vcpu);
	}
	field_text(&line, "domain", domain == PMC_GUEST ? "guest" : "host");
	put_counts(&line, printer, pmc_values(&counts->header), domain, cpu);
	fields_end(&line);
}

static void print_losses(const struct printer *printer, const struct losses *news, int cpu)
{
	static const char *const keys[NR_LOSSES] = {
		[LOST_RING_FULL] = "ring_full", [LOST_NESTED] = "nested",
		[LOST_GARBLED] = "garbled",	[LOST_TASKS] = "tasks",
		[LOST_SWITCHES] = "switches",	[LOST_EXITS] = "exits",
	};
	static const struct losses none;
	struct fields line;

	if (!memcmp(news, &none, sizeof(none)) || !line_begin(&line, printer, LINE_LOST, cpu))
		return;
	for (int i = 0; i < NR_LOSSES; i++)
		field_number(&line, keys[i], news->of[i]);
	fields_end(&line);
}

static void print_marker(struct printer *printer, const struct pmc_record_marker *marker, int cpu)
{
	struct losses news = loss_stats_marker(&printer->stats, marker, cpu);
	struct fields line;

	print_losses(printer, &news, cpu);
	if (!line_begin(&line, printer, PMC_RECORD_MARKER, cpu))
		return;
	field_number(&line, "sequence", marker->sequence);
	field_number(&line, "samples_taken", marker->samples_taken);
	if (marker->flags & (PMC_MARKER_DIRECT | PMC_MARKER_SHARED))
		field_text(&line, "pmu_mode", pmu_mode_name(marker->flags));
	field_flag(&line, "incomplete", marker->flags & PMC_MARKER_INCOMPLETE);
	field_flag(&line, "pmu_taken", marker->flags & PMC_MARKER_PMU_TAKEN);
	field_flag(&line, "mediated", marker->flags & PMC_MARKER_MEDIATED);
	field_flag(&line, "cpu_missed", marker->flags & PMC_MARKER_CPU_MISSED);
	field_flag(&line, "kvm_unseen", marker->flags & PMC_MARKER_KVM_UNSEEN);
	fields_end(&line);
}

/* All three start as the last does. */
static void print_lifetime(struct printer *printer, const struct pmc_record *record)
{
	const struct pmc_record_vm *vm = (const void *)record;
	const struct pmc_record_vcpu *vcpu = (const void *)record;
	const struct pmc_record_vm_end *end = (const void *)record;
	struct fields line;

	if (!line_begin(&line, printer, record->type, -1))
		return;
	put_vm(&line, printer, end->vm_id,
	       record->type == PMC_RECORD_VCPU ? vcpu->vcpu : PMC_NO_VCPU);
	if (record->type == PMC_RECORD_VM)
		field_number(&line, "pid", vm->pid);
	fields_end(&line);
}

static void put_span(struct fields *line, const char *key, uint64_t from, uint64_t to)
{
	if (from && to)
		field_number(line, key, to - from);
	else
		field_unknown(line, key);
}

/* An exit is printed as it ends. */
static void print_exit(const struct vm_exit *exit, uint64_t resumed, void *printer)
{
	const struct pmc_record_crossing *record = &exit->record;
	char name[EXIT_NAME_SIZE];
	struct fields line;

	if (!line_begin(&line, printer, PMC_RECORD_VM_EXIT, exit->cpu))
		return;
	field_number(&line, "tid", record->tid);
	put_vm(&line, printer, record->vm_id, record->vcpu);
	if (record->header.misc)
		field_text(&line, "reason", exit_name(name, record->header.misc, record->reason));
	else
		field_unknown(&line, "reason");
	put_span(&line, "duration_ns", record->time, resumed);
	put_span(&line, "guest_ns", exit->entered, record->time);
	if (exit_subject_name(exit->subject))
		field_address(&line, exit_subject_name(exit->subject), exit->value);
	fields_end(&line);
}

void printer_init(struct printer *printer)
{
	vm_exits_init(&printer->exits, print_exit, printer);
}

void printer_finish(struct printer *printer)
{
	vm_exits_end_all(&printer->exits);
}

void print_record(const struct pmc_record *record, int cpu, void *data)
{
	struct printer *printer = data;
	const void *body = record;

	printer->time = pmc_time(record);
	/* A vCPU's thread may be selected where its VM is not. */
	if (record->type == PMC_RECORD_VM_END)
		vm_exits_end_vm(&printer->exits, ((const struct pmc_record_vm_end *)body)->vm_id);
	if (!is_selected(printer->selection, printer->model, record, cpu))
		return;

	switch (record->type) {
	case PMC_RECORD_COUNTS:
		print_counts(printer, body, cpu);
		break;
	case PMC_RECORD_MARKER:
		print_marker(printer, body, cpu);
		break;
	case PMC_RECORD_VM ... PMC_RECORD_VM_END:
		print_lifetime(printer, record);
		break;
	case PMC_RECORD_SAMPLE:
		print_sample(printer, body, cpu);
		break;
	case PMC_RECORD_THROTTLE:
		print_throttle(printer, body, cpu);
		break;
	case PMC_RECORD_FORK ... PMC_RECORD_COMM:
	case PMC_RECORD_TASK:
		print_task(printer, body, cpu);
		break;
	case PMC_RECORD_MAP:
		print_map(printer, body, cpu);
		break;
	case PMC_RECORD_GUEST_MAP:
		print_guest_map(printer, body);
		break;
	case PMC_RECORD_MODULE:
		print_module(printer, body);
		break;
	case PMC_RECORD_SWITCH:
		print_switch(printer, body, cpu);
		break;
	case PMC_RECORD_VM_ENTRY ... PMC_RECORD_VM_EXIT:
		vm_exits_feed(&printer->exits, body, cpu);
		break;
	case PMC_RECORD_PROGRAM:
		print_program(printer, record);
		break;
	case PMC_RECORD_VM_STATS:
		print_vm_stats(printer, body);
		break;
	case PMC_RECORD_WAIT:
		print_wait(printer, body);
		break;
	case PMC_RECORD_MEMORY:
		print_memory(printer, body);
		break;
	case PMC_RECORD_WAKEUP:
		print_wakeup(printer, body, cpu);
		break;
	case PMC_RECORD_INTERRUPT:
		print_interrupt(printer, body, cpu);
		break;
	case PMC_RECORD_INFO:
		print_info(printer, record);
		break;
	}
}
