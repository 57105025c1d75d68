// SPDX-License-Identifier: GPL-2.0-only
/* A header, then a line for each row. A missing value is an empty field. */
#include <stdlib.h>

#include "count/metric-eval.h"
#include "footnotes.h"
#include "print.h"
#include "util/csv.h"

static void put_titles(struct csv *csv, const struct event_list *events, const char *prefix)
{
	for_each_shown_event(event, events) {
		char *title autofree = xasprintf("%s:%s", prefix, event->name);

		csv_put_text(csv, title);
	}
}

static void put_header(struct csv *csv, const struct report *report)
{
	const struct event_list *events = report->events;
	bool merged = events->layout.merged;

	csv_put_word(csv, "time,interval_ns,final,kind");
	csv_put_word(csv, merged ? "cpu,pid,tid,comm,cgroup" : "vm,vm_id,uuid,pid,vcpus,vcpu");
	for (size_t d = 0; d < layout_domains(&report->events->layout); d++)
		put_titles(csv, events, domain_name(report, view_domains[d]));
	if (report->runs)
		put_titles(csv, events, "spread");
	for_each_metric(metric, events)
		csv_put_word(csv, metric->info->name);
	csv_put_word(csv, "uncounted_ns,quality");
	if (!merged)
		csv_put_word(csv, "wait_ns,resident_bytes,llc_share");
	csv_end_row(csv);
}

static void put_vm(struct csv *csv, const struct row *row)
{
	const struct vm *vm = row->vm;

	if (!vm) {
		csv_put_empty(csv, 6);
		return;
	}
	csv_put_text(csv, vm->label.name);
	csv_put_integer(csv, true, vm->id);
	csv_put_word(csv, vm->label.uuid);
	csv_put_integer(csv, vm->pid, vm->pid);
	csv_put_integer(csv, true, vm->nr_vcpus);
	csv_put_integer(csv, row->vcpu, row->vcpu ? row->vcpu->id : 0);
}

static void put_aggr(struct csv *csv, const struct row *row)
{
	static const struct aggr nobody;
	const struct aggr *aggr = row->aggr ?: &nobody;

	csv_put_integer(csv, row->kind == ROW_CPU, aggr->key.id);
	csv_put_integer(csv, row->kind == ROW_THREAD, aggr->pid);
	csv_put_integer(csv, row->kind == ROW_THREAD, aggr->key.id);
	csv_put_text(csv, row->kind == ROW_THREAD ? aggr->name : NULL);
	csv_put_text(csv, row->kind == ROW_CGROUP ? aggr->name : NULL);
}

static void put_doubt(FILE *doubts, const char *domain, const char *name, struct quality quality)
{
	char number[NUMBER_SIZE];

	if (quality.state == STATE_EXACT)
		return;
	fprintf(doubts, "%s%s%s%s %s", ftell(doubts) ? " | " : "", domain, *domain ? ":" : "", name,
		state_name(quality.state));
	if (quality.running && quality.running < quality.enabled)
		fprintf(doubts, " %s%%", format_decimal(number, quality_percent(quality, 2), 2));
	if (quality.reason)
		fprintf(doubts, " (%s)", quality.reason);
}

static void put_caveat(FILE *doubts, const char *name, const char *caveat)
{
	if (caveat)
		fprintf(doubts, "%s%s caveat (%s)", ftell(doubts) ? " | " : "", name, caveat);
}

static void put_values(struct csv *csv, FILE *doubts, const struct report *report,
		       const struct row *row, enum pmc_domain domain)
{
	for_each_shown_event(event, report->events) {
		struct value value = row_value(report, row, event, domain);

		csv_put_integer(csv, value.quality.state != STATE_NOT_COUNTED, value.n);
		put_doubt(doubts, domain_name(report, domain), event->name, value.quality);
	}
}

static void put_spreads(struct csv *csv, const struct event_list *events, const struct row *row)
{
	for (unsigned int i = 0; i < events->n; i++)
		if (event_is_shown(events, &events->events[i]))
			csv_put_decimal(csv, row->values[0][i].quality.state != STATE_NOT_COUNTED,
					row->spreads[i], 6);
}

static void put_metric(struct csv *csv, FILE *doubts, const struct report *report,
		       const struct row *row, const struct metric *metric)
{
	struct result result = metric_result(report, row, metric);

	if (metric->info->form == FORM_SUM)
		csv_put_integer(csv, result.known, result.n);
	else
		csv_put_decimal(csv, result.known, result.value, 6);
	if (result.known || metric->asked)
		put_doubt(doubts, "", metric->info->name, result.quality);
	if (result.known)
		put_caveat(doubts, metric->info->name, metric->caveat);
}

/* CPUS=SHARE for each cache, between spaces. */
static void put_shares(struct csv *csv, const struct report *report, const struct row *row)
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
	csv_put_text(csv, text + !!size);
	free(text);
}

static void put_row(struct csv *csv, const struct report *report, const struct row *row)
{
	const struct event_list *events = report->events;
	char *quality;
	size_t size;
	FILE *doubts = must(open_memstream(&quality, &size));

	csv_put_decimal(csv, true, seconds(report->time_ns), 3);
	csv_put_integer(csv, true, report->interval_ns);
	csv_put_word(csv, report->span == SPAN_TOTAL ? "true" : "false");
	csv_put_word(csv, row_kind_name(row->kind));
	(events->layout.merged ? put_aggr : put_vm)(csv, row);
	for (size_t d = 0; d < layout_domains(&report->events->layout); d++)
		put_values(csv, doubts, report, row, view_domains[d]);
	if (report->runs)
		put_spreads(csv, events, row);
	for_each_metric(metric, events)
		put_metric(csv, doubts, report, row, metric);

	if (row->kind == ROW_VM)
		put_caveat(doubts, "llc_share", report_llc_caveat(report));

	csv_put_integer(csv, true, row->uncounted_ns);
	fclose(doubts);
	csv_put_text(csv, quality);
	free(quality);
	if (!events->layout.merged) {
		csv_put_integer(csv, row->wait_ns != NOT_KNOWN, row->wait_ns);
		csv_put_integer(csv, row->resident != NOT_KNOWN, row->resident);
		put_shares(csv, report, row);
	}
	csv_end_row(csv);
}

void view_csv(const struct output *output, const struct report *report)
{
	struct csv csv = { .out = output->file, .separator = "," };

	if (!output->printed)
		put_header(&csv, report);
	for_each_row(row, report)
		put_row(&csv, report, row);
}
