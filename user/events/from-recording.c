// SPDX-License-Identifier: GPL-2.0-only
/* The events of a recording, as a report can show them. */
#include "events.h"

#define NOT_RECORDED "it was not recorded; record again with that -M"
#define RECORDED_TOGETHER "it was recorded for guest and host together; record with --vm or -a"
#define RECORDED_APART "the host had no counter for it; record with fewer events in --also-count"

static bool samples(const struct event *event)
{
	return event->samples;
}

/* Only where the module does not tell guests apart anyway do the two views differ. */
static void check_view(const struct event_list *list, struct event *event, bool was_merged)
{
	const uint32_t *turns = list->layout.values[event->value_index].turns;

	if (event_never_counted(event))
		return;
	if (was_merged && !list->layout.merged)
		event_withhold(event, RECORDED_TOGETHER);
	else if (list->layout.merged && turns[PMC_HOST] != turns[PMC_GUEST])
		event_withhold(event, RECORDED_APART);
}

char *events_view_recorded(struct event_list *list, const struct catalog *catalog,
			   const struct pmc_grant *grant, bool merged)
{
	bool was_merged = list->layout.merged;
	unsigned int recorded;
	char *error;

	events_drop(list, samples);
	recorded = list->n;
	list->layout.merged = merged;
	error = metrics_resolve(list, catalog);
	if (error)
		return error;
	if (grant->flags & PMC_START_WAITS)
		events_multiplex(list);
	for (unsigned int i = recorded; i < list->n; i++) {
		list->events[i].value_index = list->events[i].addend_index = -1;
		list->events[i].encoding.unavailable = NOT_RECORDED;
	}

	events_apply_grant(list, grant);
	for (unsigned int i = 0; i < recorded; i++)
		if (hides_guests(&list->events[i], &catalog->cpu.caps, grant) &&
		    list->events[i].value_index >= 0)
			check_view(list, &list->events[i], was_merged);
	return NULL;
}
