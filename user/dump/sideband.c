// SPDX-License-Identifier: GPL-2.0-only
/* The lines of tasks, their code, their switches, and of the session itself. */
#include <string.h>

#include "internal.h"
#include "stream/elf-id.h"
#include "stream/interrupt-names.h"

void print_task(const struct printer *printer, const struct pmc_record_task *task, int cpu)
{
	unsigned int type = task->header.type;
	struct fields line;

	if (!line_begin(&line, printer, type == PMC_RECORD_TASK ? LINE_TASK : type, cpu))
		return;
	field_number(&line, "pid", task->pid);
	field_number(&line, "tid", task->tid);
	field_number(&line, "ppid", task->parent_pid);
	if (type == PMC_RECORD_FORK)
		field_number(&line, "ptid", task->parent_tid);
	put_comm(&line, "comm", task->comm);
	field_number(&line, "start_time_ns", task->start_time);
	field_flag(&line, "last", type == PMC_RECORD_EXIT && task->header.misc & PMC_TASK_LAST);
	fields_end(&line);
}

void print_map(const struct printer *printer, const struct pmc_record_map *map, int cpu)
{
	struct fields line;
	char device[24];

	if (!line_begin(&line, printer, PMC_RECORD_MAP, cpu))
		return;
	field_number(&line, "pid", map->pid);
	field_number(&line, "tid", map->tid);
	field_address(&line, "start", map->start);
	field_address(&line, "end", map->start + map->size);
	if (map->inode) {
		snprintf(device, sizeof(device), "%u:%u", map->major, map->minor);
		field_address(&line, "offset", map->offset);
		field_text(&line, "device", device);
		field_number(&line, "inode", map->inode);
	}
	if (*pmc_text(&map->header))
		field_text(&line, "path", pmc_text(&map->header));
	field_flag(&line, "name_only", map->header.misc & PMC_MAP_NAME_ONLY);
	field_flag(&line, "snapshot", map->header.misc & PMC_FROM_SNAPSHOT);
	fields_end(&line);
}

void print_guest_map(const struct printer *printer, const struct pmc_record_guest_map *map)
{
	char id[ID_TEXT_SIZE];
	struct fields line;

	if (!line_begin(&line, printer, LINE_GUEST_MAP, -1))
		return;
	put_vm(&line, printer, map->vm_id, PMC_NO_VCPU);
	if (map->process.pid)
		field_number(&line, "guest_pid", map->process.pid);
	field_address(&line, "start", map->start);
	field_address(&line, "end", map->start + map->size);
	if (map->process.pid && map->owner)
		field_address(&line, "offset", map->offset);
	if (*pmc_text(&map->header))
		field_text(&line, map->process.pid ? "path" : "name", pmc_text(&map->header));
	if (map->id.size && !(map->id.flags & PMC_FILE_CHECKSUM))
		field_text(&line, "build_id", file_id_text(id, &map->id));
	fields_end(&line);
}

void print_module(const struct printer *printer, const struct pmc_record_module *module)
{
	struct fields line;

	if (!line_begin(&line, printer, PMC_RECORD_MODULE, -1))
		return;
	field_text(&line, "name", pmc_text(&module->header));
	field_address(&line, "start", module->start);
	field_address(&line, "end", module->start + module->size);
	field_flag(&line, "gone", module->header.misc & PMC_MODULE_GONE);
	field_flag(&line, "snapshot", module->header.misc & PMC_FROM_SNAPSHOT);
	fields_end(&line);
}

void print_switch(const struct printer *printer, const struct pmc_record_switch *record, int cpu)
{
	const struct layout *layout = &printer->model->events->layout;
	unsigned int n = layout->nr_values + layout->nr_waits;
	const __u64 *values = pmc_values(&record->header);
	bool has_guest = record->header.nr_values == 2 * n;
	struct fields line, guest;

	if ((!has_guest && record->header.nr_values != n) ||
	    !line_begin(&line, printer, PMC_RECORD_SWITCH, cpu))
		return;
	field_number(&line, "pid", record->pid);
	field_number(&line, "tid", record->tid);
	put_comm(&line, "comm", record->comm);
	field_flag(&line, "preempted", record->header.misc & PMC_SWITCH_PREEMPTED);
	field_number(&line, "next_pid", record->next_pid);
	field_number(&line, "next_tid", record->next_tid);
	put_comm(&line, "next_comm", record->next_comm);
	field_number(&line, "ran_ns",
		     values[layout->clock] + (has_guest ? values[n + layout->clock] : 0));
	put_counts(&line, printer, values, PMC_HOST, cpu);
	if (has_guest) {
		guest = fields_nest(&line, "guest");
		guest.prefix = "guest";
		field_number(&guest, "ran_ns", values[n + layout->clock]);
		put_counts(&guest, printer, values + n, PMC_GUEST, cpu);
		fields_end(&guest);
	}
	fields_end(&line);
}

void print_wakeup(const struct printer *printer, const struct pmc_record_wakeup *wakeup, int cpu)
{
	struct fields line;

	if (!line_begin(&line, printer, PMC_RECORD_WAKEUP, cpu))
		return;
	field_number(&line, "pid", wakeup->pid);
	field_number(&line, "tid", wakeup->tid);
	put_vm(&line, printer, wakeup->vm_id, PMC_NO_VCPU);
	field_number(&line, "waker_pid", wakeup->waker_pid);
	field_number(&line, "waker_tid", wakeup->waker_tid);
	field_flag(&line, "by_interrupt", wakeup->header.misc & PMC_WAKEUP_BY_INTERRUPT);
	fields_end(&line);
}

void print_interrupt(const struct printer *printer, const struct pmc_record_interrupt *interrupt,
		     int cpu)
{
	char *name autofree = NULL;
	struct fields line;

	if (!line_begin(&line, printer, PMC_RECORD_INTERRUPT, cpu))
		return;
	name = interrupt_name(interrupt->header.misc, interrupt->number, interrupt->name);
	field_text(&line, "name", name);
	field_number(&line, "duration_ns", interrupt->duration);
	fields_end(&line);
}

void print_program(const struct printer *printer, const struct pmc_record *record)
{
	const __u64 *values = pmc_values(record);
	struct fields line, registers;
	char key[24];

	if (!line_begin(&line, printer, PMC_RECORD_PROGRAM, -1))
		return;
	field_number(&line, "turn", ((const struct pmc_record_program *)record)->turn);
	registers = fields_nest(&line, "registers");
	for (unsigned int i = 0; i + 1 < record->nr_values; i += 2) {
		snprintf(key, sizeof(key), "%#llx", (unsigned long long)values[i]);
		field_address(&registers, key, values[i + 1]);
	}
	fields_end(&registers);
	fields_end(&line);
}

/* The end of an interval is shown with the markers, of which it is the sum. */
void print_info(const struct printer *printer, const struct pmc_record *record)
{
	const char *field = pmc_text(record);
	struct fields line;
	uint64_t n;

	if ((info_is(record, "interval") && !(printer->types & LINE(PMC_RECORD_MARKER))) ||
	    !line_begin(&line, printer, LINE_INFO, -1))
		return;
	field_text(&line, "kind", field);
	while ((field = info_next(record, field))) {
		size_t len = strcspn(field, "=#");
		char *key autofree = must(strndup(field, len));

		if (field[len] == '=')
			field_text(&line, key, field + len + 1);
		else if (field[len] && parse_number(field + len + 1, 0, UINT64_MAX, &n))
			field_number(&line, key, n);
	}
	fields_end(&line);
}
