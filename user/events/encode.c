// SPDX-License-Identifier: GPL-2.0-only
/* Turns events into a request, and the answer into reasons for what is missing. */
#include "events.h"
#include "util/util.h"

static const char *encode(struct event *event, const struct pmc_caps *caps)
{
	if (!event_is_hardware(event))
		return NULL;

	switch (caps->kind) {
	case PMC_PMU_NONE:
		return caps->name;
	case PMC_PMU_INTEL:
		return encode_intel(event, caps);
	case PMC_PMU_AMD:
		return encode_amd(event, caps);
	}
	return "this pmcread is older than the module, and does not know its PMU";
}

void events_encode(struct event_list *list, const struct pmc_caps *caps,
		   struct pmc_request *request)
{
	request->nr_events = 0;
	for (unsigned int i = 0; i < list->n; i++) {
		struct event *event = &list->events[i];
		const char *why_not = encode(event, caps);

		event->withheld[PMC_HOST] = why_not;
		event->withheld[PMC_GUEST] = why_not;
		event->value_index = why_not ? -1 : (int)request->nr_events;
		if (!why_not)
			request->events[request->nr_events++] = event->request;
	}
}

static const char *describe(enum pmc_reason reason)
{
	static const char *const texts[] = {
		[PMC_REASON_NO_PMU] = "no PMU",
		[PMC_REASON_BROKEN_PMU] =
			"the PMU failed its self-test on a known loop, as some virtual PMUs do",
		[PMC_REASON_NO_COUNTER] =
			"no counter is spare for the host; ask for fewer events",
		[PMC_REASON_HOST_EVENT] =
			"the host cannot see this event inside a guest",
	};

	return reason && reason < ARRAY_SIZE(texts) ? texts[reason] :
						      "the module withholds it";
}

void events_apply_grant(struct event_list *list, const struct pmc_grant *grant)
{
	for (unsigned int i = 0; i < list->n; i++) {
		struct event *event = &list->events[i];
		int index = event->value_index;

		for (int d = 0; index >= 0 && d < PMC_NR_DOMAINS; d++) {
			if (!(event->request.domains & 1U << d))
				event->withheld[d] = "a modifier leaves it out";
			else if (!(grant->events[index].domains & 1U << d))
				event->withheld[d] =
					describe(grant->events[index].reason);
		}
	}
}
