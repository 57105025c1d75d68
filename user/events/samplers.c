// SPDX-License-Identifier: GPL-2.0-only
/* The events of a list that sample. */
#include <stdlib.h>
#include <string.h>

#include "events.h"
#include "util/util.h"

/* The counters, and a timer. */
#define MAX_SAMPLERS (PMC_MAX_SAMPLERS + 1)

static unsigned int count_samplers(const struct event_list *list,
				   const char *name)
{
	unsigned int n = 0;

	for (unsigned int i = 0; i < list->n; i++)
		n += list->events[i].samples &&
		     (!name || !strcmp(list->events[i].name, name));
	return n;
}

static char *take(struct event_list *list, const struct event *named)
{
	struct event *event;

	if (named->precise)
		return xasprintf(
			"'%s': pmcmod takes no precise samples; drop the p",
			named->name);
	if (count_samplers(list, named->name))
		return NULL;
	if (count_samplers(list, NULL) == MAX_SAMPLERS)
		return xasprintf(
			"too many events to sample by; the limit is %d",
			MAX_SAMPLERS);

	event = &list->events[list->n++];
	*event = *named;
	event->name = xstrdup(named->name);
	event->spec = xstrdup(named->spec);
	event->origin = EVENT_NAMED;
	event->group = 0;
	event->samples = true;
	return NULL;
}

_Static_assert(MAX_NAMED_EVENTS + MAX_SAMPLERS + 2 <= MAX_EVENTS,
	       "room for the samplers, and for the implicit events");

char *samplers_parse(struct event_list *list, const char *text)
{
	struct event_list *named = xcalloc(1, sizeof(*named));
	char *error = events_parse(named, text);

	for (unsigned int i = 0; !error && i < named->n; i++)
		error = take(list, &named->events[i]);
	events_free(named);
	free(named);
	return error;
}

void samplers_add_default(struct event_list *list, const struct pmc_caps *caps)
{
	if (!count_samplers(list, NULL))
		free(samplers_parse(list, caps->flags & PMC_PMU_F_SAMPLES ?
						  "cycles" :
						  "cpu-clock"));
}

char *samplers_check(const struct event_list *list)
{
	for (unsigned int i = 0; i < list->n; i++) {
		const struct event *event = &list->events[i];
		const char *why = event_never_counted(event);

		if (event->samples && why)
			return xasprintf(
				"cannot sample by %s: %s; try -e cpu-clock",
				event->name, why);
	}
	return NULL;
}

const struct event *sampler_at(const struct event_list *list,
			       unsigned int index)
{
	for (unsigned int i = 0; i < list->n; i++) {
		const struct event *event = &list->events[i];

		if (event->samples && (event->value_index == (int)index ||
				       event->addend_index == (int)index))
			return event;
	}
	return NULL;
}
