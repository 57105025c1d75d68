// SPDX-License-Identifier: GPL-2.0-only
/* A header, then a line for each row. A missing value is an empty field. */
#include <stdlib.h>

#include "count/metric-eval.h"
#include "footnotes.h"
#include "print.h"
#include "util/csv.h"
#include "util/strbuf.h"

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
		csv_put_text(csv, metric->info->name);
	csv_put_word(csv, "uncounted_ns,quality");
	if (!merged)
		csv_put_word(csv,
			     "wait_ns,resident_bytes,llc_share,exit_reasons,halt_poll_ns,nodes,"
			     "sibling_busy_estimate,llc_occupancy_bytes,memory_bytes_per_second,"
			     "local_memory_bytes_per_second,id,cgroup,labels");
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

static void begin_doubt(struct strbuf *doubts, const char *domain, const char *name)
{
	strbuf_add(doubts, doubts->len ? " | " : "");
	strbuf_add(doubts, domain);
	strbuf_add(doubts, *domain ? ":" : "");
	strbuf_add(doubts, name);
	strbuf_add(doubts, " ");
}

static void put_reason(struct strbuf *doubts, const char *reason)
{
	strbuf_add(doubts, " (");
	strbuf_add(doubts, reason);
	strbuf_add(doubts, ")");
}

static void put_doubt(struct strbuf *doubts, const char *domain, const char *name,
		      struct quality quality)
{
	char number[NUMBER_SIZE];

	if (quality.state == STATE_EXACT)
		return;
	begin_doubt(doubts, domain, name);
	strbuf_add(doubts, state_name(quality.state));
	if (quality.running && quality.running < quality.enabled) {
		strbuf_add(doubts, " ");
		strbuf_add(doubts, format_decimal(number, quality_percent(quality, 2), 2));
		strbuf_add(doubts, "%");
	}
	if (quality.reason)
		put_reason(doubts, quality.reason);
}

static void put_caveat(struct strbuf *doubts, const char *name, const char *caveat)
{
	if (!caveat)
		return;
	begin_doubt(doubts, "", name);
	strbuf_add(doubts, "caveat");
	put_reason(doubts, caveat);
}

static void put_values(struct csv *csv, struct strbuf *doubts, const struct report *report,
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

static void put_metric(struct csv *csv, struct strbuf *doubts, const struct report *report,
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

static void add_pair(struct strbuf *field, const char *key, const char *value)
{
	strbuf_add(field, field->len ? " " : "");
	strbuf_add(field, key);
	strbuf_add(field, "=");
	strbuf_add(field, value);
}

static void put_field(struct csv *csv, struct strbuf *field)
{
	csv_put_text(csv, field->len ? field->text : NULL);
	field->len = 0;
}

static void put_known(struct csv *csv, uint64_t n)
{
	csv_put_integer(csv, n != NOT_KNOWN, n);
}

/* A field of several figures has KEY=VALUE for each, between spaces. */
static void put_contention(struct csv *csv, struct strbuf *field, const struct report *report,
			   const struct row *row)
{
	const struct topology *topology = report->model->topology;
	const struct vm_stats *stats = row_stats(report, row);
	struct value wait = row_wait(report, row);
	char key[NUMBER_SIZE], number[NUMBER_SIZE];
	double share;
	bool known;

	csv_put_integer(csv, wait.quality.state != STATE_NOT_COUNTED, wait.n);
	put_known(csv, row_resident(row));
	for (size_t llc = 0; llc < topology->nr_llcs; llc++)
		if (row_llc_share(report, row, llc, &share))
			add_pair(field, topology->llcs[llc], format_decimal(number, share, 6));
	put_field(csv, field);
	for_each_exit_reason(stat, stats ? stats->valid : 0)
		if (stats->counts[stat].closed[report->span])
			add_pair(field, exit_reason_name(stat),
				 format_whole(number, stats->counts[stat].closed[report->span]));
	put_field(csv, field);
	put_known(csv, stats ? halt_poll_ns(stats, report->span) : NOT_KNOWN);
	for (size_t node = 0; node < topology->nr_nodes; node++)
		if (row_node_share(report, row, node, &share))
			add_pair(field, format_whole(key, node), format_decimal(number, share, 3));
	put_field(csv, field);
	known = row_sibling_share(report, row, &share);
	csv_put_decimal(csv, known, known ? share : 0, 3);
	if (row->kind != ROW_VM) {
		csv_put_empty(csv, 3);
		return;
	}
	put_known(csv, vm_occupancy(row->vm));
	put_known(csv, vm_bandwidth(row->vm, report->span, false));
	put_known(csv, vm_bandwidth(row->vm, report->span, true));
}

static void put_identity(struct csv *csv, struct strbuf *field, const struct vm *vm)
{
	csv_put_text(csv, vm ? vm->label.id : NULL);
	csv_put_text(csv, vm ? vm->cgroup : NULL);
	for (size_t i = 0; vm && i < vm->labels.n; i++) {
		strbuf_add(field, i ? " |" : "");
		add_pair(field, vm->labels.of[i].key, vm->labels.of[i].value);
	}
	put_field(csv, field);
}

/* @doubts is empty, and then serves for the other fields that have parts. */
static void put_row(struct csv *csv, struct strbuf *doubts, const struct report *report,
		    const struct row *row)
{
	const struct event_list *events = report->events;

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

	if (row_wait(report, row).quality.reason)
		put_doubt(doubts, "", "wait_ns", row_wait(report, row).quality);
	put_doubt(doubts, "", "resctrl", row_resctrl_quality(report, row));
	csv_put_integer(csv, true, row->uncounted_ns);
	put_field(csv, doubts);
	if (!events->layout.merged) {
		put_contention(csv, doubts, report, row);
		put_identity(csv, doubts, row->vm);
	}
	csv_end_row(csv);
}

void view_csv(const struct output *output, const struct report *report)
{
	struct csv csv = { .out = output->file, .separator = "," };
	struct strbuf field = { 0 };

	if (!output->printed)
		put_header(&csv, report);
	for_each_row(row, report)
		put_row(&csv, &field, report, row);
	free(field.text);
}
