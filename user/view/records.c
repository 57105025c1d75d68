// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>

#include "fields.h"
#include "model/queue.h"
#include "records.h"
#include "util/util.h"

const char *const line_names[NR_LINE_TYPES] = {
	[PMC_RECORD_COUNTS] = "counts",
	[PMC_RECORD_MARKER] = "marker",
	[PMC_RECORD_VM] = "vm",
	[PMC_RECORD_VCPU] = "vcpu",
	[PMC_RECORD_VM_END] = "vm-end",
	[PMC_RECORD_SAMPLE] = "sample",
	[PMC_RECORD_THROTTLE] = "throttle",
	[LINE_LOST] = "lost",
};

static const char *const modes[] = {
	[PMC_SAMPLE_USER] = "user",
	[PMC_SAMPLE_KERNEL] = "kernel",
	[PMC_SAMPLE_GUEST_USER] = "guest-user",
	[PMC_SAMPLE_GUEST_KERNEL] = "guest-kernel",
	[PMC_SAMPLE_GUEST_UNKNOWN] = "guest",
};

static const char *const owners[] = {
	[PMC_OWNER_TASK] = "task",
	[PMC_OWNER_IDLE] = "idle",
	[PMC_OWNER_OTHER] = "other",
	[PMC_OWNER_UNATTRIBUTED] = "unattributed",
};

#define NAME(names, i) \
	((i) < ARRAY_SIZE(names) && (names)[i] ? (names)[i] : "unknown")

static bool begin(struct fields *line, const struct printer *printer,
		  unsigned int type, const struct pmc_record *record, int cpu)
{
	if (!(printer->types & 1U << type))
		return false;
	*line = fields_begin(printer->out, printer->json, record_time(record),
			     line_names[type], cpu);
	return true;
}

/* @id is 0 for a task that works for no VM. */
static bool wants_vm(const struct printer *printer, uint64_t id)
{
	return !printer->filter ||
	       (id &&
		filter_matches(printer->filter, vms_get(printer->vms, id, 0)));
}

/* On a hybrid CPU, one core type's code is some other event on the other's. */
static bool is_meant_for(const struct printer *printer,
			 const struct event *event, int cpu)
{
	return !event || !event->encoding.core ||
	       event->encoding.core == printer->topology->core_of[cpu];
}

static void put_vm(struct fields *line, const struct printer *printer,
		   uint64_t id, uint32_t vcpu)
{
	if (!id)
		return;
	field_number(line, "vm_id", id);
	field_text(line, "vm", vms_get(printer->vms, id, 0)->label.name);
	if (vcpu != PMC_NO_VCPU)
		field_number(line, "vcpu", vcpu);
}

static void put_event(struct fields *line, const struct printer *printer,
		      unsigned int index)
{
	const struct event *event = sampler_at(printer->events, index);

	if (event)
		field_text(line, "event", event->name);
	else
		field_unknown(line, "event");
}

static void print_sample(struct printer *printer,
			 const struct pmc_record_sample *sample, int cpu)
{
	const __u64 *frames = pmc_values(&sample->header);
	size_t n = sample->header.nr_values,
	       kernel = MIN(sample->nr_kernel_frames, n);
	struct fields line;

	if (!wants_vm(printer, sample->vm_id) ||
	    !is_meant_for(printer, sampler_at(printer->events, sample->event),
			  cpu))
		return;
	printer->samples++;
	if (!begin(&line, printer, PMC_RECORD_SAMPLE, &sample->header, cpu))
		return;
	field_number(&line, "pid", sample->pid);
	field_number(&line, "tid", sample->tid);
	put_vm(&line, printer, sample->vm_id, sample->vcpu);
	put_event(&line, printer, sample->event);
	field_number(&line, "period", sample->period);
	field_text(&line, "mode", NAME(modes, sample->mode));
	field_flag(&line, "mode_guessed",
		   sample->flags & PMC_SAMPLE_MODE_GUESSED);
	if (sample->flags & PMC_SAMPLE_NO_IP)
		field_unknown(&line, "ip");
	else
		field_address(&line, "ip", sample->ip);
	field_addresses(&line, "kernel_stack", frames, kernel);
	field_addresses(&line, "user_stack", frames + kernel, n - kernel);
	fields_end(&line);
}

static void print_throttle(struct printer *printer,
			   const struct pmc_record_throttle *throttle, int cpu)
{
	struct fields line;

	printer->throttles++;
	if (!begin(&line, printer, PMC_RECORD_THROTTLE, &throttle->header, cpu))
		return;
	put_event(&line, printer, throttle->event);
	field_number(&line, "factor", throttle->factor);
	fields_end(&line);
}

/* A marker that voids them may come just after them, in time; the end tells of that. */
static void put_values(struct fields *line, const struct printer *printer,
		       const __u64 *values, enum pmc_domain domain, int cpu)
{
	const struct event_list *list = printer->events;
	struct fields counts = fields_nest(line, "counts");
	uint64_t uncounted = 0;

	for (unsigned int i = 0; i < list->n; i++) {
		const struct event *event = &list->events[i];

		if (event->samples || event->origin != EVENT_NAMED)
			continue;
		if (event->withheld[domain] ||
		    !is_meant_for(printer, event, cpu) ||
		    (event_is_hardware(event) &&
		     printer->marker_flags & PMC_MARKER_PMU_TAKEN))
			field_unknown(&counts, event->name);
		else
			field_number(
				&counts, event->name,
				values[event->value_index] +
					(event->addend_index < 0 ?
						 0 :
						 values[event->addend_index]));
	}
	fields_end(&counts);

	for (int i = 0; list->layout.uncounted >= 0 && i < NR_UNCOUNTED; i++)
		uncounted += values[list->layout.uncounted + i];
	if (uncounted)
		field_number(line, "uncounted_ns", uncounted);
}

static void print_counts(const struct printer *printer,
			 const struct pmc_record_counts *counts, int cpu)
{
	const struct pmc_owner *owner = &counts->owner;
	enum pmc_domain domain = owner->domain == PMC_GUEST ? PMC_GUEST :
							      PMC_HOST;
	bool bystander = owner->kind == PMC_OWNER_IDLE ||
			 owner->kind == PMC_OWNER_OTHER;
	char comm[sizeof(owner->comm) + 1] = "";
	struct fields line;

	if ((bystander && printer->targeted) ||
	    (owner->kind != PMC_OWNER_UNATTRIBUTED &&
	     !wants_vm(printer, owner->vm_id)) ||
	    counts->header.nr_values < printer->events->layout.nr_values ||
	    !begin(&line, printer, PMC_RECORD_COUNTS, &counts->header, cpu))
		return;
	field_text(&line, "owner", NAME(owners, owner->kind));
	if (owner->kind == PMC_OWNER_TASK) {
		field_number(&line, "pid", owner->pid);
		field_number(&line, "tid", owner->tid);
		field_text(&line, "comm",
			   memcpy(comm, owner->comm, sizeof(owner->comm)));
		put_vm(&line, printer, owner->vm_id, owner->vcpu);
	}
	field_text(&line, "domain", domain == PMC_GUEST ? "guest" : "host");
	put_values(&line, printer, pmc_values(&counts->header), domain, cpu);
	fields_end(&line);
}

static void print_losses(struct printer *printer,
			 const struct pmc_record_marker *marker, int cpu)
{
	struct losses *known = &printer->losses[cpu];
	struct losses news = { marker->samples_lost_full - known->full,
			       marker->samples_lost_nested - known->nested };
	struct fields line;

	*known = (struct losses){ marker->samples_lost_full,
				  marker->samples_lost_nested };
	printer->all_losses.full += news.full;
	printer->all_losses.nested += news.nested;
	if ((!news.full && !news.nested) ||
	    !begin(&line, printer, LINE_LOST, &marker->header, cpu))
		return;
	field_number(&line, "ring_full", news.full);
	field_number(&line, "nested", news.nested);
	fields_end(&line);
}

static void print_marker(struct printer *printer,
			 const struct pmc_record_marker *marker, int cpu)
{
	struct fields line;

	printer->marker_flags |= marker->flags;
	print_losses(printer, marker, cpu);
	if (!begin(&line, printer, PMC_RECORD_MARKER, &marker->header, cpu))
		return;
	field_number(&line, "sequence", marker->sequence);
	field_number(&line, "samples_taken", marker->samples_taken);
	field_flag(&line, "incomplete", marker->flags & PMC_MARKER_INCOMPLETE);
	field_flag(&line, "pmu_taken", marker->flags & PMC_MARKER_PMU_TAKEN);
	field_flag(&line, "kvm_unseen", marker->flags & PMC_MARKER_KVM_UNSEEN);
	fields_end(&line);
}

/* All three start as the last does. */
static void print_lifetime(const struct printer *printer,
			   const struct pmc_record *record)
{
	const struct pmc_record_vm *vm = (const void *)record;
	const struct pmc_record_vcpu *vcpu = (const void *)record;
	const struct pmc_record_vm_end *end = (const void *)record;
	struct fields line;

	if (!wants_vm(printer, end->vm_id) ||
	    !begin(&line, printer, record->type, record, -1))
		return;
	put_vm(&line, printer, end->vm_id,
	       record->type == PMC_RECORD_VCPU ? vcpu->vcpu : PMC_NO_VCPU);
	if (record->type == PMC_RECORD_VM)
		field_number(&line, "pid", vm->pid);
	fields_end(&line);
}

void print_record(const struct pmc_record *record, int cpu, void *data)
{
	if (record->type >= PMC_RECORD_VM && record->type <= PMC_RECORD_VM_END)
		print_lifetime(data, record);
	else if (record->type == PMC_RECORD_SAMPLE)
		print_sample(data, (const void *)record, cpu);
	else if (record->type == PMC_RECORD_THROTTLE)
		print_throttle(data, (const void *)record, cpu);
	else if (record->type == PMC_RECORD_COUNTS)
		print_counts(data, (const void *)record, cpu);
	else if (record->type == PMC_RECORD_MARKER)
		print_marker(data, (const void *)record, cpu);
}
