// SPDX-License-Identifier: GPL-2.0-only
/* The slices of a trace: tasks on CPUs, and the runs and exits of vCPUs. */
#include <stdlib.h>
#include <string.h>

#include "count/raw-values.h"
#include "perfetto.h"
#include "stream/exit-reasons.h"

/* A slice's length is by the scheduler's clock, and a record's time by another. */
#define CLOCKS_APART(ns) (100000 + (ns) / 1000)

static void begin_slice(struct trace *trace, struct trace_cpu *tracks,
			const struct task_slice *slice)
{
	char comm[sizeof(slice->comm) + 1] = "";

	trace_slices(trace, &tracks->tasks, &tracks->group, RANK_TASKS, "tasks");
	perfetto_slice(&trace->out, memcpy(comm, slice->comm, sizeof(slice->comm)));
	perfetto_number(&trace->out, "pid", slice->pid);
	perfetto_number(&trace->out, "tid", slice->tid);
}

static void put_counts(struct trace *trace, const __u64 *values, enum pmc_domain domain, int cpu)
{
	static const char *const bounds[] = {
		[STATE_EXACT] = "",
		[STATE_UPPER_BOUND] = ", at most",
		[STATE_PARTIAL] = ", at least",
	};
	const struct model *model = trace->job->model;
	const struct event_list *list = model->events;

	for_each_event(event, list) {
		struct value value = raw_count(model, event, values, domain, cpu,
					       loss_stats_is_taken(&trace->stats, cpu));
		char *name;

		if (!trace_shows(trace, event, domain) || value.quality.state == STATE_NOT_COUNTED)
			continue;
		name = trace_count_name(trace, event, domain, bounds[value.quality.state]);
		perfetto_number(&trace->out, name, value.n);
		free(name);
	}
}

/* The switch before may have been lost or left out, so the length says where it starts. */
static uint64_t start_of(const struct trace_cpu *tracks, const struct task_slice *slice,
			 uint64_t ran)
{
	uint64_t from = slice->to - MIN(ran, slice->to);

	if (tracks->current.tid == slice->tid && tracks->switched &&
	    from < tracks->switched + CLOCKS_APART(ran))
		return tracks->switched;
	return MAX(from, tracks->switched);
}

void trace_switch(struct trace *trace, const struct pmc_record_switch *change, int cpu)
{
	const struct layout *layout = &trace->job->model->events->layout;
	unsigned int n = layout->nr_values + layout->nr_waits;
	const __u64 *values = pmc_values(&change->header);
	bool has_guest = change->header.nr_values == 2 * n;
	struct task_slice slice = { change->pid, change->tid, .to = change->time };
	struct trace_cpu *tracks = trace_cpu(trace, cpu);

	if ((!has_guest && change->header.nr_values != n) || change->time < tracks->switched)
		return;
	if (slice.tid) {
		memcpy(slice.comm, change->comm, sizeof(slice.comm));
		slice.from = start_of(tracks, &slice,
				      values[layout->clock] +
					      (has_guest ? values[n + layout->clock] : 0));
		begin_slice(trace, tracks, &slice);
		perfetto_text(&trace->out, "end",
			      change->header.misc & PMC_SWITCH_PREEMPTED ? "preempted" : "slept");
		put_counts(trace, values, PMC_HOST, cpu);
		if (has_guest)
			put_counts(trace, values + n, PMC_GUEST, cpu);
		perfetto_slice_end(&trace->out, tracks->tasks, slice.from, slice.to);
	}
	tracks->current =
		(struct task_slice){ change->next_pid, change->next_tid, .from = change->time };
	tracks->switched = change->time;
	tracks->switches_lost = false;
}

/* Only its counts tell of a task that keeps its CPU to the end, or has it all along. */
void trace_task_seen(struct trace *trace, const struct pmc_record_counts *counts, int cpu)
{
	const struct layout *layout = &trace->job->model->events->layout;
	const struct pmc_owner *owner = &counts->owner;
	struct trace_cpu *tracks;
	uint64_t ran;

	if (owner->kind != PMC_OWNER_TASK || counts->header.nr_values <= layout->clock)
		return;
	ran = pmc_values(&counts->header)[layout->clock];
	tracks = trace_cpu(trace, cpu);
	if (ran && !tracks->switched && !tracks->current.tid)
		tracks->current = (struct task_slice){ owner->pid, owner->tid,
						       .from = trace->job->model->start_time };
	if (!ran || tracks->current.tid != owner->tid)
		return;
	memcpy(tracks->current.comm, owner->comm, sizeof(owner->comm));
	/* The last are written after the session has stopped. */
	tracks->current.to = MIN(counts->time, trace->job->model->to);
}

static void put_run(struct trace *trace, const struct vm_exit *exit)
{
	const struct pmc_record_crossing *record = &exit->record;
	struct trace_cpu *tracks = trace_cpu(trace, exit->cpu);

	perfetto_slice(&trace->out, "guest");
	perfetto_number(&trace->out, "cpu", (uint64_t)exit->cpu);
	perfetto_number(&trace->out, "tid", record->tid);
	perfetto_slice_end(&trace->out, exit->cookie, exit->entered, record->time);

	trace_slices(trace, &tracks->guests, &tracks->group, RANK_GUESTS, "guests");
	perfetto_slice(&trace->out, vms_get(&trace->job->model->vms, record->vm_id, 0)->label.name);
	perfetto_number(&trace->out, "vm_id", record->vm_id);
	perfetto_number(&trace->out, "vcpu", record->vcpu);
	perfetto_slice_end(&trace->out, tracks->guests, exit->entered, record->time);
}

/* One whose length is not known is an instant. */
void trace_exit(const struct vm_exit *exit, uint64_t resumed, void *data)
{
	const struct pmc_record_crossing *record = &exit->record;
	unsigned int kind = record->header.misc;
	struct trace *trace = data;
	char name[EXIT_NAME_SIZE];

	perfetto_slice(&trace->out, kind ? exit_name(name, kind, record->reason) : "exit");
	perfetto_slice_end(&trace->out, exit->cookie, record->time, resumed ?: record->time);
}

void trace_entry_or_exit(struct trace *trace, const struct pmc_record_crossing *crossing, int cpu)
{
	const struct trace_vm *vm = trace_vm(trace, crossing->vm_id);
	struct vm_exit *exit = vm_exits_feed(&trace->exits, crossing, cpu);
	char name[32];

	if (exit && exit->cookie == NO_TRACK) {
		snprintf(name, sizeof(name), "vCPU %u", exit->key);
		trace_slices(trace, &exit->cookie, &vm->group, exit->key, name);
	}
	if (exit && exit->entered)
		put_run(trace, exit);
}

void trace_end_slices(struct trace *trace)
{
	for (size_t i = 0; i < PMC_MAX_CPUS; i++) {
		struct trace_cpu *tracks = trace->cpus[i];

		if (!tracks || !tracks->current.to || tracks->switches_lost)
			continue;
		begin_slice(trace, tracks, &tracks->current);
		perfetto_text(&trace->out, "end", "still running");
		perfetto_slice_end(&trace->out, tracks->tasks, tracks->current.from,
				   tracks->current.to);
	}
	vm_exits_end_all(&trace->exits);
}
