// SPDX-License-Identifier: GPL-2.0-only
/* The list of events, and what their names mean on the CPU at hand. */
#include <stdlib.h>
#include <string.h>

#include "events.h"
#include "util/util.h"

#define UNTOLD_CORES \
	"it is for one type of core, and this kernel does not know this CPU's types; use a newer one"

struct event *events_add(struct event_list *list, const char *name, enum origin origin)
{
	if (list->n == MAX_EVENTS)
		return NULL;
	list->events[list->n] = (struct event){
		.name = xstrdup(name),
		.spec = xstrdup(name),
		.origin = origin,
		.modes = PMC_MODE_ALL,
		.domains = PMC_DOMAIN_ALL,
	};
	return &list->events[list->n++];
}

static void free_event(struct event *event)
{
	free(event->name);
	free(event->spec);
}

void events_free(struct event_list *list)
{
	while (list->n)
		free_event(&list->events[--list->n]);
	metrics_free(list);
}

bool events_has_name(const struct event_list *list, const char *name)
{
	for_each_event(event, list)
		if (!event->samples && !strcmp(event->name, name))
			return true;
	return false;
}

bool same_encoding(const struct encoding *a, const struct encoding *b)
{
	return !a->unavailable && !b->unavailable && a->type == b->type && a->config == b->config &&
	       a->addend == b->addend && a->extra_value == b->extra_value && a->core == b->core &&
	       a->off_cpu == b->off_cpu;
}

/* Why an event is missing from both domains, or NULL. */
const char *event_never_counted(const struct event *event)
{
	enum pmc_domain asked = event->domains & 1U << PMC_GUEST ? PMC_GUEST : PMC_HOST;

	return event->withheld[!asked] ? event->withheld[asked] : NULL;
}

const struct event *events_clock(const struct event_list *list)
{
	const struct event *event = list->events;

	while (event->value_index != list->layout.clock)
		event++;
	return event;
}

/* Whether it has a key of its own in CSV and JSON. */
bool event_is_shown(const struct event_list *list, const struct event *event)
{
	return event->origin != EVENT_COPY &&
	       (event->origin != EVENT_IMPLICIT || !list->layout.merged);
}

/* As in perf, ':h' adds nothing where no hypervisor is above the kernel. */
static char *check_modes(struct event *event, const struct cpu *cpu)
{
	if (!(cpu->caps.flags & PMC_PMU_F_HYPERVISOR_MODE) ||
	    (event->modes & PMC_MODE_ALL) == PMC_MODE_ALL)
		event->modes &= PMC_MODE_ALL;

	if (!event_is_hardware(event) && event->modes != PMC_MODE_ALL)
		return xasprintf("'%s': a %s cannot tell user from kernel mode; drop the modifier",
				 event->name,
				 event->encoding.type == PMC_EVENT_TRACEPOINT ? "tracepoint" :
										"software event");
	if (!event->modes && !event->encoding.unavailable)
		event->encoding.unavailable =
			"this kernel has no hypervisor mode above it to count; :H is the host's part";
	return NULL;
}

static char *resolve(struct event_list *list, struct event *event, const struct catalog *catalog)
{
	char *label = NULL;
	char *error = catalog_encode(catalog, event->spec, &event->encoding, &label);

	if (!error)
		catalog_add_efficient(catalog, event->spec, &event->encoding);
	if (catalog->cpu.cores_untold && event->encoding.core)
		event->encoding.unavailable = UNTOLD_CORES;
	if (!error && event->encoding.off_cpu && !event->samples)
		error = xasprintf(
			"%s can only be sampled; run pmcread record --off-cpu, and then pmcread report --off-cpu",
			event->name);
	if (!error && label && event->origin != EVENT_COPY && events_has_name(list, label))
		error = xasprintf("two events are named '%s'; rename one", label);
	if (label) {
		free(event->name);
		event->name = label;
	}
	return error ?: check_modes(event, &catalog->cpu);
}

static bool is_missing_option(const struct event *event)
{
	return event->optional && event->encoding.unavailable;
}

void events_drop(struct event_list *list, bool (*unwanted)(const struct event *event))
{
	unsigned int kept = 0;

	for_each_event(event, list)
		if (unwanted(event))
			free_event(event);
		else
			list->events[kept++] = *event;
	list->n = kept;
}

/* Under this very name, unless the user has given that to another event. */
static char *add_implicit(struct event_list *list, const char *name, const struct catalog *catalog)
{
	for_each_event(event, list) {
		if (event->samples || strcmp(event->name, name) != 0)
			continue;
		if (!event_is_hardware(event))
			return NULL;
		return xasprintf("'%s' is another event's name; rename yours", name);
	}
	return resolve(list, events_add(list, name, EVENT_IMPLICIT), catalog);
}

/* Also adds what the metrics, and every report, need. */
char *events_resolve(struct event_list *list, const struct catalog *catalog)
{
	char *error = NULL;

	for (unsigned int i = 0; !error && i < list->n; i++)
		error = resolve(list, &list->events[i], catalog);
	if (error)
		return error;
	events_drop(list, is_missing_option);

	error = add_implicit(list, "task-clock", catalog);
	if (!error && (!list->layout.merged || has_samplers(list)))
		error = add_implicit(list, "exits", catalog);
	return error ?: metrics_resolve(list, catalog);
}
