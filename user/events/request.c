// SPDX-License-Identifier: GPL-2.0-only
/* Turns events into a request, and the answer into reasons for what is missing. */
#include <string.h>

#include "events.h"
#include "util/util.h"

static int add_value(struct layout *layout, struct pmc_request *request,
		     struct pmc_event_request value, enum core_type core)
{
	layout->values[layout->nr_values] = (struct value_info){
		.hardware = value.type == PMC_EVENT_HARDWARE,
		.core = core,
	};
	request->events[layout->nr_values] = value;
	request->nr_events = ++layout->nr_values;
	return (int)layout->nr_values - 1;
}

static uint32_t sampling_flags(const struct sampling *sampling, const struct event *event)
{
	uint32_t flags = sampling->stacks ? PMC_EVENT_F_STACKS : 0;

	if (!event->precision)
		return flags;
	return flags | PMC_EVENT_F_PRECISE |
	       (event->encoding.distributed ? PMC_EVENT_F_DISTRIBUTED : 0) |
	       (event->encoding.has_address ? PMC_EVENT_F_MEMORY : 0) |
	       (sampling->registers ? PMC_EVENT_F_REGISTERS : 0) |
	       (sampling->raw ? PMC_EVENT_F_RAW : 0);
}

/* In the sampler's group, which is in every turn. Nobody reads its count. */
static void add_companion(struct layout *layout, struct pmc_request *request,
			  const struct encoding *encoding, unsigned int group)
{
	struct pmc_event_request value = {
		.type = PMC_EVENT_HARDWARE,
		.config = encoding->companion,
		.counters = 0xf,
		.group = group,
		.flags = PMC_EVENT_F_MERGED,
	};

	add_value(layout, request, value, encoding->core);
}

static void add_event(struct event_list *list, struct pmc_request *request, struct event *event,
		      unsigned int group)
{
	const struct encoding *encoding = &event->encoding;
	struct pmc_event_request value = {
		.type = encoding->type,
		.config = encoding->config,
		.counters = encoding->counters,
		.modes = event->modes,
		.domains = event->domains,
		.group = group,
		.flags = list->layout.merged ? PMC_EVENT_F_MERGED : 0,
		.extra = encoding->extra,
		.extra_value = encoding->extra_value,
		.second_config = encoding->second_config,
	};

	if (event->samples) {
		value.period = encoding->period ?: list->sampling.period;
		value.frequency = encoding->period ? 0 : list->sampling.frequency;
		value.flags |= sampling_flags(&list->sampling, event);
	}
	if (encoding->off_cpu) {
		value.period = 1;
		value.frequency = 0;
		value.flags |= PMC_EVENT_F_BLOCKING;
	}
	event_withhold(event, event->encoding.unavailable);
	event->value_index = event->addend_index = -1;
	if (encoding->unavailable)
		return;

	event->value_index = add_value(&list->layout, request, value, encoding->core);
	value.config = encoding->addend;
	if (encoding->addend)
		event->addend_index =
			add_value(&list->layout, request, value, addend_core(encoding));
	if (encoding->companion)
		add_companion(&list->layout, request, encoding, group);
}

static unsigned int values_needed(const struct event_list *list)
{
	unsigned int n = 0;

	for_each_event(event, list)
		n += 1 + !!event->encoding.addend + !!event->encoding.companion;
	return n;
}

/* The module numbers a group by its first member. */
static unsigned int group_of(const struct event_list *list, unsigned int index)
{
	unsigned int first = 0, group = list->events[index].group;

	if (!list->multiplexed)
		return 0;
	while (group && list->events[first].group != group)
		first++;
	return group ? first : index;
}

/* The first that no modifier narrows; or -1. */
static int find_value(const struct event_list *list, const struct catalog *catalog,
		      const char *name)
{
	struct encoding encoding;

	catalog_built_in(catalog, name, &encoding);
	for_each_event(event, list)
		if (same_encoding(&event->encoding, &encoding) && !event->samples &&
		    event->modes == PMC_MODE_ALL && event->domains == PMC_DOMAIN_ALL)
			return event->value_index;
	return -1;
}

static void add_uncounted(struct layout *layout, struct pmc_request *request)
{
	struct pmc_event_request value = {
		.type = PMC_EVENT_SOFTWARE,
		.config = PMC_SW_UNCOUNTED_IN_USE,
	};

	layout->uncounted = (int)layout->nr_values;
	for (int i = 0; i < NR_UNCOUNTED; i++, value.config++)
		add_value(layout, request, value, CORE_ANY);
}

char *events_request(struct event_list *list, const struct catalog *catalog,
		     struct pmc_request *request)
{
	struct layout *layout = &list->layout;
	bool hardware = false;

	if (values_needed(list) > MAX_EVENTS)
		return xasprintf("too many events, since some take two counters; the limit is %d",
				 MAX_EVENTS);

	*layout = (struct layout){ .merged = layout->merged, .uncounted = -1 };
	for (unsigned int i = 0; i < list->n; i++) {
		struct event *event = &list->events[i];

		add_event(list, request, event, group_of(list, i));
		hardware |= event_is_hardware(event) && event->value_index >= 0;
	}
	if (hardware && catalog->cpu.caps.flags & PMC_PMU_F_BORROWS)
		add_uncounted(layout, request);
	layout->clock = find_value(list, catalog, "task-clock");
	layout->llc_misses = find_value(list, catalog, "llc-misses");
	return NULL;
}

/* An event that is in another group already joins this one as a copy. */
static bool join(struct event_list *list, struct sum *sum, unsigned int group)
{
	for (unsigned int i = 0; i < sum->n; i++) {
		struct event *event = &list->events[sum->terms[i].event], *copy;

		if (event->group && event->group != group) {
			if (values_needed(list) + 2 > MAX_EVENTS)
				return false;
			sum->terms[i].event = list->n;
			copy = events_add(list, event->name, EVENT_COPY);
			copy->modes = event->modes;
			copy->domains = event->domains;
			copy->encoding = event->encoding;
			event = copy;
		}
		event->group = group;
	}
	return true;
}

/* Points @sum at equal events in @group, if that has them all. */
static bool find_in_group(const struct event_list *list, struct sum *sum, unsigned int group)
{
	for (unsigned int i = 0; i < sum->n; i++) {
		const struct event *wanted = &list->events[sum->terms[i].event];
		const struct event *event = list->events;

		while (event->group != group || event->modes != wanted->modes ||
		       event->domains != wanted->domains ||
		       !same_encoding(&event->encoding, &wanted->encoding))
			if (++event == list->events + list->n)
				return false;
		sum->terms[i].event = (unsigned int)(event - list->events);
	}
	return true;
}

static void share_a_window(struct event_list *list, struct metric *metric)
{
	for (unsigned int group = 1; group <= list->nr_groups; group++) {
		struct metric trial = *metric;

		if (find_in_group(list, &trial.over, group) &&
		    find_in_group(list, &trial.under, group)) {
			*metric = trial;
			return;
		}
	}
	list->nr_groups++;
	if (!join(list, &metric->over, list->nr_groups) ||
	    !join(list, &metric->under, list->nr_groups))
		metric->unavailable = "there are too many events to count its own together";
}

/* As POWER9's branches and their misses do. */
static bool need_one_counter(const struct event_list *list, const struct metric *metric)
{
	const struct encoding *over = &list->events[metric->over.terms[0].event].encoding;
	const struct encoding *under = &list->events[metric->under.terms[0].event].encoding;

	return over->pmc && over->pmc == under->pmc && over->config != under->config;
}

/* The operands of a ratio get a group, if they can. The terms of a sum may take turns. */
void events_multiplex(struct event_list *list)
{
	list->multiplexed = true;
	for_each_metric(metric, list)
		if (!metric->unavailable && metric->under.n &&
		    event_is_hardware(&list->events[metric->under.terms[0].event]) &&
		    !need_one_counter(list, metric))
			share_a_window(list, metric);
}

static const char *describe(enum pmc_reason reason)
{
	static const char *const texts[] = {
		[PMC_REASON_NO_PMU] = "no PMU",
		[PMC_REASON_BROKEN_PMU] =
			"the PMU failed its self-test on a known loop, as some virtual PMUs do",
		[PMC_REASON_NO_COUNTER] =
			"no counter is spare for the host; name this event earlier in -e, count fewer, or turn off the NMI watchdog",
		[PMC_REASON_HOST_EVENT] = "the host cannot see this event inside a guest",
		[PMC_REASON_PEBS] = "a guest has no precise samples",
		[PMC_REASON_MEDIATED] = MEDIATED_PMU,
	};

	return reason && reason < ARRAY_SIZE(texts) ? texts[reason] : "the module withholds it";
}

static void withhold(struct event *event, const struct pmc_grant *grant, int index)
{
	for (int d = 0; index >= 0 && d < PMC_NR_DOMAINS; d++) {
		if (!(event->domains & 1U << d))
			event->withheld[d] = "a modifier leaves it out";
		else if (!(grant->events[index].domains & 1U << d))
			event->withheld[d] = describe(grant->events[index].reason);
	}
}

static void mark_samplers(struct event_list *list)
{
	for_each_event(event, list) {
		if (event->samples && event_is_hardware(event) && event->value_index >= 0) {
			list->layout.values[event->value_index].samples = true;
			list->layout.samples = true;
		}
	}
}

void events_apply_grant(struct event_list *list, const struct pmc_grant *grant)
{
	struct layout *layout = &list->layout;

	mark_samplers(list);
	layout->nr_waits = 0;
	for (unsigned int i = 0; i < layout->nr_values; i++) {
		struct value_info *value = &layout->values[i];

		memcpy(value->turns, grant->events[i].turns, sizeof(value->turns));
		if (value->hardware && grant->flags & PMC_START_WAITS)
			value->wait = layout->nr_values + layout->nr_waits++;
	}

	for_each_event(event, list) {
		event_withhold(event, event->encoding.unavailable);
		withhold(event, grant, event->value_index);
		withhold(event, grant, event->addend_index);
		if (layout->merged)
			event_withhold(event, event_never_counted(event));
	}
}
