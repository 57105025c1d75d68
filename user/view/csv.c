// SPDX-License-Identifier: GPL-2.0-only
/* A header, then a line for each row. A missing value is an empty field. */
#include <inttypes.h>
#include <stdlib.h>

#include "model/metrics.h"
#include "text.h"
#include "view.h"

static void put_header(FILE *out, const struct event_list *events)
{
	fputs("time,interval_ns,final,kind,vm,vm_id,uuid,pid,vcpus,vcpu", out);
	for (size_t d = 0; d < ARRAY_SIZE(view_domains); d++)
		for (unsigned int i = 0; i < events->n; i++)
			fprintf(out, ",%s:%s", domain_name(view_domains[d]),
				events->events[i].name);
	for (enum metric_id id = 0; id < NR_METRICS; id++)
		fprintf(out, ",%s", metric_name(id));
	fputs(",uncounted_ns,quality\n", out);
}

static void put_number(FILE *out, bool known, uint64_t n)
{
	fputc(',', out);
	if (known)
		fprintf(out, "%" PRIu64, n);
}

static void put_identity(FILE *out, const struct report *report,
			 const struct row *row)
{
	const struct vm *vm = row->vm;
	char number[NUMBER_SIZE];

	fprintf(out, "%s,%" PRIu64 ",%s,%s,",
		format_decimal(number, (double)report->time_ns / 1e9, 3),
		report->interval_ns, report->final ? "true" : "false",
		row_kind_name(row->kind));
	if (!vm) {
		fputs(",,,,,", out);
		return;
	}
	put_csv_text(out, vm->label.name);
	fprintf(out, ",%" PRIu64 ",%s", vm->id, vm->label.uuid);
	put_number(out, vm->pid, vm->pid);
	put_number(out, true, vm->nr_vcpus);
	put_number(out, row->kind == ROW_VCPU, row->vcpu);
}

/* Also describes to @doubts each value that is not exact. */
static void put_values(FILE *out, FILE *doubts, const struct event_list *events,
		       const struct row *row, enum pmc_domain domain)
{
	for (unsigned int i = 0; i < events->n; i++) {
		const struct event *event = &events->events[i];
		struct value value = row_value(row, event, domain);
		enum state state = value.quality.state;

		put_number(out, state != STATE_NOT_COUNTED, value.n);
		if (state != STATE_EXACT)
			fprintf(doubts, "%s%s:%s %s (%s)",
				ftell(doubts) ? " | " : "", domain_name(domain),
				event->name, state_name(state),
				value.quality.reason);
	}
}

static void put_row(FILE *out, const struct report *report,
		    const struct row *row)
{
	char number[NUMBER_SIZE], *quality;
	double value;
	size_t size;
	FILE *doubts = must(open_memstream(&quality, &size));

	put_identity(out, report, row);
	for (size_t d = 0; d < ARRAY_SIZE(view_domains); d++)
		put_values(out, doubts, report->events, row, view_domains[d]);
	for (enum metric_id id = 0; id < NR_METRICS; id++) {
		fputc(',', out);
		if (metric_value(report, row, id, &value))
			fputs(format_decimal(number, value, 6), out);
	}

	put_number(out, true, row->uncounted_ns);
	fclose(doubts);
	fputc(',', out);
	put_csv_text(out, quality);
	fputc('\n', out);
	free(quality);
}

void view_csv(FILE *out, const struct report *report, bool first)
{
	if (first)
		put_header(out, report->events);
	for (size_t i = 0; i < report->nr_rows; i++)
		put_row(out, report, &report->rows[i]);
}
