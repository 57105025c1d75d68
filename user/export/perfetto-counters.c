// SPDX-License-Identifier: GPL-2.0-only
/* The counter tracks of a trace: each interval's rates, by CPU and by VM. */
#include <stdlib.h>

#include "count/report.h"
#include "perfetto.h"
#include "util/util.h"

static const struct vm_filter all;

void trace_begin_counters(struct trace *trace)
{
	const struct export_job *job = trace->job;

	trace->by_cpu = (struct model){
		.events = job->model->events,
		.grouping = BY_CPU,
		.targeted = job->model->targeted,
		.topology = job->model->topology,
		.vm_needs = { .filter = &all, .keep = KEEP_NONE, .fold_vcpus = true },
		.replayed = true,
	};
	trace->by_vm = trace->by_cpu;
	trace->by_vm.grouping = BY_VM;
	model_init(&trace->by_cpu, &job->header->grant.cpus);
	model_init(&trace->by_vm, &job->header->grant.cpus);
}

/* Perfetto holds a value until the next, so only changes are written. */
static void put_rate(struct trace *trace, struct trace_group *group, const struct event *event,
		     enum pmc_domain domain, double rate, uint64_t time)
{
	unsigned int index = (unsigned int)(event - trace->job->model->events->events);
	struct trace_counter *counter = &group->counters[domain][index];
	bool clock = event_is_clock(event);
	char *name;

	if (rate == counter->value)
		return;
	if (counter->track == NO_TRACK) {
		name = trace_count_name(trace, event, domain, clock ? ", % of a CPU" : "/s");
		counter->track = perfetto_track(&trace->out, TRACK_COUNTER, group->track,
						RANK_COUNTERS + index * PMC_NR_DOMAINS + domain,
						name);
		free(name);
	}
	counter->value = rate;
	perfetto_value(&trace->out, counter->track, time, clock ? 100 * rate / NSEC_PER_SEC : rate);
}

static void add_doubt(struct trace *trace, char **doubts, const struct event *event,
		      enum pmc_domain domain, struct quality quality)
{
	char *name autofree = trace_count_name(trace, event, domain, "");
	char *doubt =
		quality.state == STATE_SCALED || !quality.reason ?
			xasprintf("%s: %s", name, state_name(quality.state)) :
			xasprintf("%s: %s (%s)", name, state_name(quality.state), quality.reason);

	append_item(doubts, doubt);
	free(doubt);
}

/* A counter track cannot have a gap, so a slice above it marks what is not exact. */
static void put_row(struct trace *trace, struct trace_group *group, const struct report *report,
		    const struct row *row)
{
	const struct event_list *list = report->events;
	const struct model *model = report->model;
	char *doubts = NULL;

	for (int d = 0; d < PMC_NR_DOMAINS; d++) {
		for_each_event(event, list) {
			struct value value = row ? row_value(report, row, event, d) :
						   (struct value){ 0 };

			if (!trace_shows(trace, event, d))
				continue;
			if (value.quality.state == STATE_NOT_COUNTED)
				value.n = 0;
			put_rate(trace, group, event, d,
				 (double)value.n * NSEC_PER_SEC / (double)report->interval_ns,
				 model->from);
			if (value.quality.state != STATE_EXACT)
				add_doubt(trace, &doubts, event, d, value.quality);
		}
	}
	if (!doubts)
		return;
	trace_slices(trace, &group->doubts, group, RANK_DOUBTS, "counts that are not exact");
	perfetto_slice(&trace->out, doubts);
	perfetto_slice_end(&trace->out, group->doubts, model->from, model->to);
	free(doubts);
}

/* A CPU's counts are of all its tasks, so they have no place beside a few. */
static void put_cpus(struct trace *trace)
{
	const struct selection *selection = trace->job->selection;
	struct report report;

	if (selection->vms || selection->pids.n || selection->tids.n)
		return;
	report_build(&report, &trace->by_cpu, SPAN_INTERVAL, NULL, false);
	for_each_row(row, &report) {
		int cpu = row->kind == ROW_CPU ? (int)row->aggr->key.id : -1;

		if (cpu >= 0 && (!selection->cpus || pmc_cpus_has(selection->cpus, cpu)))
			put_row(trace, &trace_cpu(trace, cpu)->group, &report, row);
	}
	report_free(&report);
}

static bool is_chosen(const struct trace *trace, const struct vm *vm)
{
	const struct pmc_record_vm_end of_vm = { { .type = PMC_RECORD_VM_END }, .vm_id = vm->id };

	return is_selected(trace->job->selection, trace->job->model, &of_vm.header, -1);
}

static void put_level(struct trace *trace, const struct trace_group *group,
		      struct trace_counter *counter, uint32_t rank, const char *name, double value)
{
	if (value == counter->value)
		return;
	if (counter->track == NO_TRACK)
		counter->track =
			perfetto_track(&trace->out, TRACK_COUNTER, group->track, rank, name);
	counter->value = value;
	perfetto_value(&trace->out, counter->track, trace->by_vm.from, value);
}

/* Without @row, it is gone. */
static void put_vm(struct trace *trace, struct trace_group *group, const struct report *report,
		   const struct row *row)
{
	uint64_t resident = row ? row_resident(row) : 0, wait = row ? row_wait(report, row).n : 0;

	put_row(trace, group, report, row);
	put_level(trace, group, &group->memory, RANK_MEMORY, "resident bytes",
		  resident == NOT_KNOWN ? 0 : (double)resident);
	put_level(trace, group, &group->wait, RANK_WAIT, "wait, % of a CPU",
		  100 * (double)wait / (double)report->interval_ns);
}

/* Likewise, a VM's are of all CPUs. */
static void put_vms(struct trace *trace)
{
	struct report report;

	if (trace->job->selection->cpus)
		return;
	report_build(&report, &trace->by_vm, SPAN_INTERVAL, &all, false);
	for_each_row(row, &report)
		if (row->kind == ROW_VM && is_chosen(trace, row->vm))
			put_vm(trace, &trace_vm(trace, row->vm->id)->group, &report, row);
	hashmap_for_each(struct trace_vm, shown, &trace->vms) {
		const struct vm *vm = vms_find(&trace->by_vm.vms, shown->key);

		if (!vm || !vm->present)
			put_vm(trace, &shown->group, &report, NULL);
	}
	report_free(&report);
}

void trace_count(const struct pmc_record *record, int cpu, void *data)
{
	struct trace *trace = data;
	uint64_t sequence;

	model_feed(record, cpu, &trace->by_cpu);
	model_feed(record, cpu, &trace->by_vm);
	if (!info_is(record, "interval"))
		return;
	sequence = info_number(record, "sequence", 0);
	if (!model_close_interval(&trace->by_cpu, sequence) ||
	    !model_close_interval(&trace->by_vm, sequence) ||
	    trace->by_cpu.to <= trace->by_cpu.from)
		return;
	put_cpus(trace);
	put_vms(trace);
}

void trace_end_counters(struct trace *trace)
{
	model_free(&trace->by_cpu);
	model_free(&trace->by_vm);
}
