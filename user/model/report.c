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

	if (report->nr_rows == builder->capacity) {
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
	if (report->rows)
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

struct value row_value(const struct row *row, const struct event *event,
		       enum pmc_domain domain)
{
	int index = event->value_index;

	if (index < 0)
		return (struct value){
			.quality = { STATE_NOT_COUNTED,
				     event->withheld[domain] },
		};
	return (struct value){ row->tally.n[domain][index],
			       row->verdict->of[domain][index] };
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
