// SPDX-License-Identifier: GPL-2.0-only
/* A header, then a line for each row. A missing value is an empty field. */
#include <inttypes.h>
#include <stdlib.h>

#include "count/metric-eval.h"
#include "footnotes.h"
#include "print.h"
#include "util/text.h"

static void put_titles(FILE *out, const struct event_list *events,
		       const char *prefix)
{
	for (unsigned int i = 0; i < events->n; i++) {
		char *title =
			xasprintf("%s:%s", prefix, events->events[i].name);

		if (event_is_shown(events, &events->events[i])) {
			fputc(',', out);
			put_csv_text(out, title, ",");
		}
		free(title);
	}
}

static void put_header(FILE *out, const struct report *report)
{
	const struct event_list *events = report->events;
	bool merged = events->layout.merged;

	fprintf(out, "time,interval_ns,final,kind,%s",
		merged ? "cpu,pid,tid,comm,cgroup" :
			 "vm,vm_id,uuid,pid,vcpus,vcpu");
	for (size_t d = 0; d < view_nr_domains(report); d++)
		put_titles(out, events, domain_name(report, view_domains[d]));
	if (report->runs)
		put_titles(out, events, "spread");
	for (unsigned int i = 0; i < events->nr_metrics; i++)
		fprintf(out, ",%s", events->metrics[i].info->name);
	fprintf(out, ",uncounted_ns,quality%s\n",
		merged ? "" : ",wait_ns,resident_bytes,llc_share");
}

static void put_number(FILE *out, bool known, uint64_t n)
{
	char number[NUMBER_SIZE];

	fputc_unlocked(',', out);
	if (known)
		fputs_unlocked(format_whole(number, n), out);
}

static void put_text(FILE *out, const char *text)
{
	fputc(',', out);
	if (text)
		put_csv_text(out, text, ",");
}

static void put_vm(FILE *out, const struct row *row)
{
	const struct vm *vm = row->vm;

	if (!vm) {
		fputs(",,,,,,", out);
		return;
	}
	put_text(out, vm->label.name);
	fprintf(out, ",%" PRIu64 ",%s", vm->id, vm->label.uuid);
	put_number(out, vm->pid, vm->pid);
	put_number(out, true, vm->nr_vcpus);
	put_number(out, row->vcpu, row->vcpu ? row->vcpu->id : 0);
}

static void put_subject(FILE *out, const struct row *row)
{
	static const struct aggr nobody;
	const struct aggr *aggr = row->aggr ? row->aggr : &nobody;

	put_number(out, row->kind == ROW_CPU, aggr->key.id);
	put_number(out, row->kind == ROW_THREAD, aggr->pid);
	put_number(out, row->kind == ROW_THREAD, aggr->key.id);
	put_text(out, row->kind == ROW_THREAD ? aggr->name : NULL);
	put_text(out, row->kind == ROW_CGROUP ? aggr->name : NULL);
}

static void put_doubt(FILE *doubts, const char *domain, const char *name,
		      struct quality quality)
{
	char number[NUMBER_SIZE];

	if (quality.state == STATE_EXACT)
		return;
	fprintf(doubts, "%s%s%s%s %s", ftell(doubts) ? " | " : "", domain,
		*domain ? ":" : "", name, state_name(quality.state));
	if (quality.running && quality.running < quality.enabled)
		fprintf(doubts, " %s%%",
			format_decimal(number, quality_percent(quality, 2), 2));
	if (quality.reason)
		fprintf(doubts, " (%s)", quality.reason);
}

static void put_caveat(FILE *doubts, const char *name, const char *caveat)
{
	if (caveat)
		fprintf(doubts, "%s%s caveat (%s)", ftell(doubts) ? " | " : "",
			name, caveat);
}

static void put_values(FILE *out, FILE *doubts, const struct report *report,
		       const struct row *row, enum pmc_domain domain)
{
	const struct event_list *events = report->events;

	for (unsigned int i = 0; i < events->n; i++) {
		struct value value = row->values[domain][i];

		if (!event_is_shown(events, &events->events[i]))
			continue;
		put_number(out, value.quality.state != STATE_NOT_COUNTED,
			   value.n);
		put_doubt(doubts, domain_name(report, domain),
			  events->events[i].name, value.quality);
	}
}

static void put_spreads(FILE *out, const struct event_list *events,
			const struct row *row)
{
	char number[NUMBER_SIZE];

	for (unsigned int i = 0; i < events->n; i++) {
		if (!event_is_shown(events, &events->events[i]))
			continue;
		fputc(',', out);
		if (row->values[0][i].quality.state != STATE_NOT_COUNTED)
			fputs(format_decimal(number, row->spreads[i], 6), out);
	}
}

static void put_metric(FILE *out, FILE *doubts, const struct report *report,
		       const struct row *row, const struct metric *metric)
{
	struct result result = metric_result(report, row, metric);
	char number[NUMBER_SIZE];

	put_number(out, result.known && metric->info->form == FORM_SUM,
		   result.n);
	if (result.known && metric->info->form != FORM_SUM)
		fputs(format_decimal(number, result.value, 6), out);

	if (result.known || metric->asked)
		put_doubt(doubts, "", metric->info->name, result.quality);
	if (result.known)
		put_caveat(doubts, metric->info->name, metric->caveat);
}

/* CPUS=SHARE for each cache, between spaces. */
static void put_shares(FILE *out, const struct report *report,
		       const struct row *row)
{
	const struct topology *topology = report->model->topology;
	char number[NUMBER_SIZE], *text;
	double share;
	size_t size;
	FILE *shares = must(open_memstream(&text, &size));

	for (size_t llc = 0; llc < topology->nr_llcs; llc++) {
		if (!row_llc_share(report, row, llc, &share))
			continue;
		fputc_unlocked(' ', shares);
		fputs_unlocked(topology->llcs[llc], shares);
		fputc_unlocked('=', shares);
		fputs_unlocked(format_decimal(number, share, 6), shares);
	}
	fclose(shares);
	put_text(out, text + !!size);
	free(text);
}

static void put_row(FILE *out, const struct report *report,
		    const struct row *row)
{
	const struct event_list *events = report->events;
	char number[NUMBER_SIZE], *quality;
	size_t size;
	FILE *doubts = must(open_memstream(&quality, &size));

	fprintf(out, "%s,%" PRIu64 ",%s,%s",
		format_decimal(number, (double)report->time_ns / 1e9, 3),
		report->interval_ns,
		report->span == SPAN_TOTAL ? "true" : "false",
		row_kind_name(row->kind));
	(events->layout.merged ? put_subject : put_vm)(out, row);
	for (size_t d = 0; d < view_nr_domains(report); d++)
		put_values(out, doubts, report, row, view_domains[d]);
	if (report->runs)
		put_spreads(out, events, row);
	for (unsigned int i = 0; i < events->nr_metrics; i++)
		put_metric(out, doubts, report, row, &events->metrics[i]);

	if (row->kind == ROW_VM)
		put_caveat(doubts, "llc_share", report_llc_caveat(report));

	put_number(out, true, row->uncounted_ns);
	fclose(doubts);
	put_text(out, quality);
	free(quality);
	if (!events->layout.merged) {
		put_number(out, row->wait_ns != NOT_KNOWN, row->wait_ns);
		put_number(out, row->resident != NOT_KNOWN, row->resident);
		put_shares(out, report, row);
	}
	fputc('\n', out);
}

void view_csv(const struct output *output, const struct report *report)
{
	if (!output->printed)
		put_header(output->file, report);
	for (size_t i = 0; i < report->nr_rows; i++)
		put_row(output->file, report, &report->rows[i]);
}
