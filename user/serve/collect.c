// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "collect.h"
#include "exposition.h"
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

struct ledger_entry {
	uint64_t id;
	struct incarnation incarnation;
	bool further; /* it was not its process's first */
	bool named;
	bool unwanted; /* by the filter, now that it has its name */
	uint64_t died;
	struct sheet *sheet;
};

/* The total makes up later for an interval without a turn, but for no other. */
static bool is_a_gap(struct quality interval)
{
	return interval.state == STATE_NOT_COUNTED &&
	       (interval.running || !interval.enabled);
}

/*
 * A total that stood still through a gap would read as a rate of 0, and so would
 * an estimate that still waits for a fair sample.
 */
static struct figure figure_of(const struct account *account,
			       const struct sheet *sheet,
			       const struct event *event,
			       enum pmc_domain domain)
{
	struct value total = event_value(account, SPAN_TOTAL, event, domain);
	struct quality latest =
		event_value(account, SPAN_INTERVAL, event, domain).quality;
	struct quality quality = total.quality;
	bool running = sheet->running;

	if (running && is_a_gap(latest))
		quality = latest;
	else if (quality.state == STATE_SCALED && quality.reason && !total.n)
		quality.state = STATE_NOT_COUNTED;
	if (sheet->undecided)
		doubt_choice(&quality);
	return (struct figure){
		.n = total.n,
		.reason = quality.state > STATE_SCALED ? quality.reason : NULL,
		.coverage = (float)quality_coverage(
			running && latest.enabled ? latest : total.quality),
		.state = quality.state,
	};
}

static void fill_row(struct sheet *sheet, const struct event_list *events,
		     size_t row, const struct account *account)
{
	for (int d = 0; d < PMC_NR_DOMAINS; d++)
		for (unsigned int i = 0; i < events->n; i++)
			sheet->figures[figure_index(events, row, d, i)] =
				figure_of(account, sheet, &events->events[i],
					  d);
}

static struct sheet *sheet_of_vm(const struct ledger *ledger,
				 const struct vm *vm)
{
	const struct model *model = ledger->model;
	size_t nr_vcpus = vm->folded ? 0 : vm->nr_vcpus;
	struct sheet *sheet = sheet_new(model->events, 1 + nr_vcpus);

	sheet->kind = ROW_VM;
	sheet->running = vm->died > model->to;
	sheet->undecided = filter_judge(ledger->filter, vm) == MATCH_UNDECIDED;
	sheet->nr_vcpus = vm->nr_vcpus;
	sheet->uncounted_ns = account_uncounted(&vm->whole, SPAN_TOTAL);
	fill_row(sheet, model->events, 0, &vm->whole);
	if (nr_vcpus)
		sheet->vcpu_ids = xcalloc(nr_vcpus, sizeof(*sheet->vcpu_ids));
	for (size_t i = 0; i < nr_vcpus; i++) {
		sheet->vcpu_ids[i] = vm->vcpus[i]->id;
		fill_row(sheet, model->events, 1 + i, &vm->vcpus[i]->account);
	}
	return sheet;
}

/* The model's totals by cache serve for shares: they are neither scaled nor judged. */
static void fill_llcs(struct sheet *sheet, const struct sheet *before,
		      const struct vm *vm, bool fresh)
{
	int index = vm->whole.layout->llc_misses;
	struct quality quality;

	if (index < 0 || !vm->llc_misses.n)
		return;
	quality = account_value(&vm->whole, SPAN_INTERVAL, PMC_GUEST, index)
			  .quality;
	sheet->llcs_counted = !sheet->running || !is_a_gap(quality);
	sheet->nr_llcs = vm->llc_misses.n;
	sheet->llc_misses = xcalloc(sheet->nr_llcs, sizeof(uint64_t));
	for (size_t i = 0; i < sheet->nr_llcs; i++) {
		__uint128_t n = llc_get(&vm->llc_misses, i, SPAN_INTERVAL);

		if (!fresh || quality.state == STATE_NOT_COUNTED)
			n = 0;
		else if (quality.running)
			n = n * quality.enabled / quality.running;
		if (before && i < before->nr_llcs)
			n += before->llc_misses[i];
		sheet->llc_misses[i] = (uint64_t)n;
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
static char *labels_of(const struct ledger_entry *entry, const struct vm *vm)
{
	char *name = exposition_escape(vm->label.name), *labels;
	char further[24] = "";

	if (entry->further)
		snprintf(further, sizeof(further), "-%" PRIu64, vm->id);
	labels = xasprintf("vm=\"%s\",uuid=\"%s\",incarnation=\"%" PRIu32
			   "-%" PRIu64 "%s\"",
			   name, vm->label.uuid, vm->pid,
			   entry->incarnation.ticks, further);
	free(name);
	return labels;
}

static void insert(struct ledger *ledger, size_t at, const struct vm *vm)
{
	struct ledger_entry *entries =
		grow(ledger->entries, ledger->n, sizeof(*entries));
	struct process_entry *process;

	memmove(&entries[at + 1], &entries[at],
		(ledger->n++ - at) * sizeof(*entries));
	entries[at] =
		(struct ledger_entry){ .id = vm->id,
				       .incarnation = incarnation_of(vm) };
	ledger->entries = entries;
	if (!ledger->processes.item_size)
		ledger->processes = INDEX_OF(struct process_entry);
	process = index_get(&ledger->processes, &entries[at].incarnation);
	entries[at].further = process->nr_vms++;
}

static void enter(const struct ledger *ledger, struct ledger_entry *entry,
		  const struct vm *vm, bool fresh)
{
	struct sheet *before = entry->sheet;
	struct sheet *sheet = sheet_of_vm(ledger, vm);

	sheet->labels = entry->named ? xstrdup(before->labels) :
				       labels_of(entry, vm);
	fill_llcs(sheet, before, vm, fresh && vm->present);
	entry->sheet = sheet;
	entry->named = vm->named;
	entry->died = vm->died;
	sheet_release(before);
}

/* @fresh: the model's last interval has not been entered yet. */
static void enter_vms(struct ledger *ledger, bool fresh)
{
	const struct vms *vms = &ledger->model->vms;
	size_t at = 0;

	for (size_t i = 0; i < vms->nr_current; i++) {
		const struct vm *vm = vms->current[i];
		bool known,
			wanted = filter_judge(ledger->filter, vm) != MATCH_NO;

		while (at < ledger->n && ledger->entries[at].id < vm->id)
			at++;
		if (!vm->described || !vm->whole.judged)
			continue;
		known = at < ledger->n && ledger->entries[at].id == vm->id;
		if (wanted && !known)
			insert(ledger, at, vm);
		if (wanted)
			enter(ledger, &ledger->entries[at], vm, fresh);
		else if (known)
			ledger->entries[at].unwanted = true;
	}
}

static bool is_long_ago(const struct model *model, uint64_t time)
{
	return time < model->to && model->to - time > KEEP_NS;
}

static void drop(struct ledger *ledger, const struct ledger_entry *entry)
{
	struct process_entry *process =
		index_find(&ledger->processes, &entry->incarnation);

	if (!--process->nr_vms)
		index_remove(&ledger->processes, process);
	sheet_release(entry->sheet);
}

static void expire(struct ledger *ledger)
{
	size_t kept = 0;

	for (size_t i = 0; i < ledger->n; i++) {
		if (ledger->entries[i].unwanted ||
		    is_long_ago(ledger->model, ledger->entries[i].died))
			drop(ledger, &ledger->entries[i]);
		else
			ledger->entries[kept++] = ledger->entries[i];
	}
	ledger->n = kept;
}

/* A VM's last counts may come in the interval after its end, and no later. */
void ledger_close_interval(struct ledger *ledger)
{
	struct model *model = ledger->model;

	ledger->health.complete += model->worst < STATE_PARTIAL;
	ledger->health.partial += model->worst == STATE_PARTIAL;
	ledger->health.voided += model->worst == STATE_NOT_COUNTED;

	for (size_t i = 0; i < model->vms.nr_current; i++)
		if (model->vms.current[i]->died < model->from)
			vm_settle(model->vms.current[i]);
	enter_vms(ledger, true);
	expire(ledger);
}

void ledger_settle(struct ledger *ledger)
{
	enter_vms(ledger, false);
	expire(ledger);
}

static void add_owner(struct page *page, enum row_kind kind,
		      const struct account *account)
{
	struct sheet *sheet;

	if (!account->judged)
		return;
	sheet = sheet_new(page->events, 1);
	sheet->kind = kind;
	sheet->running = true;
	sheet->labels = xasprintf("owner=\"%s\"", row_kind_name(kind));
	fill_row(sheet, page->events, 0, account);
	page->sheets[page->nr_sheets++] = sheet;
}

struct page *ledger_page(const struct ledger *ledger)
{
	const struct model *model = ledger->model;
	struct page *page = page_new(ledger->n + 3);

	page->events = model->events;
	page->description = ledger->description;
	page->health = ledger->health;
	page->pmu_mode = ledger->model->mode;
	for (size_t i = 0; i < ledger->n; i++)
		page_add(page, ledger->entries[i].sheet);
	add_owner(page, ROW_HOST, &model->host);
	add_owner(page, ROW_IDLE, &model->idle);
	add_owner(page, ROW_UNATTRIBUTED, &model->unattributed);
	return page;
}

void ledger_free(struct ledger *ledger)
{
	for (size_t i = 0; i < ledger->n; i++)
		sheet_release(ledger->entries[i].sheet);
	free(ledger->entries);
	index_free(&ledger->processes);
}
