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
	case PMC_PMU_POWER8:
		return encode_power8(event);
	}
	return "this pmcread is older than the module, and does not know its PMU";
}

static int add_value(struct event_list *list, struct pmc_request *request,
		     struct pmc_event_request value)
{
	if (value.type == PMC_EVENT_HARDWARE)
		list->hardware |= 1U << list->nr_values;
	request->events[list->nr_values] = value;
	request->nr_events = ++list->nr_values;
	return (int)list->nr_values - 1;
}

static void add_event(struct event_list *list, struct pmc_request *request,
		      struct event *event, const struct pmc_caps *caps,
		      unsigned int *spare)
{
	const char *why_not = encode(event, caps);
	struct pmc_event_request addend = event->request;

	if (!why_not && event->addend && !*spare)
		why_not = "too many events";
	event->withheld[PMC_HOST] = event->withheld[PMC_GUEST] = why_not;
	event->value_index = event->addend_index = -1;
	if (why_not)
		return;

	event->value_index = add_value(list, request, event->request);
	if (event->addend) {
		addend.config = event->addend;
		event->addend_index = add_value(list, request, addend);
		--*spare;
	}
}

void events_encode(struct event_list *list, const struct pmc_caps *caps,
		   struct pmc_request *request)
{
	unsigned int spare = PMC_MAX_EVENTS - MAX_NAMED_EVENTS - NR_UNCOUNTED;
	struct pmc_event_request uncounted = {
		.type = PMC_EVENT_SOFTWARE,
		.config = PMC_SW_UNCOUNTED_IN_USE,
	};

	request->nr_events = list->nr_values = list->hardware = 0;
	for (unsigned int i = 0; i < list->n; i++)
		add_event(list, request, &list->events[i], caps, &spare);

	list->uncounted_index = -1;
	if (!list->hardware || !(caps->flags & PMC_PMU_F_BORROWS))
		return;
	list->uncounted_index = (int)list->nr_values;
	for (int i = 0; i < NR_UNCOUNTED; i++, uncounted.config++)
		add_value(list, request, uncounted);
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
