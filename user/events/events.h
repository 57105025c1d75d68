/* SPDX-License-Identifier: GPL-2.0-only */
/* The events and metrics of one run, from their names to what the module grants. */
#ifndef PMCREAD_EVENTS_H
#define PMCREAD_EVENTS_H

#include "catalog.h"
#include "metrics.h"

#define MAX_NAMED_EVENTS 48
#define NR_UNCOUNTED 3
#define MAX_EVENTS (PMC_MAX_EVENTS - NR_UNCOUNTED)
/* Those that count and those that sample together; this leaves room for the implicit ones. */
#define MAX_LISTED_EVENTS (MAX_EVENTS - 4)

#define PRECISELY_DISTRIBUTED 3
#define AS_PRECISE_AS_CAN_BE 100

enum origin {
	EVENT_NAMED,
	EVENT_FOR_METRIC,
	EVENT_IMPLICIT, /* not asked for, but every report needs it */
	EVENT_COPY, /* of another, in a second group; never shown */
};

struct event {
	char *name; /* as typed */
	char *spec; /* without its modifiers */
	enum origin origin;
	uint32_t modes;
	uint32_t domains;
	unsigned int group; /* 0: none */
	bool optional; /* to be dropped if this CPU lacks it */
	unsigned int precise; /* how many p it has; a P is AS_PRECISE_AS_CAN_BE */
	enum pmc_precision precision; /* what its samples get */
	bool samples;
	struct encoding encoding;
	struct encoding undistributed; /* what a P falls back on */

	/* For each domain, why it is not counted, or NULL. */
	const char *withheld[PMC_NR_DOMAINS];
	/* Their places in the session's records, or -1. */
	int value_index, addend_index;
};

/* One of the values that the module counts. */
struct value_info {
	bool hardware;
	bool samples; /* so its counts are 0 */
	enum core_type core;
	uint32_t turns[PMC_NR_DOMAINS]; /* 0: not counted there */
	unsigned int wait; /* the place of its time without a counter, or 0 */
};

/* What the session's records hold: the values, and then any waits. */
struct layout {
	struct value_info values[PMC_MAX_EVENTS];
	unsigned int nr_values;
	unsigned int nr_waits;
	bool samples; /* some hardware value does */
	bool merged; /* guest and host are added up, under PMC_HOST */
	int clock;
	/* Where the NR_UNCOUNTED kinds of uncounted guest time start, or -1. */
	int uncounted;
	int llc_misses; /* or -1 */
};

static inline unsigned int layout_domains(const struct layout *layout)
{
	return layout->merged ? 1 : PMC_NR_DOMAINS;
}

/* For every event that samples. One of the first two is 0. */
struct sampling {
	uint32_t period;
	uint32_t frequency;
	bool off_cpu; /* that event is wanted, beside any others */
	bool stacks;
	bool frame_pointers; /* alone; no stack is to be copied */
	uint32_t stack_copy; /* bytes, for unwinding; or 0 */
	bool registers, raw; /* for those that are precise */
	bool for_vms; /* no other task is of interest */
};

struct event_list {
	struct event events[MAX_EVENTS];
	unsigned int n;
	unsigned int nr_typed; /* repeats too */
	unsigned int nr_groups;
	struct metric metrics[MAX_METRICS];
	unsigned int nr_metrics;
	uint64_t asked_metrics; /* a bit for each of metric_infos */
	uint64_t optional_metrics;
	char *other_metrics; /* names that only the tables can know, with commas; or NULL */
	struct vendor_metric vendor_metrics[MAX_VENDOR_METRICS];
	unsigned int nr_vendor_metrics;
	bool multiplexed;
	bool sampler_unasked;
	bool counts_unasked; /* those beside the samplers may be given up */
	struct sampling sampling;
	struct layout layout;
};

#define for_each_event(each, list) \
	for (__auto_type(each) = (list)->events; (each) < (list)->events + (list)->n; (each)++)
#define for_each_shown_event(each, list) \
	for_each_event(each, list)       \
		if (event_is_shown(list, each))
#define for_each_metric(each, list)                                                              \
	for (__auto_type(each) = (list)->metrics; (each) < (list)->metrics + (list)->nr_metrics; \
	     (each)++)

static inline void event_withhold(struct event *event, const char *why)
{
	event->withheld[PMC_HOST] = event->withheld[PMC_GUEST] = why;
}

static inline bool event_is_hardware(const struct event *event)
{
	return event->encoding.type == PMC_EVENT_HARDWARE;
}

static inline bool event_is_software(const struct event *event, enum pmc_sw_event which)
{
	return event->encoding.type == PMC_EVENT_SOFTWARE && !event->encoding.unavailable &&
	       event->encoding.config == which;
}

static inline bool event_is_clock(const struct event *event)
{
	return event_is_software(event, PMC_SW_TIME);
}

/* Is it in nanoseconds? */
static inline bool event_is_time(const struct event *event)
{
	return event_is_clock(event) || event->encoding.off_cpu;
}

/* If it samples: does it so each time that it happens, unless it is given a period? */
static inline bool event_is_traced(const struct event *event)
{
	return !event_is_hardware(event) && !event_is_clock(event);
}

/* As a marker's flags have it. */
static inline uint32_t pmu_mode_at_start(uint32_t start_flags)
{
	if (start_flags & PMC_START_PMU_SHARED)
		return PMC_MARKER_SHARED;
	return start_flags & PMC_START_PMU_CLAIMED ? PMC_MARKER_DIRECT : 0;
}

static inline const char *pmu_mode_name(uint32_t marker_flags)
{
	if (marker_flags & PMC_MARKER_SHARED)
		return "shared";
	return marker_flags & PMC_MARKER_DIRECT ? "direct" : "none";
}

/* Whether the counters themselves tell guests from the host. */
static inline bool filters_guests(const struct pmc_caps *caps, const struct pmc_grant *grant)
{
	return !(caps->flags & PMC_PMU_F_BORROWS) && !(grant->flags & PMC_START_GUEST_BRACKETED);
}

/* If it was recorded as merged, may the host's value hold the guests'? */
static inline bool hides_guests(const struct event *event, const struct pmc_caps *caps,
				const struct pmc_grant *grant)
{
	if (event->domains != PMC_DOMAIN_ALL)
		return false;
	if (event_is_hardware(event))
		return filters_guests(caps, grant);
	return event_is_clock(event) && grant->flags & PMC_START_GUESTS_MERGED &&
	       !(grant->side_band & PMC_SIDE_EXITS);
}

/* Those that return text return NULL, or a message that the caller frees. */

/* parse.c, for -e. It needs no CPU. */
/* Before they are resolved: is any event or metric named that may be a vendor's? */
bool events_may_need_tables(const struct event_list *list);
char *events_parse(struct event_list *list, const char *text);

/* evlist.c */
char *events_resolve(struct event_list *list, const struct catalog *catalog);
void events_drop(struct event_list *list, bool (*unwanted)(const struct event *event));
/* Returns NULL if the list is full. */
struct event *events_add(struct event_list *list, const char *name, enum origin origin);
/* Among those that are counted. */
bool events_has_name(const struct event_list *list, const char *name);
bool same_encoding(const struct encoding *a, const struct encoding *b);
const char *event_never_counted(const struct event *event);
/* The one at layout.clock. */
const struct event *events_clock(const struct event_list *list);
bool event_is_shown(const struct event_list *list, const struct event *event);
void events_free(struct event_list *list);

/* sampling.c */
bool has_samplers(const struct event_list *list);
/* As events_parse(), but they sample. The same name may be counted too. */
char *samplers_parse(struct event_list *list, const char *text);
/* Before they are resolved: is each a tracepoint, or a software event other than a clock? */
bool samplers_are_traced(const struct event_list *list);
/* The one that samples sleeps, or NULL. Also before they are resolved. */
const struct event *samplers_off_cpu(const struct event_list *list);
/* If none has been named; and then that of --off-cpu. */
void samplers_add_default(struct event_list *list, const struct pmc_caps *caps);
/* The default one, if it needs the PMU; or NULL. */
struct event *samplers_unasked(struct event_list *list);
/* Has the timer take over from that one. */
void sampler_fall_back(struct event *event, const struct catalog *catalog);
/* Counts what the hardware samplers sample by too, and @usual if there are any. */
char *samplers_add_counts(struct event_list *list, const char *usual, bool always);
/* For another request, if those do not fit. False if there is none left to give up. */
bool samplers_shed_counts(struct event_list *list);
/* Likewise: gives up the precise distribution for one event that has a P. */
bool samplers_shed_distribution(struct event_list *list);
/* Once they are resolved: makes those precise that ask for it. */
char *samplers_settle(struct event_list *list, const struct catalog *catalog);
/* After the grant. */
char *samplers_check(const struct event_list *list);
/* The one that a record's @index stands for, or NULL. */
const struct event *sampler_at(const struct event_list *list, unsigned int index);

/* metrics.c */
char *metrics_parse(struct event_list *list, const char *text);
char *metrics_resolve(struct event_list *list, const struct catalog *catalog);
/* For a @name that is none. @tables may be NULL. */
char *metric_unknown(const struct tables *tables, const char *name);
/* Whether @event, or a copy of it, is all that stands over the metric's line. */
bool metric_is_of(const struct event_list *list, const struct metric *metric,
		  const struct event *event);

/* metric-expr.c */
/* Finds or adds the events of its expression. Returns NULL, or why it cannot; to be freed. */
char *metric_bind_expr(struct event_list *list, const struct catalog *catalog, struct expr *expr,
		       bool built_in);
/* Takes over a bound @expr. */
void metric_take_expr(struct metric *metric, struct expr *expr);
/* Returns NULL if the list is full. */
struct vendor_metric *vendor_metric_add(struct event_list *list, const char *name,
					const char *scale_unit);
/* Adds those among the list's other metrics. */
char *vendor_metrics_resolve(struct event_list *list, const struct catalog *catalog);
/* Why it has no value on this CPU, to be freed; or NULL. */
char *vendor_metric_check(const struct catalog *catalog, const struct table_metric *metric);
void metrics_free(struct event_list *list);

/* request.c */
char *events_request(struct event_list *list, const struct catalog *catalog,
		     struct pmc_request *request);
/* For a second request, if the module has found too few counters. */
void events_multiplex(struct event_list *list);
void events_apply_grant(struct event_list *list, const struct pmc_grant *grant);

/* from-recording.c: a recording's counts for --vm, or if @merged for stat. */
char *events_view_recorded(struct event_list *list, const struct catalog *catalog,
			   const struct pmc_grant *grant, bool merged);

#endif /* PMCREAD_EVENTS_H */
