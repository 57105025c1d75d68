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

	if (tracks->holder.tid == slice->tid && tracks->switched &&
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
	tracks->holder =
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
	if (ran && !tracks->switched && !tracks->holder.tid)
		tracks->holder = (struct task_slice){ owner->pid, owner->tid,
						      .from = trace->job->model->start_time };
	if (!ran || tracks->holder.tid != owner->tid)
		return;
	memcpy(tracks->holder.comm, owner->comm, sizeof(owner->comm));
	/* The last are written after the session has stopped. */
	tracks->holder.to = MIN(counts->time, trace->job->model->to);
}

static struct trace_vcpu *get_vcpu(struct trace *trace, const struct pmc_record_crossing *crossing)
{
	struct trace_vm *vm = trace_vm(trace, crossing->vm_id);
	struct trace_vcpu *vcpu = hashmap_get(&vm->vcpus, &crossing->vcpu);
	char name[32];

	if (vcpu->track == NO_TRACK) {
		snprintf(name, sizeof(name), "vCPU %u", vcpu->key);
		trace_slices(trace, &vcpu->track, &vm->group, vcpu->key, name);
	}
	return vcpu;
}

static void put_run(struct trace *trace, const struct trace_vcpu *vcpu, uint64_t to, int cpu)
{
	const struct pmc_record_crossing *entry = &vcpu->last;
	struct trace_cpu *tracks = trace_cpu(trace, cpu);

	perfetto_slice(&trace->out, "guest");
	perfetto_number(&trace->out, "cpu", (uint64_t)cpu);
	perfetto_number(&trace->out, "tid", entry->tid);
	perfetto_slice_end(&trace->out, vcpu->track, entry->time, to);

	trace_slices(trace, &tracks->guests, &tracks->group, RANK_GUESTS, "guests");
	perfetto_slice(&trace->out, vms_get(&trace->job->model->vms, entry->vm_id, 0)->label.name);
	perfetto_number(&trace->out, "vm_id", entry->vm_id);
	perfetto_number(&trace->out, "vcpu", entry->vcpu);
	perfetto_slice_end(&trace->out, tracks->guests, entry->time, to);
}

/* Without the @next entry its length is not known, and it is an instant. */
static void put_exit(struct trace *trace, const struct trace_vcpu *vcpu,
		     const struct pmc_record_crossing *next)
{
	const struct pmc_record_crossing *exit = &vcpu->last;
	char name[EXIT_NAME_SIZE];

	if (exit->header.type != PMC_RECORD_VM_EXIT)
		return;
	perfetto_slice(&trace->out, exit->header.misc ?
					    exit_name(name, exit->header.misc, exit->reason) :
					    "exit");
	perfetto_slice_end(&trace->out, vcpu->track, exit->time, next ? next->time : exit->time);
}

void trace_crossing(struct trace *trace, const struct pmc_record_crossing *crossing, int cpu)
{
	struct trace_vcpu *vcpu = get_vcpu(trace, crossing);
	bool enters = crossing->header.type == PMC_RECORD_VM_ENTRY;
	uint32_t number = crossing->number, last = vcpu->last.number;

	if (!enters && vcpu->last.header.type == PMC_RECORD_VM_ENTRY &&
	    exit_follows_entry(number, last))
		put_run(trace, vcpu, crossing->time, cpu);
	put_exit(trace, vcpu, enters && entry_follows_exit(number, last) ? crossing : NULL);
	vcpu->last = *crossing;
}

void trace_end_vm(struct trace *trace, struct trace_vm *vm)
{
	for (uint32_t i = 0; i < vm->vcpus.n; i++)
		put_exit(trace, hashmap_at(&vm->vcpus, i), NULL);
	hashmap_free(&vm->vcpus);
}

void trace_end_slices(struct trace *trace)
{
	for (size_t i = 0; i < PMC_MAX_CPUS; i++) {
		struct trace_cpu *tracks = trace->cpus[i];

		if (!tracks || !tracks->holder.to || tracks->switches_lost)
			continue;
		begin_slice(trace, tracks, &tracks->holder);
		perfetto_text(&trace->out, "end", "still running");
		perfetto_slice_end(&trace->out, tracks->tasks, tracks->holder.from,
				   tracks->holder.to);
	}
	hashmap_for_each(struct trace_vm, vm, &trace->vms)
		trace_end_vm(trace, vm);
}
