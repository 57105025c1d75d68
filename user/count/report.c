// SPDX-License-Identifier: GPL-2.0-only
#include <obstack.h>
#include <stdlib.h>
#include <string.h>

#include "guest-split.h"
#include "report.h"
#include "util/util.h"

#define obstack_chunk_alloc malloc
#define obstack_chunk_free free

struct row *report_add_row(struct report *report, enum row_kind kind)
{
	unsigned int n = report->events->n;
	bool merged = report->events->layout.merged;
	struct value *values;
	size_t size = (merged ? n : 2 * n) * sizeof(*values);

	if (!report->values) {
		report->values = xcalloc(1, sizeof(*report->values));
		obstack_begin(report->values, 32 << 10);
	}
	values = memset(must(obstack_alloc(report->values, size)), 0, size);
	report->rows = grow(report->rows, report->nr_rows, sizeof(struct row));
	report->rows[report->nr_rows] = (struct row){
		.kind = kind,
		.values = { values, merged ? values : values + n },
	};
	return &report->rows[report->nr_rows++];
}

struct value event_value(const struct account *account, enum span span, const struct event *event,
			 enum pmc_domain domain)
{
	struct value value = { 0 }, addend;

	if (event->withheld[domain]) {
		value.quality.state = STATE_NOT_COUNTED;
		value.quality.reason = event->withheld[domain];
		return value;
	}
	value = account_value(account, span, domain, event->value_index);
	if (event->addend_index >= 0 && event->encoding.core) {
		value_add_other_cores(&value,
				      account_value(account, span, domain, event->addend_index));
	} else if (event->addend_index >= 0) {
		addend = account_value(account, span, domain, event->addend_index);
		value.n += addend.n;
		quality_join(&value.quality, addend.quality);
	}
	if (event->encoding.core)
		account_judge_cores(account, span, domain, &event->encoding, &value.quality);
	if (account->flags[span])
		split_quality(&value.quality, event, domain, account->flags[span],
			      account->layout->merged);
	return value;
}

static struct row *add_row(struct report *report, enum row_kind kind, const struct account *account)
{
	const struct event_list *list = report->events;
	struct row *row = report_add_row(report, kind);

	for (unsigned int d = 0; d < layout_domains(&list->layout); d++)
		for (unsigned int i = 0; i < list->n; i++)
			row->values[d][i] = event_value(account, report->span, &list->events[i], d);
	row->uncounted_ns = account_uncounted(account, report->span);
	return row;
}

void doubt_choice(struct quality *quality)
{
	quality_worsen(
		quality, STATE_UPPER_BOUND,
		"this VM's name could not be read, as when it ends at once, so it may not be one of those chosen");
}

static struct row *add_vm_row(struct report *report, enum row_kind kind, struct vm *vm,
			      const struct account *account)
{
	struct row *row = add_row(report, kind, account);

	row->vm = vm;
	if (vm_filter_test(report->filter, vm) == MATCH_UNDECIDED)
		for (int d = 0; d < PMC_NR_DOMAINS; d++)
			for (unsigned int i = 0; i < report->events->n; i++)
				doubt_choice(&row->values[d][i].quality);
	return row;
}

static void add_members(struct report *report, struct vm *vm)
{
	add_vm_row(report, ROW_THREADS, vm, &vm->threads);
	for (size_t i = 0; !vm->folded && i < vm->nr_vcpus; i++)
		add_vm_row(report, ROW_VCPU, vm, &vm->vcpus[i]->account)->vcpu = vm->vcpus[i];
}

static void add_vm(struct report *report, struct vm *vm)
{
	struct row *row = add_vm_row(report, ROW_VM, vm, &vm->whole);

	row->has_llc_shares = report->events->layout.llc_misses >= 0 &&
			      row_llc_quality(report, row).state <= STATE_SCALED;
}

static void add_vms(struct report *report, const struct vm_filter *filter)
{
	const struct model *model = report->model;
	const struct vms *vms = &model->vms;
	bool total = report->span == SPAN_TOTAL;

	for (size_t i = 0; i < (total ? vms->n : vms->nr_current); i++) {
		struct vm *vm = total ? vms->all[i] : vms->current[i];

		if (!(total ? vm->whole.judged : vm->present) ||
		    vm_filter_test(filter, vm) == MATCH_NO)
			continue;
		if (report->per_vcpu)
			add_members(report, vm);
		else
			add_vm(report, vm);
	}
	if (!filter->n)
		add_row(report, ROW_HOST, &model->host);
}

/* A thread or a cgroup that did not run has no row, as in perf. */
static void add_aggrs(struct report *report)
{
	static const enum row_kind kinds[] = {
		[BY_NOTHING] = ROW_ALL,
		[BY_CPU] = ROW_CPU,
		[BY_THREAD] = ROW_THREAD,
		[BY_CGROUP] = ROW_CGROUP,
	};
	const struct model *model = report->model;
	const struct aggr_table *aggrs = &model->aggrs;
	bool total = report->span == SPAN_TOTAL;

	for (size_t i = 0; i < (total ? aggrs->all.n : aggrs->closed.n); i++) {
		const struct aggr *aggr = total ? aggr_table_at(aggrs, i) : aggrs->closed.of[i];

		if (!tells_tasks_apart(model->grouping) ||
		    !account_is_zero(&aggr->account, report->span))
			add_row(report, kinds[model->grouping], &aggr->account)->aggr = aggr;
	}
}

static int compare_aggrs(const struct row *a, const struct row *b)
{
	const struct aggr *x = a->aggr, *y = b->aggr;
	int order = a->kind == ROW_CGROUP && x->name && y->name ? strverscmp(x->name, y->name) :
								  cmp_int(x->pid, y->pid);

	if (!order)
		order = cmp_int(x->key.id, y->key.id);
	return order ?: cmp_int(x->key.start_time, y->key.start_time);
}

int row_compare(const void *left, const void *right)
{
	const struct row *a = left, *b = right;

	if (a->vm && b->vm && a->vm != b->vm) {
		int order = strverscmp(a->vm->label.name, b->vm->label.name);

		return order ?: cmp_int(a->vm->id, b->vm->id);
	}
	if (a->kind != b->kind)
		return cmp_int(a->kind, b->kind);
	if (a->vcpu)
		return cmp_int(a->vcpu->id, b->vcpu->id);
	return a->aggr ? compare_aggrs(a, b) : 0;
}

void report_sort(struct report *report)
{
	if (report->nr_rows)
		qsort(report->rows, report->nr_rows, sizeof(*report->rows), row_compare);
}

void report_build_unsorted(struct report *report, const struct model *model, enum span span,
			   const struct vm_filter *filter, bool per_vcpu)
{
	bool by_vm = model->grouping == BY_VM;

	*report = (struct report){
		.model = model,
		.events = model->events,
		.filter = filter,
		.span = span,
		.time_ns = model->to - model->start_time,
		.interval_ns = model->to - (span == SPAN_TOTAL ? model->start_time : model->from),
		.per_vcpu = per_vcpu,
	};

	if (by_vm)
		add_vms(report, filter);
	else
		add_aggrs(report);
	if (by_vm ? !filter->n : !account_is_zero(&model->idle, span))
		add_row(report, ROW_IDLE, &model->idle);
	if ((!by_vm || !filter->n) && !account_is_zero(&model->unattributed, span))
		add_row(report, ROW_UNATTRIBUTED, &model->unattributed);
}

void report_build(struct report *report, const struct model *model, enum span span,
		  const struct vm_filter *filter, bool per_vcpu)
{
	report_build_unsorted(report, model, span, filter, per_vcpu);
	report_sort(report);
}

void report_build_members(struct report *report, const struct report *like, struct vm *vm)
{
	*report = *like;
	report->rows = NULL;
	report->nr_rows = 0;
	report->values = NULL;
	/* Or they were folded in that interval. */
	if (!vm->nr_vcpus || vm->vcpus[0]->account.judged)
		add_members(report, vm);
	report_sort(report);
}

void report_free(struct report *report)
{
	for_each_row(row, report)
		free(row->spreads);
	if (report->values)
		obstack_free(report->values, NULL);
	free(report->values);
	free(report->rows);
	report->values = NULL;
	report->rows = NULL;
	report->nr_rows = 0;
}

struct value row_wait(const struct report *report, const struct row *row)
{
	if (!row_is_guest(row) || !row->vm->stats)
		return (struct value){ .quality.state = STATE_NOT_COUNTED };
	return wait_value(row->vm, row->vcpu ? &row->vcpu->wait : &row->vm->stats->wait,
			  report->span);
}

uint64_t row_resident(const struct row *row)
{
	const struct vm_stats *stats = row->kind == ROW_VM ? row->vm->stats : NULL;

	return stats && stats->resident ? stats->resident : NOT_KNOWN;
}

const struct vm_stats *row_stats(const struct report *report, const struct row *row)
{
	return row->kind == ROW_VM ? vm_stats_of(row->vm, report->span) : NULL;
}

/* Exact if the readings are of about the time that the row is of. */
struct quality row_resctrl_quality(const struct report *report, const struct row *row)
{
	const struct vm *vm = row->vm;
	uint64_t to = report->model->to, from = to - report->interval_ns, length, covered;

	if (row->kind != ROW_VM || vm_bandwidth(vm, report->span, false) == NOT_KNOWN)
		return (struct quality){ 0 };
	from = MAX(from, vm->born);
	length = MAX(MIN(to, vm->died), from) - from;
	covered = vm->memory->traffic[report->span].ns;
	if (vm->memory->time >= from && 4 * covered >= 3 * length && 4 * covered <= 5 * length)
		return (struct quality){ 0 };
	return (struct quality){
		.state = STATE_SCALED,
		.reason = "resctrl is slow to read, so its latest figures are of another span"
	};
}

static bool share_of_time(const struct report *report, const struct row *row, uint64_t ns,
			  double *share)
{
	uint64_t all = row->vm->placement.ns.closed[report->span];

	*share = all ? (double)ns / (double)all : 0;
	return all;
}

bool row_sibling_share(const struct report *report, const struct row *row, double *share)
{
	return row->kind == ROW_VM && report->model->topology->has_siblings &&
	       share_of_time(report, row, row->vm->placement.sibling_ns.closed[report->span],
			     share);
}

bool row_node_share(const struct report *report, const struct row *row, size_t node, double *share)
{
	uint64_t ns = row->kind == ROW_VM ?
			      span_counts_get(&row->vm->placement.node_ns, node, report->span) :
			      0;

	return ns && share_of_time(report, row, ns, share);
}

struct quality row_llc_quality(const struct report *report, const struct row *row)
{
	const struct event_list *list = report->events;
	const struct event *event = list->events;
	struct quality quality;

	while (event < list->events + list->n - 1 && event->value_index != list->layout.llc_misses)
		event++;
	quality = event_value(&row->vm->whole, report->span, event, PMC_GUEST).quality;
	if (split_is_the_doubt(quality))
		quality.state = STATE_SCALED;
	return quality;
}

const char *report_llc_caveat(const struct report *report)
{
	const struct layout *layout = &report->events->layout;
	const uint32_t *turns;

	if (layout->merged || layout->llc_misses < 0)
		return NULL;
	turns = layout->values[layout->llc_misses].turns;
	if (turns[PMC_GUEST] && turns[PMC_HOST] != turns[PMC_GUEST])
		return "of the guests' misses alone, since no counter is spare for the host's";
	if (turns[PMC_GUEST] && report->model->topology->cuts_an_llc)
		return "of the misses on the CPUs of -C alone";
	return NULL;
}

bool row_llc_share(const struct report *report, const struct row *row, size_t llc, double *share)
{
	const struct model *model = report->model;
	uint64_t all = span_counts_get(&model->llc_misses, llc, report->span);

	if (!row->has_llc_shares || !all)
		return false;
	*share = (double)span_counts_get(&row->vm->llc_misses, llc, report->span) / (double)all;
	return true;
}

const char *row_kind_name(enum row_kind kind)
{
	static const char *const names[] = {
		[ROW_VM] = "vm",	   [ROW_VCPU] = "vcpu",
		[ROW_THREADS] = "threads", [ROW_HOST] = "host",
		[ROW_ALL] = "all",	   [ROW_CPU] = "cpu",
		[ROW_THREAD] = "thread",   [ROW_CGROUP] = "cgroup",
		[ROW_IDLE] = "idle",	   [ROW_UNATTRIBUTED] = "unattributed",
	};

	return names[kind];
}

const char *domain_name(const struct report *report, enum pmc_domain domain)
{
	if (report->events->layout.merged)
		return "counts";
	return domain == PMC_GUEST ? "guest" : "host";
}

const char *state_name(enum state state)
{
	static const char *const names[] = {
		[STATE_EXACT] = "exact",
		[STATE_SCALED] = "scaled",
		[STATE_UPPER_BOUND] = "upper bound",
		[STATE_PARTIAL] = "partial",
		[STATE_NOT_COUNTED] = "not counted",
	};

	return names[state];
}
