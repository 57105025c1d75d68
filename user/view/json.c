// SPDX-License-Identifier: GPL-2.0-only
/* One object a line. */
#include <inttypes.h>

#include "model/metrics.h"
#include "text.h"
#include "view.h"

static void put_key(FILE *out, const char *key, bool *first)
{
	if (!*first)
		fputc(',', out);
	*first = false;
	put_json_text(out, key);
	fputc(':', out);
}

static void put_text_or_null(FILE *out, const char *key, const char *text)
{
	fprintf(out, ",\"%s\":", key);
	if (text)
		put_json_text(out, text);
	else
		fputs("null", out);
}

static void put_number_or_null(FILE *out, const char *key, bool known,
			       uint64_t n)
{
	if (known)
		fprintf(out, ",\"%s\":%" PRIu64, key, n);
	else
		put_text_or_null(out, key, NULL);
}

static void put_identity(FILE *out, const struct report *report,
			 const struct row *row)
{
	const struct vm *vm = row->vm;
	char number[NUMBER_SIZE];

	fprintf(out, "\"time\":%s,\"interval_ns\":%" PRIu64 ",\"final\":%s",
		format_decimal(number, (double)report->time_ns / 1e9, 3),
		report->interval_ns, report->final ? "true" : "false");
	put_text_or_null(out, "kind", row_kind_name(row->kind));
	put_text_or_null(out, "vm",
			 vm && row_is_guest(row) ? vm->label.name : NULL);
	put_number_or_null(out, "vm_id", vm, vm ? vm->id : 0);
	put_text_or_null(out, "uuid",
			 vm && *vm->label.uuid ? vm->label.uuid : NULL);
	put_number_or_null(out, "pid", vm && vm->pid, vm ? vm->pid : 0);
	put_number_or_null(out, "vcpus", vm, vm ? vm->nr_vcpus : 0);
	if (report->per_vcpu)
		put_number_or_null(out, "vcpu", row->kind == ROW_VCPU,
				   row->vcpu);
	put_number_or_null(out, "uncounted_ns", true, row->uncounted_ns);
}

static void put_values(FILE *out, const struct event_list *events,
		       const struct row *row, enum pmc_domain domain)
{
	bool first = true;

	fprintf(out, ",\"%s\":{", domain_name(domain));
	for (unsigned int i = 0; i < events->n; i++) {
		struct value value = row_value(row, &events->events[i], domain);

		put_key(out, events->events[i].name, &first);
		if (value.quality.state == STATE_NOT_COUNTED)
			fputs("null", out);
		else
			fprintf(out, "%" PRIu64, value.n);
	}
	fputc('}', out);
}

static void put_metrics(FILE *out, const struct report *report,
			const struct row *row)
{
	char number[NUMBER_SIZE];
	bool first = true;
	double value;

	fputs(",\"metrics\":{", out);
	for (enum metric_id id = 0; id < NR_METRICS; id++) {
		put_key(out, metric_name(id), &first);
		fputs(metric_value(report, row, id, &value) ?
			      format_decimal(number, value, 6) :
			      "null",
		      out);
	}
	fputc('}', out);
}

/* Prints nothing for a domain that is all exact. */
static void put_doubts(FILE *out, const struct event_list *events,
		       const struct row *row, enum pmc_domain domain,
		       bool *first_domain)
{
	bool first = true;

	for (unsigned int i = 0; i < events->n; i++) {
		const struct event *event = &events->events[i];
		struct quality quality = row_value(row, event, domain).quality;

		if (quality.state == STATE_EXACT)
			continue;
		if (first) {
			put_key(out, domain_name(domain), first_domain);
			fputc('{', out);
		}
		put_key(out, event->name, &first);
		fprintf(out, "{\"state\":\"%s\"", state_name(quality.state));
		put_text_or_null(out, "reason", quality.reason);
		fputc('}', out);
	}
	if (!first)
		fputc('}', out);
}

void view_json(FILE *out, const struct report *report, bool first)
{
	for (size_t i = 0; i < report->nr_rows; i++) {
		const struct row *row = &report->rows[i];
		bool first_domain = true;

		fputc('{', out);
		put_identity(out, report, row);
		for (size_t d = 0; d < ARRAY_SIZE(view_domains); d++)
			put_values(out, report->events, row, view_domains[d]);
		put_metrics(out, report, row);
		fputs(",\"quality\":{", out);
		for (size_t d = 0; d < ARRAY_SIZE(view_domains); d++)
			put_doubts(out, report->events, row, view_domains[d],
				   &first_domain);
		fputs("}}\n", out);
	}
}
