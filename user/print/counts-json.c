// SPDX-License-Identifier: GPL-2.0-only
/* One object a line. */
#include "count/metric-eval.h"
#include "footnotes.h"
#include "print.h"
#include "util/json-writer.h"
#include "util/text.h"
#include "util/util.h"

void json_put_identity(struct json_writer *line, const struct vm *vm)
{
	struct json_writer labels = json_nest(line, "labels", false);

	if (*vm->label.id)
		json_put_text(line, "id", vm->label.id);
	if (vm->cgroup)
		json_put_text(line, "cgroup", vm->cgroup);
	for (size_t i = 0; i < vm->labels.n; i++)
		json_put_text(&labels, vm->labels.of[i].key, vm->labels.of[i].value);
	json_end(&labels);
}

static void put_vm(struct json_writer *line, const struct report *report, const struct row *row)
{
	const struct vm *vm = row->vm;

	json_put_text(line, "vm", vm && row_is_guest(row) ? vm->label.name : NULL);
	json_put_integer(line, "vm_id", vm, vm ? vm->id : 0);
	json_put_text(line, "uuid", vm && *vm->label.uuid ? vm->label.uuid : NULL);
	json_put_integer(line, "pid", vm && vm->pid, vm ? vm->pid : 0);
	json_put_integer(line, "vcpus", vm, vm ? vm->nr_vcpus : 0);
	if (report->per_vcpu)
		json_put_integer(line, "vcpu", row->vcpu, row->vcpu ? row->vcpu->id : 0);
	if (vm)
		json_put_identity(line, vm);
}

static void put_aggr(struct json_writer *line, const struct report *report, const struct row *row)
{
	static const struct aggr nobody;
	const struct aggr *aggr = row->aggr ?: &nobody;
	enum grouping grouping = report->model->grouping;

	if (grouping == BY_CPU)
		json_put_integer(line, "cpu", row->aggr, aggr->key.id);
	if (grouping == BY_CGROUP)
		json_put_text(line, "cgroup", aggr->name);
	if (grouping == BY_THREAD) {
		json_put_integer(line, "pid", row->aggr, aggr->pid);
		json_put_integer(line, "tid", row->aggr, aggr->key.id);
		json_put_text(line, "comm", aggr->name);
	}
	if (report->runs)
		json_put_integer(line, "runs", true, report->runs);
}

static void put_values(struct json_writer *line, const struct report *report, const struct row *row,
		       enum pmc_domain domain)
{
	struct json_writer values = json_nest(line, domain_name(report, domain), true);

	for_each_shown_event(event, report->events) {
		struct value value = row_value(report, row, event, domain);

		json_put_integer(&values, event->name, value.quality.state != STATE_NOT_COUNTED,
				 value.n);
	}
	json_end(&values);
}

static void put_spreads(struct json_writer *line, const struct event_list *events,
			const struct row *row)
{
	struct json_writer spreads = json_nest(line, "spread", false);

	for (unsigned int i = 0; row->spreads && i < events->n; i++)
		if (event_is_shown(events, &events->events[i]))
			json_put_decimal(&spreads, events->events[i].name,
					 row->values[0][i].quality.state != STATE_NOT_COUNTED,
					 row->spreads[i], 6);
	json_end(&spreads);
}

static void put_metrics(struct json_writer *line, const struct report *report,
			const struct row *row, const struct result *results)
{
	const struct event_list *events = report->events;
	struct json_writer metrics = json_nest(line, "metrics", true);
	struct json_writer caveats = json_nest(line, "caveats", false);

	for (unsigned int i = 0; i < events->nr_metrics; i++) {
		const struct metric_info *info = events->metrics[i].info;

		if (info->form == FORM_SUM)
			json_put_integer(&metrics, info->name, results[i].known, results[i].n);
		else
			json_put_decimal(&metrics, info->name, results[i].known, results[i].value,
					 6);
	}
	json_end(&metrics);

	for (unsigned int i = 0; i < events->nr_metrics; i++)
		if (results[i].known && events->metrics[i].caveat)
			json_put_text(&caveats, events->metrics[i].info->name,
				      events->metrics[i].caveat);
	if (row->kind == ROW_VM && report_llc_caveat(report))
		json_put_text(&caveats, "llc_share", report_llc_caveat(report));
	json_end(&caveats);
}

static void put_doubt(struct json_writer *doubts, const char *name, struct quality quality)
{
	struct json_writer doubt = json_nest(doubts, name, false);

	if (quality.state == STATE_EXACT)
		return;
	json_put_text(&doubt, "state", state_name(quality.state));
	if (quality.running && quality.running < quality.enabled)
		json_put_decimal(&doubt, "coverage", true, quality_percent(quality, 4) / 100, 6);
	if (quality.reason)
		json_put_text(&doubt, "reason", quality.reason);
	json_end(&doubt);
}

static void put_quality(struct json_writer *line, const struct report *report,
			const struct row *row, const struct result *results)
{
	struct json_writer quality = json_nest(line, "quality", true), doubts;
	const struct event_list *events = report->events;

	for (size_t d = 0; d < layout_domains(&report->events->layout); d++) {
		enum pmc_domain domain = view_domains[d];

		doubts = json_nest(&quality, domain_name(report, domain), false);
		for_each_shown_event(event, events)
			put_doubt(&doubts, event->name,
				  row_value(report, row, event, domain).quality);
		json_end(&doubts);
	}

	doubts = json_nest(&quality, "metrics", false);
	for (unsigned int i = 0; i < events->nr_metrics; i++)
		if (results[i].known || events->metrics[i].asked)
			put_doubt(&doubts, events->metrics[i].info->name, results[i].quality);
	json_end(&doubts);
	if (row_wait(report, row).quality.reason)
		put_doubt(&quality, "wait_ns", row_wait(report, row).quality);
	put_doubt(&quality, "resctrl", row_resctrl_quality(report, row));
	json_end(&quality);
}

static void put_stats(struct json_writer *line, const struct vm_stats *stats, enum span span)
{
	struct json_writer exits = json_nest(line, "exit_reasons", true);

	for_each_exit_reason(stat, stats->valid)
		if (stats->counts[stat].closed[span])
			json_put_integer(&exits, exit_reason_name(stat), true,
					 stats->counts[stat].closed[span]);
	json_end(&exits);
	json_put_integer(line, "halt_poll_ns", true, halt_poll_ns(stats, span));
}

static void put_known(struct json_writer *line, const char *key, uint64_t n)
{
	if (n != NOT_KNOWN)
		json_put_integer(line, key, true, n);
}

static void put_placement(struct json_writer *line, const struct report *report,
			  const struct row *row)
{
	struct json_writer nodes = json_nest(line, "nodes", false);
	char key[NUMBER_SIZE];
	double share;

	for (size_t node = 0; node < report->model->topology->nr_nodes; node++)
		if (row_node_share(report, row, node, &share))
			json_put_decimal(&nodes, format_whole(key, node), true, share, 3);
	json_end(&nodes);
	if (row_sibling_share(report, row, &share))
		json_put_decimal(line, "sibling_busy_estimate", true, share, 3);
	put_known(line, "llc_occupancy_bytes", vm_occupancy(row->vm));
	put_known(line, "memory_bytes_per_second", vm_bandwidth(row->vm, report->span, false));
	put_known(line, "local_memory_bytes_per_second", vm_bandwidth(row->vm, report->span, true));
}

static void put_contention(struct json_writer *line, const struct report *report,
			   const struct row *row)
{
	const struct topology *topology = report->model->topology;
	struct value wait = row_wait(report, row);
	struct json_writer shares;
	double share;

	json_put_integer(line, "wait_ns", wait.quality.state != STATE_NOT_COUNTED, wait.n);
	json_put_integer(line, "resident_bytes", row_resident(row) != NOT_KNOWN, row_resident(row));
	shares = json_nest(line, "llc_share", true);
	for (size_t llc = 0; llc < topology->nr_llcs; llc++)
		if (row_llc_share(report, row, llc, &share))
			json_put_decimal(&shares, topology->llcs[llc], true, share, 6);
	json_end(&shares);
	if (row_stats(report, row))
		put_stats(line, row_stats(report, row), report->span);
	if (row->kind == ROW_VM)
		put_placement(line, report, row);
}

static void put_row(FILE *out, const struct report *report, const struct row *row)
{
	const struct event_list *events = report->events;
	struct json_writer line = json_begin(out);
	struct result results[MAX_METRICS] = { 0 };

	for (unsigned int i = 0; i < events->nr_metrics; i++)
		results[i] = metric_result(report, row, &events->metrics[i]);

	json_put_decimal(&line, "time", true, seconds(report->time_ns), 3);
	json_put_integer(&line, "interval_ns", true, report->interval_ns);
	json_put_bool(&line, "final", report->span == SPAN_TOTAL);
	json_put_text(&line, "kind", row_kind_name(row->kind));
	(events->layout.merged ? put_aggr : put_vm)(&line, report, row);
	json_put_integer(&line, "uncounted_ns", true, row->uncounted_ns);
	for (size_t d = 0; d < layout_domains(&report->events->layout); d++)
		put_values(&line, report, row, view_domains[d]);
	put_spreads(&line, events, row);
	put_metrics(&line, report, row, results);
	put_quality(&line, report, row, results);
	if (!events->layout.merged)
		put_contention(&line, report, row);
	json_end(&line);
}

void view_json(const struct output *output, const struct report *report)
{
	for_each_row(row, report)
		put_row(output->file, report, row);
}
