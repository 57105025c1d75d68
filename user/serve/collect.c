// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "collect.h"
#include "exposition.h"
#include "util/strbuf.h"
#include "util/util.h"

/* As long as Prometheus looks back for a sample: any scraper gets the last counts. */
#define KEEP_NS (300 * NSEC_PER_SEC)
/* Of a process's start time in /proc/PID/stat. */
#define TICK_NS (10 * NSEC_PER_MSEC)

struct incarnation {
	uint64_t pid, ticks;
};

struct process_entry {
	struct incarnation key;
	size_t nr_vms;
};

struct collector_entry {
	uint64_t id;
	struct incarnation incarnation;
	bool further; /* it was not its process's first */
	bool named;
	bool unwanted; /* by the filter, now that it has its name */
	uint64_t died;
	struct owner_totals *totals;
};

/* The total makes up later for an interval without a turn, but for no other. */
static bool is_a_gap(struct quality interval)
{
	return interval.state == STATE_NOT_COUNTED && (interval.running || !interval.enabled);
}

/*
 * A total that stood still through a gap would read as a rate of 0, and so would
 * an estimate that still waits for a fair sample. Only rates are read, so a doubt
 * is marked for as long as it adds to the total, and not for good.
 */
static struct figure figure_of(const struct account *account, const struct owner_totals *totals,
			       const struct event *event, enum pmc_domain domain)
{
	struct value total = event_value(account, SPAN_TOTAL, event, domain);
	struct quality latest = event_value(account, SPAN_INTERVAL, event, domain).quality;
	struct quality quality = total.quality;
	bool running = totals->running;

	if (quality.state == STATE_SCALED && quality.reason && !total.n)
		quality.state = STATE_NOT_COUNTED;
	if (running && (is_a_gap(latest) ||
			(quality.state != STATE_NOT_COUNTED && latest.state != STATE_NOT_COUNTED)))
		quality = latest;
	if (totals->undecided)
		doubt_choice(&quality);
	return (struct figure){
		.n = total.n,
		.reason = quality.state > STATE_SCALED ? quality.reason : NULL,
		.coverage =
			(float)quality_coverage(running && latest.enabled ? latest : total.quality),
		.state = quality.state,
	};
}

static void fill_row(struct owner_totals *totals, const struct event_list *events, size_t row,
		     const struct account *account)
{
	for (int d = 0; d < PMC_NR_DOMAINS; d++)
		for (unsigned int i = 0; i < events->n; i++)
			totals->figures[figure_index(events, row, d, i)] =
				figure_of(account, totals, &events->events[i], d);
}

static uint64_t total_wait(const struct vm *vm, const struct wait_count *wait)
{
	struct value value = wait_value(vm, wait, SPAN_TOTAL);

	return value.quality.state == STATE_NOT_COUNTED ? NOT_KNOWN : value.n;
}

static void add_label(struct strbuf *labels, const char *key, const char *value)
{
	char *escaped autofree = value && *value ? exposition_escape(value) : NULL;

	if (!escaped)
		return;
	strbuf_add(labels, ",");
	strbuf_add(labels, key);
	strbuf_add(labels, "=\"");
	strbuf_add(labels, escaped);
	strbuf_add(labels, "\"");
}

static char *identity_of(const struct vm *vm)
{
	struct strbuf labels = { 0 };

	add_label(&labels, "id", vm->label.id);
	add_label(&labels, "cgroup", vm->cgroup);
	for (size_t i = 0; i < vm->labels.n; i++)
		add_label(&labels, vm->labels.of[i].key, vm->labels.of[i].value);
	return labels.text;
}

static struct vm_signals signals_of(const struct vm *vm, const struct topology *topology)
{
	const struct traffic *traffic = vm->memory && vm->memory->traffic[SPAN_INTERVAL].ns ?
						&vm->memory->traffic[SPAN_TOTAL] :
						NULL;
	const struct vm_stats *stats = vm->stats;
	struct vm_signals signals = {
		.identity = identity_of(vm),
		.valid = stats ? stats->valid : 0,
		.wait_ns = stats ? total_wait(vm, &stats->wait) : NOT_KNOWN,
		.resident = stats && stats->resident ? stats->resident : NOT_KNOWN,
		.sibling_ns = topology->has_siblings ? vm->placement.sibling_ns.closed[SPAN_TOTAL] :
						       NOT_KNOWN,
		.occupancy = vm_occupancy(vm),
		.memory_bytes = traffic ? traffic->bytes : NOT_KNOWN,
		.local_memory_bytes = traffic ? traffic->local_bytes : NOT_KNOWN,
		.nr_nodes = topology->nr_nodes > 1 ? vm->placement.node_ns.n : 0,
	};

	for (int i = 0; stats && i < PMC_NR_VM_STATS; i++)
		signals.stats[i] = stats->counts[i].closed[SPAN_TOTAL];
	if (signals.nr_nodes)
		signals.node_ns = xcalloc(signals.nr_nodes, sizeof(uint64_t));
	for (size_t node = 0; node < signals.nr_nodes; node++)
		signals.node_ns[node] = span_counts_get(&vm->placement.node_ns, node, SPAN_TOTAL);
	return signals;
}

static struct owner_totals *totals_of_vm(const struct collector *collector, const struct vm *vm)
{
	const struct model *model = collector->model;
	size_t nr_vcpus = vm->folded ? 0 : vm->nr_vcpus;
	struct owner_totals *totals = totals_new(model->events, 1 + nr_vcpus);

	totals->kind = ROW_VM;
	totals->running = vm->died > model->to;
	totals->undecided = vm_filter_test(collector->filter, vm) == MATCH_UNDECIDED;
	totals->nr_vcpus = vm->nr_vcpus;
	totals->uncounted_ns = account_uncounted(&vm->whole, SPAN_TOTAL);
	totals->signals = signals_of(vm, model->topology);
	fill_row(totals, model->events, 0, &vm->whole);
	if (nr_vcpus)
		totals->vcpus = xcalloc(nr_vcpus, sizeof(*totals->vcpus));
	for (size_t i = 0; i < nr_vcpus; i++) {
		totals->vcpus[i] = (struct vcpu_totals){ vm->vcpus[i]->id,
							 total_wait(vm, &vm->vcpus[i]->wait) };
		fill_row(totals, model->events, 1 + i, &vm->vcpus[i]->account);
	}
	return totals;
}

/* The model's totals by cache serve for shares: they are neither scaled nor judged. */
static void fill_llcs(struct owner_totals *totals, const struct owner_totals *before,
		      const struct vm *vm, bool fresh)
{
	int index = vm->whole.layout->llc_misses;
	struct quality quality;

	if (index < 0 || !vm->llc_misses.n)
		return;
	quality = account_value(&vm->whole, SPAN_INTERVAL, PMC_GUEST, index).quality;
	totals->llcs_counted = !totals->running || !is_a_gap(quality);
	totals->nr_llcs = vm->llc_misses.n;
	totals->llc_misses = xcalloc(totals->nr_llcs, sizeof(uint64_t));
	for (size_t i = 0; i < totals->nr_llcs; i++) {
		__uint128_t n = span_counts_get(&vm->llc_misses, i, SPAN_INTERVAL);

		if (!fresh || quality.state == STATE_NOT_COUNTED)
			n = 0;
		else if (quality.running)
			n = n * quality.enabled / quality.running;
		if (before && i < before->nr_llcs)
			n += before->llc_misses[i];
		totals->llc_misses[i] = (uint64_t)n;
	}
}

static struct incarnation incarnation_of(const struct vm *vm)
{
	return (struct incarnation){ vm->pid, vm->start_time / TICK_NS };
}

/*
 * By its process, so that it outlasts a restart of the exporter, which the
 * module's id need not. That id sets the process's further VMs apart.
 */
static char *labels_of(const struct collector_entry *entry, const struct vm *vm)
{
	char *name autofree = exposition_escape(vm->label.name);
	char further[24] = "";

	if (entry->further)
		snprintf(further, sizeof(further), "-%" PRIu64, vm->id);
	return xasprintf("vm=\"%s\",uuid=\"%s\",incarnation=\"%" PRIu32 "-%" PRIu64 "%s\"", name,
			 vm->label.uuid, vm->pid, entry->incarnation.ticks, further);
}

static void insert(struct collector *collector, size_t at, const struct vm *vm)
{
	struct collector_entry *entries = grow(collector->entries, collector->n, sizeof(*entries));
	struct process_entry *process;

	memmove(&entries[at + 1], &entries[at], (collector->n++ - at) * sizeof(*entries));
	entries[at] = (struct collector_entry){ .id = vm->id, .incarnation = incarnation_of(vm) };
	collector->entries = entries;
	if (!collector->processes.item_size)
		collector->processes = HASHMAP_OF(struct process_entry);
	process = hashmap_get(&collector->processes, &entries[at].incarnation);
	entries[at].further = process->nr_vms++;
}

static bool was_inexact(const struct model *model, const struct vm *vm)
{
	for_each_event(event, model->events)
		if (!event->withheld[PMC_GUEST] &&
		    event_value(&vm->whole, SPAN_INTERVAL, event, PMC_GUEST).quality.state)
			return true;
	return false;
}

static void enter(const struct collector *collector, struct collector_entry *entry,
		  const struct vm *vm, bool fresh)
{
	struct owner_totals *before = entry->totals;
	struct owner_totals *totals = totals_of_vm(collector, vm);

	totals->labels = entry->named ? xstrdup(before->labels) : labels_of(entry, vm);
	fill_llcs(totals, before, vm, fresh && vm->present);
	totals->signals.inexact_ns = before ? before->signals.inexact_ns : 0;
	if (fresh && vm->present && was_inexact(collector->model, vm))
		totals->signals.inexact_ns += collector->model->to - collector->model->from;
	entry->totals = totals;
	entry->named = vm->named;
	entry->died = vm->died;
	totals_release(before);
}

/* @fresh: the model's last interval has not been entered yet. */
static void enter_vms(struct collector *collector, bool fresh)
{
	const struct vms *vms = &collector->model->vms;
	size_t at = 0;

	for (size_t i = 0; i < vms->nr_current; i++) {
		const struct vm *vm = vms->current[i];
		bool known, wanted = vm_filter_test(collector->filter, vm) != MATCH_NO;

		while (at < collector->n && collector->entries[at].id < vm->id)
			at++;
		if (!vm->described || !vm->whole.judged)
			continue;
		known = at < collector->n && collector->entries[at].id == vm->id;
		if (wanted && !known)
			insert(collector, at, vm);
		if (wanted)
			enter(collector, &collector->entries[at], vm, fresh);
		else if (known)
			collector->entries[at].unwanted = true;
	}
}

static bool is_long_ago(const struct model *model, uint64_t time)
{
	return time < model->to && model->to - time > KEEP_NS;
}

static void drop(struct collector *collector, const struct collector_entry *entry)
{
	struct process_entry *process = hashmap_find(&collector->processes, &entry->incarnation);

	if (!--process->nr_vms)
		hashmap_remove(&collector->processes, process);
	totals_release(entry->totals);
}

static void expire(struct collector *collector)
{
	size_t kept = 0;

	for (size_t i = 0; i < collector->n; i++) {
		if (collector->entries[i].unwanted ||
		    is_long_ago(collector->model, collector->entries[i].died))
			drop(collector, &collector->entries[i]);
		else
			collector->entries[kept++] = collector->entries[i];
	}
	collector->n = kept;
}

/* A VM's last counts may come in the interval after its end, and no later. */
void collector_close_interval(struct collector *collector)
{
	struct model *model = collector->model;

	collector->health.complete += model->worst < STATE_PARTIAL;
	collector->health.partial += model->worst == STATE_PARTIAL;
	collector->health.voided += model->worst == STATE_NOT_COUNTED;

	for (size_t i = 0; i < model->vms.nr_current; i++)
		if (model->vms.current[i]->died < model->from)
			vm_settle(model->vms.current[i]);
	enter_vms(collector, true);
	expire(collector);
}

void collector_settle(struct collector *collector)
{
	enter_vms(collector, false);
	expire(collector);
}

static void add_owner(struct snapshot *snapshot, enum row_kind kind, const struct account *account)
{
	struct owner_totals *totals;

	if (!account->judged)
		return;
	totals = totals_new(snapshot->events, 1);
	totals->kind = kind;
	totals->running = true;
	totals->labels = xasprintf("owner=\"%s\"", row_kind_name(kind));
	fill_row(totals, snapshot->events, 0, account);
	snapshot->owners[snapshot->nr_owners++] = totals;
}

struct snapshot *collector_snapshot(const struct collector *collector)
{
	const struct model *model = collector->model;
	struct snapshot *snapshot = snapshot_new(collector->n + 3);

	snapshot->events = model->events;
	snapshot->header = collector->header;
	snapshot->health = collector->health;
	snapshot->pmu_mode = collector->model->mode;
	for (size_t i = 0; i < collector->n; i++)
		snapshot_add(snapshot, collector->entries[i].totals);
	add_owner(snapshot, ROW_HOST, &model->host);
	add_owner(snapshot, ROW_IDLE, &model->idle);
	add_owner(snapshot, ROW_UNATTRIBUTED, &model->unattributed);
	return snapshot;
}

void collector_free(struct collector *collector)
{
	for (size_t i = 0; i < collector->n; i++)
		totals_release(collector->entries[i].totals);
	free(collector->entries);
	hashmap_free(&collector->processes);
}
