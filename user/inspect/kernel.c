// SPDX-License-Identifier: GPL-2.0-only
/* What follows from a kernel's symbols: its types, its unwind tables, and the module's layout. */
#include "kernel.h"

/* From Linux 6.2 to 6.14, x86 has both variables in one structure. */
static uint64_t per_cpu(const struct guest_kernel *kernel, enum landmark alone, uint32_t field)
{
	const uint64_t *landmarks = kernel->kallsyms.landmarks;

	if (field == NO_FIELD)
		return landmarks[alone];
	if (!kernel->memory.levels)
		return field;
	return landmarks[PCPU_HOT] ? landmarks[PCPU_HOT] + field : 0;
}

static void read_orc(struct guest_kernel *kernel)
{
	const uint64_t *landmarks = kernel->kallsyms.landmarks;

	orc_read(&kernel->orc, &kernel->memory, landmarks[ORC_IPS], landmarks[ORC_ENTRIES],
		 (landmarks[ORC_IPS_STOP] - landmarks[ORC_IPS]) / sizeof(int32_t));
	if (!orc_find_format(&kernel->orc_format, &kernel->orc, landmarks[SCHEDULE],
			     kernel->types.orc_signal != NO_FIELD))
		orc_free(&kernel->orc);
}

const char *kernel_complete(struct guest_kernel *kernel, bool stacks)
{
	const uint64_t *landmarks = kernel->kallsyms.landmarks;
	struct pmc_guest_layout *layout = &kernel->layout;
	const struct guest_types *types = &kernel->types;
	bool typed = types_read(&kernel->types, &kernel->memory, landmarks[BTF_START],
				landmarks[BTF_STOP]);

	if (stacks)
		read_orc(kernel);
	layout->stack_top = per_cpu(kernel, TOP_OF_STACK, types->per_cpu.top_of_stack);
	if (!landmarks[BTF_START])
		return "its kernel has no BTF, so its processes and modules have no names; that takes CONFIG_DEBUG_INFO_BTF";
	if (!typed || !has_fields(types->task))
		return "its kernel's BTF is damaged, swapped out on the host or too new for this libbpf, so its processes and modules have no names";

	layout->current_task = per_cpu(kernel, CURRENT_TASK, types->per_cpu.current_task);
	layout->pid = types->task.pid;
	layout->comm = types->task.comm;
	layout->group_leader = types->task.group_leader;
	layout->start_time = types->task.start_time;
	layout->self_exec_id = types->task.self_exec_id;
	if (!layout->current_task)
		return "its kernel does not list its variables, so its processes and modules have no names; that takes CONFIG_KALLSYMS_ALL";
	if (stacks && landmarks[ORC_IPS] && !kernel->orc.n)
		return "its kernel's ORC tables are damaged, swapped out on the host or of an unknown format, so its stacks are cut short";
	if (layout->levels && !has_fields(types->vma))
		return "its kernel keeps mappings in an unknown way, so its programs' functions have no names";
	return NULL;
}

void kernel_free(struct guest_kernel *kernel)
{
	kallsyms_free(&kernel->kallsyms);
	orc_free(&kernel->orc);
}
