// SPDX-License-Identifier: GPL-2.0-only
/* A track for each process's resident memory. */
#include <stdlib.h>
#include <string.h>

#include "perfetto.h"

struct trace_process {
	uint32_t key; /* its pid */
	char comm[16];
	struct trace_counter resident;
};

void trace_begin_memory(struct trace *trace)
{
	trace->processes = HASHMAP_OF(struct trace_process);
}

void trace_process(struct trace *trace, const struct pmc_record_task *task)
{
	bool ends = task->header.type == PMC_RECORD_EXIT && task->header.misc & PMC_TASK_LAST;
	struct trace_process *process;

	if (!ends && task->pid != task->tid)
		return;
	process = hashmap_get(&trace->processes, &task->pid);
	memcpy(process->comm, task->comm, sizeof(process->comm));
	if (ends && process->resident.track != NO_TRACK)
		perfetto_value(&trace->out, process->resident.track, task->time, 0);
	if (ends)
		hashmap_remove(&trace->processes, process);
}

void trace_memory(struct trace *trace, const struct pmc_record_memory *memory)
{
	struct trace_process *process = hashmap_get(&trace->processes, &memory->pid);
	struct trace_counter *resident = &process->resident;

	if (resident->value == (double)memory->resident)
		return;
	if (trace->memory == NO_TRACK)
		trace->memory = perfetto_track(&trace->out, TRACK_GROUP, NO_TRACK, 0, "Memory");
	if (resident->track == NO_TRACK) {
		char *name autofree =
			xasprintf("%.16s (%u), resident bytes", process->comm, memory->pid);

		resident->track = perfetto_track(&trace->out, TRACK_COUNTER, trace->memory,
						 memory->pid, name);
	}
	resident->value = (double)memory->resident;
	perfetto_value(&trace->out, resident->track, memory->time, resident->value);
}
