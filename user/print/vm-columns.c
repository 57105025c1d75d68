// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>

#include "count/metric-eval.h"
#include "util/strbuf.h"
#include "util/text.h"
#include "vm-columns.h"

static struct column *add(struct columns *columns, enum column_kind kind, enum unit unit,
			  const char *title)
{
	struct column *column = &columns->all[columns->n++];

	*column = (struct column){ .kind = kind, .unit = unit, .title = title };
	return column;
}

static enum unit unit_of(const struct metric_info *info)
{
	if (info->style == STYLE_COUNT)
		return info->form == FORM_SUM ? UNIT_COUNT : UNIT_RATE;
	return info->style == STYLE_PERCENT ? UNIT_FRACTION : UNIT_DECIMAL;
}

static bool is_counted(const struct event_list *events, const struct sum *sum,
		       enum pmc_domain domain)
{
	for (unsigned int i = 0; i < sum->n; i++)
		if (events->events[sum->terms[i].event].withheld[domain])
			return false;
	return true;
}

bool columns_have(const struct columns *columns, const struct metric *metric)
{
	for (size_t i = 0; i < columns->n; i++)
		if (columns->all[i].metric == metric)
			return true;
	return false;
}

/* Adds it at most once, and only if the session can give it. */
static bool add_metric(struct columns *columns, const struct event_list *events,
		       const struct metric *metric)
{
	if (columns_have(columns, metric))
		return true;
	if (metric->unavailable || !is_counted(events, &metric->over, PMC_GUEST) ||
	    !is_counted(events, &metric->under, PMC_GUEST) ||
	    (metric->info->form == FORM_HOST_SHARE && !is_counted(events, &metric->over, PMC_HOST)))
		return false;
	add(columns, COLUMN_METRIC, unit_of(metric->info), metric->info->title)->metric = metric;
	return true;
}

/* Each ratio follows the event that it divides. */
static void add_event(struct columns *columns, const struct event_list *events,
		      const struct event *event)
{
	add(columns, COLUMN_EVENT, event_is_clock(event) ? UNIT_NANOSECONDS : UNIT_COUNT,
	    event->name)
		->event = event;
	for_each_metric(metric, events)
		if (metric->info->form == FORM_RATIO && metric_is_of(events, metric, event))
			add_metric(columns, events, metric);
}

static bool any_vm_has(const struct report *report, enum column_kind kind)
{
	for_each_row(row, report)
		if (row->vm && column_cell(&(struct column){ .kind = kind }, report, row).present)
			return true;
	return false;
}

static void add_host_signals(struct columns *columns, const struct report *report)
{
	const struct model *model = report->model;

	if (model->vms.has_baseline) {
		add(columns, COLUMN_EXIT_REASON, UNIT_ID, "exit");
		add(columns, COLUMN_POLL, UNIT_NANOSECONDS, "poll");
	}
	if (model->topology->has_siblings)
		add(columns, COLUMN_SIBLINGS, UNIT_FRACTION, "SMT%");
	if (model->topology->nr_nodes > 1)
		add(columns, COLUMN_NODE, UNIT_FRACTION, "node%");
	if (any_vm_has(report, COLUMN_OCCUPANCY))
		add(columns, COLUMN_OCCUPANCY, UNIT_BYTES, "LLC");
	if (any_vm_has(report, COLUMN_BANDWIDTH))
		add(columns, COLUMN_BANDWIDTH, UNIT_BYTES, "mem/s");
}

/* An event that is never counted has had its notice, and gets no column. */
void columns_choose(struct columns *columns, const struct report *report)
{
	const struct event_list *events = report->events;
	const struct event *clock = events_clock(events);
	int misses = events->layout.llc_misses;

	columns->n = 0;
	add(columns, COLUMN_NAME, UNIT_ID, "VM");
	add(columns, COLUMN_PID, UNIT_ID, "pid");
	if (any_vm_has(report, COLUMN_ID))
		add(columns, COLUMN_ID, UNIT_ID, "id");
	add(columns, COLUMN_VCPUS, UNIT_ID, report->per_vcpu ? "vCPU" : "vCPUs");
	add(columns, COLUMN_EVENT, UNIT_NANOSECONDS, "CPU")->event = clock;
	add(columns, COLUMN_WAIT, UNIT_NANOSECONDS, "wait");
	if (!report->per_vcpu)
		add(columns, COLUMN_RESIDENT, UNIT_BYTES, "RSS");

	for_each_event(event, events)
		if (event->origin == EVENT_NAMED && event != clock && !event_never_counted(event))
			add_event(columns, events, event);
	if (!report->per_vcpu && misses >= 0 && events->layout.values[misses].turns[PMC_GUEST])
		add(columns, COLUMN_LLC_SHARE, UNIT_FRACTION, "LLC%");

	for_each_metric(metric, events)
		if (metric->asked && !(metric->info->flags & ONLY_IN_VM))
			add_metric(columns, events, metric);
	for_each_metric(metric, events)
		if (metric->info->flags & ONLY_IN_VM && !add_metric(columns, events, metric) &&
		    metric->info->form == FORM_HOST_SHARE)
			add(columns, COLUMN_HOST_EVENT, UNIT_NANOSECONDS, "host")->event = clock;
	if (!report->per_vcpu)
		add_host_signals(columns, report);
}

char *vm_labels_text(const struct vm *vm)
{
	struct strbuf text = { 0 };
	char *safe;

	strbuf_add(&text, "");
	for (size_t i = 0; i < vm->labels.n; i++) {
		strbuf_add(&text, i ? ", " : "");
		strbuf_add(&text, vm->labels.of[i].key);
		strbuf_add(&text, "=");
		strbuf_add(&text, vm->labels.of[i].value);
	}
	safe = text_for_terminal(text.text);
	free(text.text);
	return safe;
}

char *row_name(const struct row *row)
{
	if (row->vm)
		return text_for_terminal(row->vm->label.name);
	return xasprintf("(%s)", row_kind_name(row->kind));
}

static struct cell whole(bool present, uint64_t n)
{
	return (struct cell){ .present = present, .n = n, .number = (double)n, .place = -1 };
}

static struct cell value_cell(struct value value)
{
	struct cell cell = whole(value.quality.state != STATE_NOT_COUNTED, value.n);

	cell.quality = value.quality;
	return cell;
}

static struct cell event_cell(const struct report *report, const struct row *row,
			      const struct event *event)
{
	bool host_only = event->withheld[PMC_GUEST] && !event->withheld[PMC_HOST];
	struct value value = row_value(report, row, event,
				       row_is_guest(row) && !host_only ? PMC_GUEST : PMC_HOST);

	if (row->kind == ROW_UNATTRIBUTED)
		value.n += row_value(report, row, event, PMC_GUEST).n;
	return value_cell(value);
}

/* Why a ratio is missing shows in its operands, unless they have no columns. */
static struct cell metric_cell(const struct report *report, const struct row *row,
			       const struct metric *metric)
{
	struct result result = metric_result(report, row, metric);
	struct cell cell = whole(result.known, result.n);

	cell.number = result.value;
	if (result.known || metric->asked)
		cell.quality = result.quality;
	return cell;
}

static struct cell known_cell(uint64_t n)
{
	return whole(n != NOT_KNOWN, n);
}

static struct cell text_cell(const char *text, double order)
{
	return (struct cell){ .present = text && *text, .number = order, .text = text, .place = -1 };
}

/* Of the whole host's, or the only VM of a quiet cache would rank with a hog. */
static struct cell share_cell(const struct report *report, const struct row *row)
{
	uint64_t all = span_counts_sum(&report->model->llc_misses, report->span);
	struct cell cell = whole(row->has_llc_shares && all, 0);

	if (!cell.present)
		return cell;
	cell.number = (double)span_counts_sum(&row->vm->llc_misses, report->span) / (double)all;
	if (cell.number > 0 && report->model->topology->nr_llcs > 1)
		cell.place = (int)span_counts_top(&row->vm->llc_misses, report->span);
	cell.quality = row_llc_quality(report, row);
	return cell;
}

static struct cell signal_cell(enum column_kind kind, const struct report *report,
			       const struct row *row)
{
	const struct vm_stats *stats = row_stats(report, row);
	struct cell cell = whole(false, 0);
	enum pmc_vm_stat top;

	if (kind == COLUMN_EXIT_REASON && stats && all_exits(stats, report->span)) {
		top = top_exit_reason(stats, report->span);
		cell = text_cell(exit_reason_name(top), top);
	} else if (kind == COLUMN_POLL && stats) {
		cell = whole(true, halt_poll_ns(stats, report->span));
	} else if (kind == COLUMN_SIBLINGS && row_sibling_share(report, row, &cell.number)) {
		cell.present = true;
		cell.quality =
			(struct quality){ .state = STATE_SCALED, .reason = SIBLING_ESTIMATE };
	} else if (kind == COLUMN_NODE) {
		cell.place = (int)span_counts_top(&row->vm->placement.node_ns, report->span);
		cell.present = row_node_share(report, row, (size_t)cell.place, &cell.number);
	} else if (kind == COLUMN_OCCUPANCY || kind == COLUMN_BANDWIDTH) {
		cell = known_cell(kind == COLUMN_OCCUPANCY ?
					  vm_occupancy(row->vm) :
					  vm_bandwidth(row->vm, report->span, false));
		cell.quality = row_resctrl_quality(report, row);
	}
	return cell;
}

static struct cell wait_cell(struct value wait)
{
	return wait.quality.state == STATE_NOT_COUNTED ? whole(false, 0) : value_cell(wait);
}

struct cell column_cell(const struct column *column, const struct report *report,
			const struct row *row)
{
	switch (column->kind) {
	case COLUMN_PID:
		return whole(row->vm && row->vm->pid, row->vm ? row->vm->pid : 0);
	case COLUMN_VCPUS:
		if (row->vcpu)
			return whole(true, row->vcpu->id);
		return whole(row->kind == ROW_VM, row->vm ? row->vm->nr_vcpus : 0);
	case COLUMN_EVENT:
		return event_cell(report, row, column->event);
	case COLUMN_HOST_EVENT:
		if (!row_is_guest(row))
			break;
		return value_cell(row_value(report, row, column->event, PMC_HOST));
	case COLUMN_METRIC:
		return metric_cell(report, row, column->metric);
	case COLUMN_LLC_SHARE:
		return share_cell(report, row);
	case COLUMN_WAIT:
		return wait_cell(row_wait(report, row));
	case COLUMN_RESIDENT:
		return known_cell(row_resident(row));
	case COLUMN_EXIT_REASON ... COLUMN_BANDWIDTH:
		if (row->kind != ROW_VM)
			break;
		return signal_cell(column->kind, report, row);
	case COLUMN_ID:
		if (!row->vm)
			break;
		return text_cell(row->vm->label.id, (double)strtoull(row->vm->label.id, NULL, 10));
	case COLUMN_NAME:
		break;
	}
	return whole(false, 0);
}
