// SPDX-License-Identifier: GPL-2.0-only
/* The lines of VM exits. Each is printed as it ends, at its vCPU's next entry. */
#include "internal.h"
#include "stream/exit-reasons.h"

/* A vCPU's latest entry, and the exit after it if that has come. */
struct pending_exit {
	uint32_t key; /* its id */
	struct pmc_record_crossing entry, exit;
	int cpu;
};

struct vm_exits {
	uint64_t key; /* its id */
	struct hashmap vcpus;
};

void printer_init(struct printer *printer)
{
	printer->exits = HASHMAP_OF(struct vm_exits);
}

static struct pending_exit *get_pending(struct printer *printer,
					const struct pmc_record_crossing *crossing)
{
	struct vm_exits *vm = hashmap_get(&printer->exits, &crossing->vm_id);

	if (!vm->vcpus.n)
		vm->vcpus = HASHMAP_OF(struct pending_exit);
	return hashmap_get(&vm->vcpus, &crossing->vcpu);
}

static void put_time(struct fields *line, const char *key, bool known, uint64_t ns)
{
	if (known)
		field_number(line, key, ns);
	else
		field_unknown(line, key);
}

/* @next is NULL if the vCPU is not seen to enter again. */
static void end_exit(const struct printer *printer, struct pending_exit *pending,
		     const struct pmc_record_crossing *next)
{
	const struct pmc_record_crossing *entry = &pending->entry, *exit = &pending->exit;
	char name[EXIT_NAME_SIZE];
	struct fields line;

	if (exit->time && line_begin(&line, printer, PMC_RECORD_VM_EXIT, pending->cpu)) {
		field_number(&line, "tid", exit->tid);
		put_vm(&line, printer, exit->vm_id, exit->vcpu);
		if (exit->header.misc)
			field_text(&line, "reason",
				   exit_name(name, exit->header.misc, exit->reason));
		else
			field_unknown(&line, "reason");
		put_time(&line, "duration_ns",
			 next && entry_follows_exit(next->number, exit->number),
			 next ? next->time - exit->time : 0);
		put_time(&line, "guest_ns",
			 entry->time && exit_follows_entry(exit->number, entry->number),
			 exit->time - entry->time);
		fields_end(&line);
	}
	pending->exit.time = 0;
}

void print_crossing(struct printer *printer, const struct pmc_record_crossing *crossing, int cpu)
{
	struct pending_exit *pending = get_pending(printer, crossing);

	if (crossing->header.type == PMC_RECORD_VM_ENTRY) {
		end_exit(printer, pending, crossing);
		pending->entry = *crossing;
	} else {
		end_exit(printer, pending, NULL);
		pending->exit = *crossing;
		pending->cpu = cpu;
	}
}

static void end_vm(const struct printer *printer, struct vm_exits *vm)
{
	for (uint32_t i = 0; i < vm->vcpus.n; i++)
		end_exit(printer, hashmap_at(&vm->vcpus, i), NULL);
	hashmap_free(&vm->vcpus);
}

void end_exits(struct printer *printer, uint64_t vm_id)
{
	struct vm_exits *vm = hashmap_find(&printer->exits, &vm_id);

	if (!vm)
		return;
	end_vm(printer, vm);
	hashmap_remove(&printer->exits, vm);
}

void printer_finish(struct printer *printer)
{
	hashmap_for_each(struct vm_exits, vm, &printer->exits)
		end_vm(printer, vm);
	hashmap_free(&printer->exits);
}
