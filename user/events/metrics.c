// SPDX-License-Identifier: GPL-2.0-only
/* From the names in -M, and the events at hand, to the metrics of a run. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "events.h"
#include "util/suggest.h"
#include "util/util.h"

#define NAME_SIZE 64
#define MAX_SUMMANDS 12

/* A formula's sum, with the metrics in it replaced by their events. */
struct expansion {
	struct {
		char name[NAME_SIZE];
		struct encoding encoding;
		unsigned int weight;
	} terms[MAX_SUMMANDS];
	unsigned int n;
	const char *caveat;
	const char *unavailable;
};

struct metric_context {
	struct event_list *list;
	const struct catalog *catalog;
};

static const struct metric_info *find_info(const char *name)
{
	for (const struct metric_info *info = metric_infos; info->name; info++)
		if (!strcasecmp(info->name, name))
			return info;
	return NULL;
}

static uint64_t bit_of(const struct metric_info *info)
{
	return 1ULL << (info - metric_infos);
}

char *metric_unknown(const struct tables *tables, const char *name)
{
	struct suggestions nearest = { .typed = name };
	char *advice, *message;

	for (const struct metric_info *info = metric_infos; info->name; info++)
		suggest_consider(&nearest, info->name);
	for (const struct metric_group *group = metric_groups; group->name; group++)
		suggest_consider(&nearest, group->name);
	for (size_t i = 0; tables && i < tables->nr_metrics; i++)
		suggest_consider(&nearest, tables->metrics[i].name);
	advice = suggest_finish(&nearest);
	message = xasprintf(
		"unknown metric '%.60s'; %ssee pmcread list metric%s", name, advice,
		tables && tables->n ? "" : ". The vendor's need pmcread-events or --events-dir");
	free(advice);
	return message;
}

static uint64_t members_of(const char *name)
{
	const struct metric_group *group = metric_groups;
	uint64_t members = 0;

	while (group->name && strcasecmp(group->name, name) != 0)
		group++;
	for (const struct metric_info *info = metric_infos; group->name && info->name; info++) {
		char *word autofree = xasprintf(" %s ", info->name);

		if (strstr(group->members, word))
			members |= bit_of(info);
	}
	return members;
}

char *metrics_parse(struct event_list *list, const char *text)
{
	bool any = false;

	while (*text) {
		size_t len = strcspn(text, ",\n");
		char *name = trimmed(text, len);
		const struct metric_info *info = find_info(name);
		uint64_t members = members_of(name);

		text += len + !!text[len];
		any |= *name;
		list->optional_metrics |= members;
		if (info)
			list->asked_metrics |= bit_of(info);
		else if (*name && !members)
			append_item(&list->other_metrics, name);
		free(name);
	}
	return any ? NULL : xstrdup("-M needs the name of a metric");
}

/* Returns its place in the list, or -1. Narrowed as @like is, if that is given. */
static int find_event(const struct event_list *list, const struct encoding *encoding,
		      const struct event *like)
{
	for (unsigned int i = 0; i < list->n; i++) {
		const struct event *event = &list->events[i];
		bool follows = like && event_is_hardware(event);

		if (!event->samples && same_encoding(&event->encoding, encoding) &&
		    event->modes == (follows ? like->modes : PMC_MODE_ALL) &&
		    event->domains == (follows ? like->domains : PMC_DOMAIN_ALL))
			return (int)i;
	}
	return -1;
}

static const struct formula *choose_formula(const struct metric_context *context, const char *name);

/* Recursion is as deep as formulas name each other. */
static void expand(const struct metric_context *context, const char *sum, unsigned int weight,
		   struct expansion *out)
{
	while (sum && *sum) {
		size_t len = strcspn(sum, " ");
		const char *star = memchr(sum, '*', len);
		const char *name = star ? star + 1 : sum;
		unsigned int times = star ? strtoul(sum, NULL, 10) : 1;
		char *word autofree = trimmed(name, len - (size_t)(name - sum));
		const struct formula *inner = choose_formula(context, word);

		if (inner) {
			out->caveat = out->caveat ?: inner->caveat;
			expand(context, inner->over, weight * times, out);
		} else {
			struct encoding *encoding = &out->terms[out->n].encoding;

			catalog_built_in(context->catalog, word, encoding);
			if (encoding->unavailable)
				out->unavailable = encoding->unavailable;
			snprintf(out->terms[out->n].name, NAME_SIZE, "%s", word);
			out->terms[out->n++].weight = weight * times;
		}
		sum += len + strspn(sum + len, " +");
	}
}

static bool needs_no_new_event(const struct metric_context *context, const struct formula *formula)
{
	struct expansion all = { 0 };

	expand(context, formula->over, 1, &all);
	for (unsigned int i = 0; i < all.n; i++)
		if (find_event(context->list, &all.terms[i].encoding, NULL) < 0)
			return false;
	return true;
}

static const struct formula *choose_formula(const struct metric_context *context, const char *name)
{
	const struct formula *first = NULL;

	for (const struct formula *f = formulas; f->name; f++) {
		if (strcmp(f->name, name) != 0 || !(f->uarchs & context->catalog->cpu.uarch))
			continue;
		if (first && context->list && needs_no_new_event(context, f))
			return f;
		first = first ?: f;
	}
	return first;
}

static const struct formula *expand_metric(const struct metric_context *context,
					   const struct metric_info *info, struct expansion *over,
					   struct expansion *under)
{
	const struct formula *formula = choose_formula(context, info->name);
	const struct catalog *catalog = context->catalog;

	*over = *under = (struct expansion){ 0 };
	if (!formula) {
		over->unavailable = catalog->vendor ? info->missing : catalog->cpu.caps.name;
		return NULL;
	}
	over->caveat = formula->caveat;
	if (info->form == FORM_EXPRESSION)
		return formula;
	expand(context, formula->over, 1, over);
	expand(context, formula->under, 1, under);
	if (!over->unavailable)
		over->unavailable = under->unavailable;
	return over->unavailable ? NULL : formula;
}

const struct formula *metric_formula(const struct metric_info *info, const struct catalog *catalog,
				     const char **note)
{
	const struct metric_context context = { .catalog = catalog };
	struct expansion over, under;
	const struct formula *formula = expand_metric(&context, info, &over, &under);

	*note = formula ? over.caveat : over.unavailable;
	return formula;
}

/* Finds each term's event. Adds those that are missing, if @add. */
static bool bind(struct event_list *list, const struct expansion *expansion,
		 const struct event *like, bool add, struct sum *sum)
{
	for (sum->n = 0; sum->n < expansion->n; sum->n++) {
		const struct encoding *wanted = &expansion->terms[sum->n].encoding;
		const char *name = expansion->terms[sum->n].name;
		int index = find_event(list, wanted, like);

		if (index < 0) {
			if (!add || !events_add(list, name,
						events_has_name(list, name) ? EVENT_COPY :
									      EVENT_FOR_METRIC))
				return false;
			index = (int)list->n - 1;
			list->events[index].encoding = *wanted;
		}
		sum->terms[sum->n].event = (unsigned int)index;
		sum->terms[sum->n].weight = expansion->terms[sum->n].weight;
	}
	return true;
}

/* A VM's ratios are its guest's, and its share is of all that it does. */
static bool may_lead(const struct event_list *list, const struct metric *metric,
		     const struct event *event)
{
	if (metric->info->form == FORM_HOST_SHARE)
		return event->modes == PMC_MODE_ALL && event->domains == PMC_DOMAIN_ALL;
	return list->layout.merged || event->domains & 1U << PMC_GUEST;
}

/* Among the events at hand, the first that are all narrowed alike. */
static bool bind_at_hand(struct event_list *list, struct metric *metric,
			 const struct expansion *over, const struct expansion *under)
{
	for (const struct event *like = list->events; like < list->events + list->n; like++)
		if (same_encoding(&like->encoding, &over->terms[0].encoding) &&
		    may_lead(list, metric, like) && bind(list, over, like, false, &metric->over) &&
		    bind(list, under, like, false, &metric->under))
			return true;
	return false;
}

static void add_expression(const struct metric_context *context, struct metric *metric,
			   const char *text)
{
	struct expr expr;
	char *why = expr_compile(&expr, context->catalog, text) ?:
			    metric_bind_expr(context->list, context->catalog, &expr, true);

	if (why)
		metric->unavailable = "this CPU, or this many events, leave no counter for its own";
	else
		metric_take_expr(metric, &expr);
	expr_free(&expr);
	free(why);
}

static char *add_asked(const struct metric_context *context, struct metric *metric)
{
	const struct formula *formula;
	struct expansion over, under;

	if (metric->info->flags & ONLY_IN_VM && context->list->layout.merged)
		return xasprintf("-M %s is about VMs; use pmcread --vm", metric->info->name);

	formula = expand_metric(context, metric->info, &over, &under);
	metric->caveat = over.caveat;
	metric->unavailable = over.unavailable;
	if (formula && metric->info->form == FORM_EXPRESSION) {
		add_expression(context, metric, formula->over);
		return NULL;
	}
	if (metric->unavailable || (bind(context->list, &over, NULL, true, &metric->over) &&
				    bind(context->list, &under, NULL, true, &metric->under)))
		return NULL;
	return xasprintf("too many events with those that the metrics need; the limit is %d",
			 MAX_EVENTS);
}

static void add_automatic(const struct metric_context *context, struct metric *metric)
{
	struct expansion over, under;

	if (expand_metric(context, metric->info, &over, &under) &&
	    bind_at_hand(context->list, metric, &over, &under))
		metric->caveat = over.caveat;
	else
		metric->unavailable = "its events were not asked for";
}

/* A group leaves out the measures of FLOPs that a CPU lacks, but for their total; and AMD's share for SMT. */
static bool is_wanted(const struct metric_context *context, const struct metric_info *info)
{
	uint64_t optional = context->list->optional_metrics;
	const char *note;

	if (!(optional & bit_of(info)))
		return false;
	return metric_formula(info, context->catalog, &note) || !strcmp(info->name, "flops") ||
	       info->form == FORM_RATIO ||
	       (info->form == FORM_EXPRESSION && !strstr(info->name, "smt"));
}

/* As where two of perf's names stand for one event. */
static bool repeats_another(const struct event_list *list, const struct metric *metric)
{
	for (const struct metric *other = list->metrics; other < list->metrics + list->nr_metrics;
	     other++)
		if (!other->unavailable && other->info->form == metric->info->form &&
		    !memcmp(&other->over, &metric->over, sizeof(other->over)) &&
		    !memcmp(&other->under, &metric->under, sizeof(other->under)))
			return true;
	return false;
}

char *metrics_resolve(struct event_list *list, const struct catalog *catalog)
{
	const struct metric_context context = { list, catalog };
	unsigned int automatic = list->layout.merged ? AUTO_STAT : AUTO_VM;
	struct metric all[MAX_METRICS];
	char *error = NULL;
	unsigned int n = 0;

	for (const struct metric_info *info = metric_infos; !error && info->name; info++, n++) {
		all[n] = (struct metric){
			.info = info,
			.asked = list->asked_metrics & bit_of(info) || is_wanted(&context, info),
		};
		if (all[n].asked)
			error = add_asked(&context, &all[n]);
	}

	for (struct metric *metric = all; !error && metric < all + n; metric++) {
		unsigned int flags = metric->info->flags;

		if (!metric->asked && !(flags & automatic))
			continue;
		if (!metric->asked)
			add_automatic(&context, metric);
		if (metric->asked || (!metric->unavailable && !repeats_another(list, metric)) ||
		    (flags & ALWAYS_IN_VM && !list->layout.merged))
			list->metrics[list->nr_metrics++] = *metric;
	}
	return error ?: vendor_metrics_resolve(list, catalog);
}

bool metric_is_of(const struct event_list *list, const struct metric *metric,
		  const struct event *event)
{
	return !metric->unavailable && metric->over.n == 1 && !metric->expr.n &&
	       !strcmp(list->events[metric->over.terms[0].event].name, event->name);
}
