/* SPDX-License-Identifier: GPL-2.0-only */
/* Events, from their names to what the module grants of them. */
#ifndef PMCREAD_EVENTS_H
#define PMCREAD_EVENTS_H

#include "lib/pmcmod.h"

/* The portable events. */
enum event_id {
	EVENT_CYCLES,
	EVENT_INSTRUCTIONS,
	EVENT_REF_CYCLES,
	EVENT_BRANCHES,
	EVENT_BRANCH_MISSES,
	EVENT_LLC_MISSES,
	EVENT_LLC_REFERENCES,
	EVENT_CACHE_MISSES,
	EVENT_CACHE_REFERENCES,
	EVENT_RAW,

	/* In the order of enum pmc_sw_event. */
	EVENT_TASK_CLOCK,
	EVENT_EXITS,
	EVENT_SWITCHES,
	EVENT_MIGRATIONS,
	EVENT_FAULTS,
};

#define NO_SUCH_EVENT "this CPU has no such event"

struct event {
	char *name; /* as typed */
	enum event_id id;
	bool implicit; /* not asked for, but every report needs it */
	struct pmc_event_request request;
	const char *caveat; /* what it really counts here, if that may surprise */
	/* For each domain, why it is not counted, or NULL. */
	const char *withheld[PMC_NR_DOMAINS];
	/* Where no counter has it whole, a second event to add to it, or 0. */
	uint64_t addend;
	/* Their places in the session's records, or -1. */
	int value_index, addend_index;
};

#define MAX_NAMED_EVENTS 24
#define NR_UNCOUNTED 3

struct event_list {
	struct event events[MAX_NAMED_EVENTS];
	unsigned int n;

	unsigned int nr_values; /* in the session's records */
	uint32_t hardware; /* a bit for each of those that the PMU counts */
	/* Where the NR_UNCOUNTED kinds of uncounted guest time start, or -1. */
	int uncounted_index;
};

static inline bool event_is_hardware(const struct event *event)
{
	return event->request.type == PMC_EVENT_HARDWARE;
}

/* parse.c. Returns NULL, or a message that the caller frees. */
char *events_parse(struct event_list *list, const char *text);
void events_add_implicit(struct event_list *list);
void events_free(struct event_list *list);
const struct event *events_find(const struct event_list *list,
				enum event_id id);

/* encode.c. The reasons may point into @caps. */
void events_encode(struct event_list *list, const struct pmc_caps *caps,
		   struct pmc_request *request);
void events_apply_grant(struct event_list *list, const struct pmc_grant *grant);

/* x86.c and power8.c. They return NULL, or why this CPU cannot count @event. */
const char *encode_intel(struct event *event, const struct pmc_caps *caps);
const char *encode_amd(struct event *event, const struct pmc_caps *caps);
const char *encode_power8(struct event *event);

#endif /* PMCREAD_EVENTS_H */
