// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>

#include "report.h"
#include "util/util.h"

struct builder {
	struct report *report;
	enum span span;
	size_t capacity;
};

static struct row *add_row(struct builder *builder, enum row_kind kind,
			   const struct account *account,
			   const struct standing *standing)
{
	struct report *report = builder->report;
	struct row *row;

	if (report->nr_rows >= builder->capacity) {
		builder->capacity = 2 * builder->capacity + 8;
		report->rows = xreallocarray(report->rows, builder->capacity,
					     sizeof(*row));
	}
	row = &report->rows[report->nr_rows++];
	*row = (struct row){
		.kind = kind,
		.tally = account->closed[builder->span],
		.verdict = &standing->verdicts[builder->span],
	};
	return row;
}

static void add_vm(struct builder *builder, const struct vm *vm)
{
	bool per_vcpu = builder->report->per_vcpu;
	struct row *row = add_row(builder, per_vcpu ? ROW_THREADS : ROW_VM,
				  &vm->threads, &vm->standing);

	row->vm = vm;
	for (size_t i = 0; i < vm->nr_vcpus; i++) {
		const struct vcpu *vcpu = vm->vcpus[i];

		if (!per_vcpu) {
			tally_add(&row->tally,
				  &vcpu->account.closed[builder->span]);
			continue;
		}
		row = add_row(builder, ROW_VCPU, &vcpu->account, &vm->standing);
		row->vm = vm;
		row->vcpu = vcpu->id;
	}
}

/* Never scaled: what a guest profiles itself is not like the rest of its work. */
static void judge_uncounted(const struct event_list *events, struct row *row)
{
	static const char *const reasons[NR_UNCOUNTED] = {
		"the guest was using its own PMU",
		"the guest reset its PMU or changed its VPA",
		"the guest ran too long at a time for 32-bit counters",
	};
	const uint64_t *guest = row->tally.n[PMC_GUEST];
	const struct event *clock = events_find(events, EVENT_TASK_CLOCK);

	row->uncounted_ns = uncounted_time(events, &row->tally);
	if (!row->uncounted_ns)
		return;
	row->uncounted.state = row->uncounted_ns < guest[clock->value_index] ?
				       STATE_PARTIAL :
				       STATE_NOT_COUNTED;
	for (int i = 0; i < NR_UNCOUNTED && !row->uncounted.reason; i++)
		if (guest[events->uncounted_index + i])
			row->uncounted.reason = reasons[i];
}

static int compare(uint64_t a, uint64_t b)
{
	return (a > b) - (a < b);
}

static int compare_rows(const void *left, const void *right)
{
	const struct row *a = left, *b = right;

	if (a->vm != b->vm) {
		int order = strverscmp(a->vm->label.name, b->vm->label.name);

		return order ? order : compare(a->vm->id, b->vm->id);
	}
	return a->kind != b->kind ? compare(a->kind, b->kind) :
				    compare(a->vcpu, b->vcpu);
}

void report_build(struct report *report, const struct model *model,
		  enum span span, const struct filter *filter, bool per_vcpu)
{
	struct builder builder = { report, span, 0 };
	bool final = span == SPAN_TOTAL;

	*report = (struct report){
		.events = model->events,
		.time_ns = model->to - model->start_time,
		.interval_ns =
			model->to - (final ? model->start_time : model->from),
		.final = final,
		.per_vcpu = per_vcpu,
	};

	for (size_t i = 0; i < model->vms.n; i++) {
		const struct vm *vm = model->vms.all[i];

		if ((final ? vm->standing.judged : vm->present) &&
		    filter_matches(filter, vm))
			add_vm(&builder, vm);
	}
	for (size_t i = 0; i < report->nr_rows; i++)
		judge_uncounted(model->events, &report->rows[i]);
	if (report->nr_rows)
		qsort(report->rows, report->nr_rows, sizeof(*report->rows),
		      compare_rows);
	if (filter->n)
		return;

	add_row(&builder, ROW_HOST, &model->host, &model->standing);
	add_row(&builder, ROW_IDLE, &model->idle, &model->standing);
	if (!tally_is_zero(&model->unattributed.closed[span]))
		add_row(&builder, ROW_UNATTRIBUTED, &model->unattributed,
			&model->standing);
}

void report_free(struct report *report)
{
	free(report->rows);
}

static void worsen(struct quality *quality, struct quality other)
{
	if (other.state > quality->state)
		*quality = other;
}

struct value row_value(const struct row *row, const struct event *event,
		       enum pmc_domain domain)
{
	const int parts[] = { event->value_index, event->addend_index };
	struct value value = { 0 };

	if (event->withheld[domain]) {
		value.quality = (struct quality){ STATE_NOT_COUNTED,
						  event->withheld[domain] };
		return value;
	}

	for (size_t i = 0; i < ARRAY_SIZE(parts) && parts[i] >= 0; i++) {
		value.n += row->tally.n[domain][parts[i]];
		worsen(&value.quality, row->verdict->of[domain][parts[i]]);
	}
	if (domain == PMC_GUEST && event_is_hardware(event))
		worsen(&value.quality, row->uncounted);
	return value;
}

const char *row_kind_name(enum row_kind kind)
{
	static const char *const names[] = {
		[ROW_VM] = "vm",	   [ROW_VCPU] = "vcpu",
		[ROW_THREADS] = "threads", [ROW_HOST] = "host",
		[ROW_IDLE] = "idle",	   [ROW_UNATTRIBUTED] = "unattributed",
	};

	return names[kind];
}

const char *domain_name(enum pmc_domain domain)
{
	return domain == PMC_GUEST ? "guest" : "host";
}

const char *state_name(enum state state)
{
	static const char *const names[] = {
		[STATE_EXACT] = "exact",
		[STATE_PARTIAL] = "partial",
		[STATE_NOT_COUNTED] = "not counted",
	};

	return names[state];
}
