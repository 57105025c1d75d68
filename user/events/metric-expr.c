// SPDX-License-Identifier: GPL-2.0-only
/* Metrics that are expressions: their events, and those that come from the vendor's tables. */
#include <stdlib.h>
#include <string.h>

#include "events.h"
#include "util/text.h"
#include "util/util.h"

#define APPROXIMATE \
	"general counters stand in for PERF_METRICS, so this may differ from perf's by some points"

/* @event takes over the texts of the one that @spec names. */
static char *encode(const struct catalog *catalog, const char *spec, bool built_in,
		    struct event *event)
{
	struct event_list *scratch autofree = xcalloc(1, sizeof(*scratch));
	char *error autofree = events_parse(scratch, spec), *label autofree = NULL;

	*event = scratch->events[0];
	if (!error && built_in)
		catalog_built_in(catalog, spec, &event->encoding);
	else if (!error && scratch->n == 1)
		error = catalog_encode(catalog, event->spec, &event->encoding, &label);
	event->name = event->spec = NULL;
	event->modes &= PMC_MODE_ALL;
	events_free(scratch);
	if (error)
		return xasprintf("it needs %s, which is no core event", spec);
	return event->encoding.unavailable ?
		       xasprintf("it needs %s, and %s", spec, event->encoding.unavailable) :
		       NULL;
}

/* Returns its place, or -1 if the list is full. */
static int find_or_add(struct event_list *list, const char *name, const struct event *wanted)
{
	struct event *event;

	for (unsigned int i = 0; i < list->n; i++) {
		event = &list->events[i];
		if (!event->samples && same_encoding(&event->encoding, &wanted->encoding) &&
		    event->modes == wanted->modes && event->domains == wanted->domains)
			return (int)i;
	}
	event = events_add(list, name, events_has_name(list, name) ? EVENT_COPY : EVENT_FOR_METRIC);
	if (!event)
		return -1;
	event->encoding = wanted->encoding;
	event->modes = wanted->modes;
	event->domains = wanted->domains;
	return (int)list->n - 1;
}

/* With no @list, it only checks. */
static char *bind_events(struct event_list *list, const struct catalog *catalog, struct expr *expr,
			 bool built_in)
{
	for (struct expr_op *op = expr->ops; op < expr->ops + expr->n; op++) {
		struct event wanted;
		char *why = op->kind == EXPR_EVENT ? encode(catalog, op->name, built_in, &wanted) :
						     NULL;
		int index = why || !list || op->kind != EXPR_EVENT ?
				    0 :
				    find_or_add(list, op->name, &wanted);

		if (why || index < 0)
			return why ?: xstrdup("there are too many events with its own; ask for fewer metrics");
		op->event = (unsigned int)index;
	}
	return NULL;
}

/* One that has no value takes no counter. */
char *metric_bind_expr(struct event_list *list, const struct catalog *catalog, struct expr *expr,
		       bool built_in)
{
	return bind_events(NULL, catalog, expr, built_in) ?:
		       list ? bind_events(list, catalog, expr, built_in) :
			      NULL;
}

void metric_take_expr(struct metric *metric, struct expr *expr)
{
	uint64_t events = 0;

	for (size_t i = 0; i < expr->n; i++)
		if (expr->ops[i].kind == EXPR_EVENT)
			events |= 1ULL << expr->ops[i].event;
	for (metric->over.n = 0; events; events &= events - 1)
		metric->over.terms[metric->over.n++].event = (unsigned int)__builtin_ctzll(events);
	metric->expr = *expr;
	*expr = (struct expr){ 0 };
}

/* A share runs from 0 to 1, as ours do. */
struct vendor_metric *vendor_metric_add(struct event_list *list, const char *name,
					const char *scale_unit)
{
	struct vendor_metric *metric = &list->vendor_metrics[list->nr_vendor_metrics];
	char *text autofree = text_for_terminal(scale_unit), *unit;
	double scale = strtod(text, &unit);
	bool percent = *unit == '%';

	if (list->nr_vendor_metrics == MAX_VENDOR_METRICS)
		return NULL;
	list->nr_vendor_metrics++;
	metric->name = text_for_terminal(name);
	metric->unit = xstrdup(text);
	metric->info = (struct metric_info){
		.name = metric->name,
		.form = FORM_EXPRESSION,
		.style = percent ? STYLE_PERCENT : STYLE_DECIMAL,
		.scale = (unit == text ? 1 : scale) / (percent ? 100 : 1),
		.title = metric->name,
		.unit = metric->unit + (unit - text) + percent,
	};
	return metric;
}

static bool is_listed(const struct event_list *list, const char *name)
{
	for (unsigned int i = 0; i < list->nr_vendor_metrics; i++)
		if (!strcasecmp(list->vendor_metrics[i].name, name))
			return true;
	return false;
}

static char *add_from_table(struct event_list *list, const struct catalog *catalog,
			    const struct table_metric *entry)
{
	struct vendor_metric *metric;

	if (is_listed(list, entry->name))
		return NULL;
	metric = vendor_metric_add(list, entry->name, entry->scale_unit);
	if (!metric)
		return xasprintf(
			"-M takes up to %d of the vendor's metrics; name fewer, or a smaller group",
			MAX_VENDOR_METRICS);
	metric->unavailable = expr_compile(&metric->expr, catalog, entry->expression) ?:
				      metric_bind_expr(list, catalog, &metric->expr, false);
	if (metric->expr.approximate)
		metric->caveat = xstrdup(APPROXIMATE);
	return NULL;
}

static char *add_named(struct event_list *list, const struct catalog *catalog, const char *name)
{
	const struct tables *tables = &catalog->tables;
	const struct table_metric *entry = tables_find_metric(tables, name);
	char *group autofree = joined(";", name, ";"), *error = NULL;
	bool found = is_listed(list, name);

	if (entry)
		return add_from_table(list, catalog, entry);
	for (size_t i = 0; !error && i < tables->nr_metrics; i++) {
		if (!strcasestr(tables->metrics[i].groups, group))
			continue;
		error = add_from_table(list, catalog, &tables->metrics[i]);
		found = true;
	}
	return found ? error : metric_unknown(tables, name);
}

char *vendor_metrics_resolve(struct event_list *list, const struct catalog *catalog)
{
	char *copy autofree = xstrdup(list->other_metrics ?: ""), *rest = copy, *error = NULL;

	while (!error && rest && *rest) {
		rest += strspn(rest, " ");
		error = add_named(list, catalog, strsep(&rest, ","));
	}
	for (unsigned int i = 0; !error && i < list->nr_vendor_metrics; i++) {
		struct vendor_metric *from = &list->vendor_metrics[i];
		struct metric *metric = &list->metrics[list->nr_metrics++];

		*metric = (struct metric){ .info = &from->info,
					   .asked = true,
					   .caveat = from->caveat,
					   .unavailable = from->unavailable };
		if (!metric->unavailable)
			metric_take_expr(metric, &from->expr);
	}
	return error;
}

char *vendor_metric_check(const struct catalog *catalog, const struct table_metric *metric)
{
	struct expr expr;
	char *why = expr_compile(&expr, catalog, metric->expression) ?:
			    metric_bind_expr(NULL, catalog, &expr, false);

	expr_free(&expr);
	return why;
}

void metrics_free(struct event_list *list)
{
	while (list->nr_metrics)
		expr_free(&list->metrics[--list->nr_metrics].expr);
	while (list->nr_vendor_metrics) {
		struct vendor_metric *metric = &list->vendor_metrics[--list->nr_vendor_metrics];

		free(metric->name);
		free(metric->unit);
		free(metric->caveat);
		free(metric->unavailable);
		expr_free(&metric->expr);
		*metric = (struct vendor_metric){ 0 };
	}
	free(list->other_metrics);
	list->other_metrics = NULL;
}
