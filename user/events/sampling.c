// SPDX-License-Identifier: GPL-2.0-only
/* The events of a list that sample. */
#include <stdlib.h>
#include <string.h>

#include "events.h"
#include "util/util.h"

#define TIMER "cpu-clock"
/* The counters, and a timer. Tracepoints and the other software events need neither. */
#define MAX_SAMPLERS (PMC_MAX_SAMPLERS + 1)

static unsigned int count_samplers(const struct event_list *list, const char *name)
{
	unsigned int n = 0;

	for_each_event(event, list)
		n += event->samples && (!name || !strcmp(event->name, name));
	return n;
}

bool has_samplers(const struct event_list *list)
{
	return count_samplers(list, NULL);
}

/* Before the events are resolved. */
static bool is_traced(const struct event *event)
{
	const struct generic *generic = generic_find(event->spec);

	if (!generic)
		return tracepoint_has_system(event->spec);
	return generic->kind != GENERIC_HARDWARE && generic->software != PMC_SW_TIME;
}

static unsigned int count_untraced(const struct event_list *list)
{
	unsigned int n = 0;

	for_each_event(event, list)
		n += event->samples && !is_traced(event);
	return n;
}

bool samplers_are_traced(const struct event_list *list)
{
	return has_samplers(list) && !count_untraced(list);
}

const struct event *samplers_off_cpu(const struct event_list *list)
{
	for_each_event(event, list)
		if (event->samples &&
		    (event->encoding.off_cpu || !strcasecmp(event->spec, OFF_CPU_EVENT)))
			return event;
	return NULL;
}

static char *take(struct event_list *list, const struct event *named)
{
	struct event *event;

	if (count_samplers(list, named->name))
		return NULL;
	if (!is_traced(named) && count_untraced(list) == MAX_SAMPLERS)
		return xasprintf("too many events to sample by; the limit is %d", MAX_SAMPLERS);
	if (list->n >= MAX_LISTED_EVENTS)
		return xasprintf("too many events; at most %d can be counted and sampled together",
				 MAX_LISTED_EVENTS);

	event = &list->events[list->n++];
	*event = *named;
	event->name = xstrdup(named->name);
	event->spec = xstrdup(named->spec);
	event->origin = EVENT_NAMED;
	event->group = 0;
	event->samples = true;
	return NULL;
}

char *samplers_parse(struct event_list *list, const char *text)
{
	struct event_list *named autofree = xcalloc(1, sizeof(*named));
	char *error = events_parse(named, text);

	for (unsigned int i = 0; !error && i < named->n; i++)
		error = take(list, &named->events[i]);
	events_free(named);
	return error;
}

void samplers_add_default(struct event_list *list, const struct pmc_caps *caps)
{
	list->sampler_unasked = !has_samplers(list);
	if (list->sampler_unasked)
		free(samplers_parse(list, caps->flags & PMC_PMU_F_SAMPLES ? "cycles" : TIMER));
	if (list->sampling.off_cpu && !samplers_off_cpu(list))
		free(samplers_parse(list, OFF_CPU_EVENT));
}

struct event *samplers_unasked(struct event_list *list)
{
	for_each_event(event, list)
		if (event->samples)
			return list->sampler_unasked && event_is_hardware(event) ? event : NULL;
	return NULL;
}

void sampler_fall_back(struct event *event, const struct catalog *catalog)
{
	free(event->name);
	event->name = xstrdup(TIMER);
	catalog_built_in(catalog, TIMER, &event->encoding);
}

/* Before the events are resolved. */
static bool samples_by_hardware(const struct event *event)
{
	const struct generic *generic = generic_find(event->spec);

	return event->samples && (generic ? generic->kind == GENERIC_HARDWARE : !is_traced(event));
}

/* Its name without the p. A label cannot be given twice. */
static void count_too(struct event_list *list, const struct event *sampler)
{
	uint32_t modes = sampler->modes == PMC_MODE_ALL ? 0 : sampler->modes;
	const char *colon = strchr(sampler->spec, '/') ? "" : ":";
	unsigned int at = list->n;
	char *name;

	if (strcasestr(sampler->spec, "name="))
		return;
	name = xasprintf("%s%s%s%s%s%s", sampler->spec,
			 modes || sampler->domains != PMC_DOMAIN_ALL ? colon : "",
			 modes & PMC_MODE_USER ? "u" : "", modes & PMC_MODE_KERNEL ? "k" : "",
			 modes & PMC_MODE_HYPERVISOR ? "h" : "",
			 sampler->domains == 1U << PMC_GUEST ? "G" :
			 sampler->domains == 1U << PMC_HOST  ? "H" :
							       "");
	free(events_parse(list, name));
	if (list->n > at)
		list->events[at].optional = true;
	free(name);
}

char *samplers_add_counts(struct event_list *list, const char *usual, bool always)
{
	unsigned int n = list->n;
	char *error = NULL;

	list->counts_unasked = true;
	for (unsigned int i = 0; i < n; i++)
		always |= samples_by_hardware(&list->events[i]);
	if (always)
		error = events_parse(list, usual);
	for (unsigned int i = 0; !error && i < n; i++)
		if (samples_by_hardware(&list->events[i]))
			count_too(list, &list->events[i]);
	return error;
}

static bool is_sampled_by(const struct event_list *list, const struct event *event)
{
	for (unsigned int i = 0; i < list->n; i++)
		if (list->events[i].samples && event_is_hardware(&list->events[i]) &&
		    list->events[i].encoding.config == event->encoding.config)
			return true;
	return false;
}

static bool shed(struct event_list *list, bool all)
{
	bool any = false;

	for_each_event(event, list) {
		if (event->samples || !event_is_hardware(event) || event->encoding.unavailable ||
		    !(all || is_sampled_by(list, event)))
			continue;
		event->encoding.unavailable = "those that sample have left it no counter";
		any = true;
	}
	return any;
}

/* First those that may need the very counter that samples by them. */
bool samplers_shed_counts(struct event_list *list)
{
	return list->counts_unasked && (shed(list, false) || shed(list, true));
}

bool samplers_shed_distribution(struct event_list *list)
{
	for (unsigned int i = list->n; i--;) {
		struct event *event = &list->events[i];

		if (event->precision && event->undistributed.config) {
			event->encoding = event->undistributed;
			event->undistributed.config = 0;
			return true;
		}
	}
	return false;
}

static bool is_only_precise(const struct event *event)
{
	return event->encoding.unavailable && !strcmp(event->encoding.unavailable, ONLY_IF_PRECISE);
}

/* That event is there for nothing else, whatever its modifiers. */
static bool names_distribution(const struct event *event)
{
	return strcasestr(event->spec, "PREC_DIST");
}

static const char *way_without_precision(const struct event *event)
{
	if (is_only_precise(event))
		return "It has no other samples; try llc-misses";
	return names_distribution(event) ? "Try instructions" :
					   "Without the p, it samples by interrupt";
}

static char *why_imprecise(const struct event *event, const struct catalog *catalog)
{
	const struct pmc_caps *caps = &catalog->cpu.caps;

	if (event_is_traced(event))
		return xasprintf("'%s' has its exact address anyway; drop the p", event->name);
	if (!caps->precision || !catalog->vendor)
		return xasprintf("'%s' cannot be precise here: %s. %s", event->name,
				 caps->why_imprecise, way_without_precision(event));
	if (event->encoding.precision != CAN_BE_PRECISE || !event_is_hardware(event))
		return xasprintf(
			"'%s' cannot be precise, since the CPU ties this event to no instruction; drop the p, or try %s",
			event->name, catalog->vendor->precise_examples);
	if (!pmu_is_power(caps) && event->domains == 1U << PMC_GUEST)
		return xasprintf(
			"'%s' cannot be precise, since a guest has no precise samples on x86; drop the p",
			event->name);
	return NULL;
}

static char *distribute(struct event *event, const struct catalog *catalog)
{
	struct encoding *encoding = &event->encoding, plain = *encoding;
	bool must =
		encoding->distributed || names_distribution(event) ||
		(event->precise >= PRECISELY_DISTRIBUTED && event->precise < AS_PRECISE_AS_CAN_BE);
	const char *why;

	if (!catalog->vendor->distribute || encoding->unavailable ||
	    (!must && event->precise < AS_PRECISE_AS_CAN_BE))
		return NULL;
	why = catalog->vendor->distribute(&catalog->cpu, encoding);
	encoding->distributed = !why;
	if (why && must)
		return xasprintf(
			"'%s' cannot have the precise distribution: %s; use :pp, or :P for the best that there is",
			event->name, why);
	if (!why && !must)
		event->undistributed = plain;
	return NULL;
}

/* Why it should do without, though it could be precise. */
static char *why_unwise(const struct event_list *list, const struct event *event,
			const struct catalog *catalog)
{
	if (event->precise >= AS_PRECISE_AS_CAN_BE && !is_only_precise(event) &&
	    list->sampling.for_vms && !pmu_is_power(&catalog->cpu.caps))
		return xstrdup("guests would have no samples");
	for_each_event(other, list)
		if (other->precision && catalog->cpu.caps.kind == PMC_PMU_AMD)
			return xasprintf(
				"'%s' and '%s' both need IBS, which samples by one event at a time; drop one, or its p",
				other->name, event->name);
	return NULL;
}

static char *settle(const struct event_list *list, struct event *event,
		    const struct catalog *catalog)
{
	bool asked = event->precise || names_distribution(event);
	char *why;

	if (event->samples && event_is_software(event, PMC_SW_EXITS))
		return xasprintf(
			"%s can be counted but not sampled; --exits records each exit with its reason",
			event->name);
	if (!event->samples || (!is_only_precise(event) && (!asked || event->encoding.unavailable)))
		return NULL;
	why = why_imprecise(event, catalog) ?: why_unwise(list, event, catalog);
	if (why && event->precise < AS_PRECISE_AS_CAN_BE)
		return why;
	if (why) {
		free(why);
		return NULL;
	}
	event->precision = catalog->cpu.caps.precision;
	catalog->vendor->make_precise(&catalog->cpu, &event->encoding);
	return distribute(event, catalog);
}

char *samplers_settle(struct event_list *list, const struct catalog *catalog)
{
	struct sampling *sampling = &list->sampling;
	bool pebs = false;
	char *error = NULL;

	/* Those with a P get what the others leave. */
	for (int lenient = 0; lenient < 2; lenient++) {
		for_each_event(event, list) {
			if (!error && (event->precise >= AS_PRECISE_AS_CAN_BE) == lenient)
				error = settle(list, event, catalog);
			pebs |= event->precision && catalog->cpu.caps.pebs_format;
		}
	}
	sampling->raw &= pebs;
	if (!error && sampling->registers && !pebs)
		return xstrdup("--registers needs PEBS; add :p to an event, on an Intel CPU");
	return error;
}

char *samplers_check(const struct event_list *list)
{
	for_each_event(event, list) {
		const char *why = event_never_counted(event);

		if (event->samples && why)
			return xasprintf("cannot sample by %s: %s; try -e cpu-clock", event->name,
					 why);
	}
	return NULL;
}

const struct event *sampler_at(const struct event_list *list, unsigned int index)
{
	for_each_event(event, list)
		if (event->samples &&
		    (event->value_index == (int)index || event->addend_index == (int)index))
			return event;
	return NULL;
}
