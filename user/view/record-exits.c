// SPDX-License-Identifier: GPL-2.0-only
/* The lines of VM exits. Each is printed as it ends, at its vCPU's next entry. */
#include <search.h>
#include <stdlib.h>

#include "model/exits.h"
#include "record-line.h"

/* A vCPU's latest entry, and the exit after it if that has come. */
struct passage {
	uint64_t vm_id;
	uint32_t vcpu;
	struct pmc_record_crossing entry, exit;
	int cpu;
};

static int compare(const void *left, const void *right)
{
	const struct passage *a = left, *b = right;

	if (a->vm_id != b->vm_id)
		return a->vm_id < b->vm_id ? -1 : 1;
	return (a->vcpu > b->vcpu) - (a->vcpu < b->vcpu);
}

static struct passage *get_passage(struct printer *printer,
				   const struct pmc_record_crossing *crossing)
{
	struct passage key = { .vm_id = crossing->vm_id,
			       .vcpu = crossing->vcpu };
	struct passage **node = must(tsearch(&key, &printer->exits, compare));

	if (*node == &key) {
		*node = xcalloc(1, sizeof(key));
		**node = key;
	}
	return *node;
}

static void put_time(struct fields *line, const char *key, bool known,
		     uint64_t ns)
{
	if (known)
		field_number(line, key, ns);
	else
		field_unknown(line, key);
}

/* @next is NULL if the vCPU is not seen to enter again. */
static void end_exit(const struct printer *printer, struct passage *passage,
		     const struct pmc_record_crossing *next)
{
	const struct pmc_record_crossing *entry = &passage->entry,
					 *exit = &passage->exit;
	char name[EXIT_NAME_SIZE];
	struct fields line;

	if (exit->time &&
	    line_begin(&line, printer, PMC_RECORD_VM_EXIT, passage->cpu)) {
		field_number(&line, "tid", exit->tid);
		put_vm(&line, printer, exit->vm_id, exit->vcpu);
		if (exit->header.misc)
			field_text(&line, "reason",
				   exit_name(name, exit->header.misc,
					     exit->reason));
		else
			field_unknown(&line, "reason");
		put_time(&line, "duration_ns",
			 next && next->number - exit->number <= 1,
			 next ? next->time - exit->time : 0);
		put_time(&line, "guest_ns",
			 entry->time && entry->number == exit->number,
			 exit->time - entry->time);
		fields_end(&line);
	}
	passage->exit.time = 0;
}

void print_crossing(struct printer *printer,
		    const struct pmc_record_crossing *crossing, int cpu)
{
	struct passage *passage = get_passage(printer, crossing);

	if (crossing->header.type == PMC_RECORD_VM_ENTRY) {
		end_exit(printer, passage, crossing);
		passage->entry = *crossing;
	} else {
		end_exit(printer, passage, NULL);
		passage->exit = *crossing;
		passage->cpu = cpu;
	}
}

struct ending {
	const struct printer *printer;
	uint64_t vm_id;
};

static void end_node(const void *node, VISIT visit, void *data)
{
	struct passage *passage = *(struct passage *const *)node;
	const struct ending *ending = data;

	if ((visit == postorder || visit == leaf) &&
	    (!ending->vm_id || ending->vm_id == passage->vm_id))
		end_exit(ending->printer, passage, NULL);
}

void end_exits(struct printer *printer, uint64_t vm_id)
{
	twalk_r(printer->exits, end_node, &(struct ending){ printer, vm_id });
	if (vm_id)
		return;
	tdestroy(printer->exits, free);
	printer->exits = NULL;
}
