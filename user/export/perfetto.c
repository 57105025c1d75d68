// SPDX-License-Identifier: GPL-2.0-only
/* export --to trace: the tracks, and which of them a record goes to. */
#include <inttypes.h>
#include <stdlib.h>

#include "perfetto.h"
#include "util/text.h"

static uint64_t add_group(struct trace *trace, uint64_t *parent, const char *parent_name,
			  uint32_t rank, char *name)
{
	uint64_t track;

	if (*parent == NO_TRACK)
		*parent = perfetto_track(&trace->out, TRACK_GROUP, NO_TRACK, 0, parent_name);
	track = perfetto_track(&trace->out, TRACK_GROUP, *parent, rank, name);
	free(name);
	return track;
}

struct trace_cpu *trace_cpu(struct trace *trace, int cpu)
{
	if (!trace->cpus[cpu]) {
		trace->cpus[cpu] = xcalloc(1, sizeof(struct trace_cpu));
		trace->cpus[cpu]->group.track = add_group(trace, &trace->host, "CPUs",
							  (uint32_t)cpu, xasprintf("CPU %d", cpu));
	}
	return trace->cpus[cpu];
}

/* Perfetto merges tracks of one name, so the name has the id. */
struct trace_vm *trace_vm(struct trace *trace, uint64_t id)
{
	struct trace_vm *vm = hashmap_get(&trace->vms, &id);

	if (vm->group.track != NO_TRACK)
		return vm;
	vm->group.track =
		add_group(trace, &trace->guests, "VMs", (uint32_t)id,
			  xasprintf("%s (VM %" PRIu64 ")",
				    vms_get(&trace->job->model->vms, id, 0)->label.name, id));
	return vm;
}

uint64_t trace_slices(struct trace *trace, uint64_t *track, const struct trace_group *group,
		      uint32_t rank, const char *name)
{
	if (*track == NO_TRACK)
		*track = perfetto_track(&trace->out, TRACK_SLICES, group->track, rank, name);
	return *track;
}

static bool is_counted_together(const struct trace *trace, const struct event *event)
{
	const struct stream_header *header = trace->job->header;

	return trace->merged && hides_guests(event, &header->caps, &header->grant);
}

bool trace_shows(const struct trace *trace, const struct event *event, enum pmc_domain domain)
{
	if (event->samples || event->origin == EVENT_COPY || event->withheld[domain])
		return false;
	if (domain == PMC_HOST)
		return event->origin != EVENT_IMPLICIT;
	return !is_counted_together(trace, event);
}

char *trace_count_name(const struct trace *trace, const struct event *event, enum pmc_domain domain,
		       const char *suffix)
{
	return xasprintf("%s %s%s",
			 domain == PMC_GUEST		   ? "guest" :
			 is_counted_together(trace, event) ? "host and guest" :
							     "host",
			 event->name, suffix);
}

static void note_trouble(struct trace *trace, int cpu, uint64_t time, const char *what,
			 const char *key, uint64_t n)
{
	struct trace_cpu *tracks = trace_cpu(trace, cpu);

	trace_slices(trace, &tracks->trouble, &tracks->group, RANK_TROUBLE, "losses");
	perfetto_slice(&trace->out, what);
	perfetto_number(&trace->out, key, n);
	perfetto_slice_end(&trace->out, tracks->trouble, time, time);
}

static void take_marker(struct trace *trace, const struct pmc_record_marker *marker, int cpu)
{
	struct losses news = loss_stats_marker(&trace->stats, marker, cpu);

	if (news.of[LOST_SWITCHES]) {
		note_trouble(trace, cpu, marker->time, "switches lost", "records",
			     news.of[LOST_SWITCHES]);
		trace_cpu(trace, cpu)->switches_lost = true;
	}
	if (news.of[LOST_EXITS])
		note_trouble(trace, cpu, marker->time, "VM entries and exits lost", "records",
			     news.of[LOST_EXITS]);
}

static bool has_switches(const struct trace *trace)
{
	return trace->job->header->grant.side_band & (PMC_SIDE_SWITCHES | PMC_SIDE_ALL_SWITCHES);
}

static void forget_vms(struct trace *trace)
{
	for (uint32_t i = trace->vms.n; i--;) {
		struct trace_vm *vm = hashmap_at(&trace->vms, i);

		if (vms_find(&trace->job->model->vms, vm->key))
			continue;
		vm_exits_end_vm(&trace->exits, vm->key);
		hashmap_remove(&trace->vms, vm);
	}
}

static void convert(const struct pmc_record *record, int cpu, void *data)
{
	struct trace *trace = data;
	const void *body = record;

	if (info_is(record, "interval"))
		forget_vms(trace);
	if (record->type == PMC_RECORD_MEMORY)
		trace_memory(trace, body);
	if ((record->type >= PMC_RECORD_FORK && record->type <= PMC_RECORD_COMM) ||
	    record->type == PMC_RECORD_TASK)
		trace_process(trace, body);
	if (cpu < 0)
		return;
	switch (record->type) {
	case PMC_RECORD_SWITCH:
		trace_switch(trace, body, cpu);
		break;
	case PMC_RECORD_COUNTS:
		if (has_switches(trace))
			trace_task_seen(trace, body, cpu);
		break;
	case PMC_RECORD_VM_ENTRY ... PMC_RECORD_VM_EXIT:
		trace_entry_or_exit(trace, body, cpu);
		break;
	case PMC_RECORD_MARKER:
		take_marker(trace, body, cpu);
		break;
	}
}

static void *begin(const struct export_job *job)
{
	struct trace *trace = xcalloc(1, sizeof(*trace));

	trace->job = job;
	trace->vms = HASHMAP_OF(struct trace_vm);
	trace->out.out = job->out;
	vm_exits_init(&trace->exits, trace_exit, trace);
	trace->merged = info_number(job->header->session, "merged", 0);
	trace_begin_counters(trace);
	trace_begin_memory(trace);
	return trace;
}

static char *end(void *data)
{
	struct trace *trace = data;
	const struct export_job *job = trace->job;

	trace_end_slices(trace);
	trace_end_counters(trace);
	if (!has_switches(trace))
		notice("the recording has no switches, so the trace does not say who ran; record with --switches");
	if ((job->model->vms.n || job->model->vms.forgotten.all.n) &&
	    !(job->header->grant.side_band & PMC_SIDE_EXITS))
		notice("the recording has no VM exits, so the trace does not say when guests ran; record with --exits");

	for (size_t i = 0; i < PMC_MAX_CPUS; i++)
		free(trace->cpus[i]);
	hashmap_free(&trace->vms);
	hashmap_free(&trace->processes);
	perfetto_free(&trace->out);
	free(trace);
	return NULL;
}

const struct exporter export_trace = {
	.name = "trace",
	.file = "pmcread.pftrace",
	.output = EXPORT_BINARY,
	.begin = begin,
	.peek = trace_count,
	.record = convert,
	.end = end,
};
