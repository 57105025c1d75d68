// SPDX-License-Identifier: GPL-2.0-only
/* The syntax of -e: NAME[:MODIFIERS],... */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "events.h"
#include "util/util.h"

#define NR_IMPLICIT 2
#define HEX_DIGITS "0123456789abcdefABCDEF"

static const struct {
	const char *name;
	const char *alias;
} names[] = {
	[EVENT_CYCLES] = { "cycles", "cpu-cycles" },
	[EVENT_INSTRUCTIONS] = { "instructions", NULL },
	[EVENT_REF_CYCLES] = { "ref-cycles", NULL },
	[EVENT_BRANCHES] = { "branches", "branch-instructions" },
	[EVENT_BRANCH_MISSES] = { "branch-misses", NULL },
	[EVENT_LLC_MISSES] = { "llc-misses", NULL },
	[EVENT_LLC_REFERENCES] = { "llc-references", NULL },
	[EVENT_CACHE_MISSES] = { "cache-misses", NULL },
	[EVENT_CACHE_REFERENCES] = { "cache-references", NULL },
	[EVENT_RAW] = { "rNNNN", NULL },
	[EVENT_TASK_CLOCK] = { "task-clock", "cpu-clock" },
	[EVENT_EXITS] = { "exits", NULL },
	[EVENT_SWITCHES] = { "context-switches", "cs" },
	[EVENT_MIGRATIONS] = { "cpu-migrations", "migrations" },
	[EVENT_FAULTS] = { "page-faults", "faults" },
};

static void set_id(struct event *event, enum event_id id)
{
	event->id = id;
	if (id < EVENT_TASK_CLOCK) {
		event->request.type = PMC_EVENT_HARDWARE;
	} else {
		event->request.type = PMC_EVENT_SOFTWARE;
		event->request.config = id - EVENT_TASK_CLOCK;
	}
}

static bool parse_raw(struct event *event, const char *name)
{
	const char *digits = name + 1;
	size_t len;

	if (*name != 'r' && *name != 'R')
		return false;
	if (!strncasecmp(digits, "0x", 2))
		digits += 2;
	len = strlen(digits);
	if (!len || len > 16 || strspn(digits, HEX_DIGITS) != len)
		return false;

	set_id(event, EVENT_RAW);
	event->request.config = strtoull(digits, NULL, 16);
	return true;
}

static bool parse_name(struct event *event, const char *name)
{
	for (enum event_id id = 0; id < ARRAY_SIZE(names); id++) {
		if (id == EVENT_RAW)
			continue;
		if (!strcasecmp(name, names[id].name) ||
		    (names[id].alias && !strcasecmp(name, names[id].alias))) {
			set_id(event, id);
			return true;
		}
	}
	return parse_raw(event, name);
}

static char *unknown_event(const char *name)
{
	char *message;
	size_t size;
	FILE *out = must(open_memstream(&message, &size));

	fprintf(out, "unknown event '%s'; choose from", name);
	for (size_t id = 0; id < ARRAY_SIZE(names); id++)
		fprintf(out, "%s %s", id ? "," : "", names[id].name);
	fclose(out);
	return message;
}

/* Letter case matters for 'H' alone: perf's 'h' is something else. */
static char *parse_modifiers(struct event *event, const char *modifiers)
{
	struct pmc_event_request *request = &event->request;

	for (; *modifiers; modifiers++) {
		if (strchr("uU", *modifiers))
			request->modes |= PMC_MODE_USER;
		else if (strchr("kK", *modifiers))
			request->modes |= PMC_MODE_KERNEL;
		else if (strchr("gG", *modifiers))
			request->domains |= 1U << PMC_GUEST;
		else if (*modifiers == 'H')
			request->domains |= 1U << PMC_HOST;
		else if (!strchr(": \t", *modifiers))
			return xasprintf(
				"unknown modifier in '%s'; choose from u (user), k (kernel), G (guest), H (host)",
				event->name);
	}
	if (!request->modes)
		request->modes = PMC_MODE_ALL;
	if (!request->domains)
		request->domains = PMC_DOMAIN_ALL;
	if (!event_is_hardware(event) && request->modes != PMC_MODE_ALL)
		return xasprintf(
			"'%s': a software event cannot tell user from kernel mode; drop the modifier",
			event->name);
	return NULL;
}

static char *parse_event(struct event *event)
{
	size_t len = strcspn(event->name, ":");
	char *name = trimmed(event->name, len);
	char *error = parse_name(event, name) ?
			      parse_modifiers(event, event->name + len) :
			      unknown_event(name);

	free(name);
	return error;
}

static bool has_name(const struct event_list *list, const char *name)
{
	for (unsigned int i = 0; i < list->n; i++)
		if (!strcmp(list->events[i].name, name))
			return true;
	return false;
}

char *events_parse(struct event_list *list, const char *text)
{
	char *error = NULL;
	bool any = false;

	while (*text && !error) {
		size_t len = strcspn(text, ",\n");
		struct event event = { .name = trimmed(text, len) };

		text += len + !!text[len];
		any |= *event.name;
		if (*event.name && !has_name(list, event.name)) {
			error = parse_event(&event);
			if (!error && list->n == MAX_NAMED_EVENTS - NR_IMPLICIT)
				error = xasprintf("name at most %u events",
						  list->n);
			if (!error) {
				list->events[list->n++] = event;
				continue;
			}
		}
		free(event.name);
	}
	return any ? error : xstrdup("-e needs the name of an event");
}

/* Finds the first that no modifier narrows. */
const struct event *events_find(const struct event_list *list, enum event_id id)
{
	for (unsigned int i = 0; i < list->n; i++) {
		const struct event *event = &list->events[i];

		if (event->id == id && event->request.modes == PMC_MODE_ALL &&
		    event->request.domains == PMC_DOMAIN_ALL)
			return event;
	}
	return NULL;
}

/* Time and exits are in every report, under these very names. */
void events_add_implicit(struct event_list *list)
{
	static const enum event_id ids[NR_IMPLICIT] = { EVENT_TASK_CLOCK,
							EVENT_EXITS };

	for (size_t i = 0; i < NR_IMPLICIT; i++) {
		struct event *event = &list->events[list->n];

		if (has_name(list, names[ids[i]].name))
			continue;
		*event = (struct event){
			.name = xstrdup(names[ids[i]].name),
			.implicit = true,
			.request.modes = PMC_MODE_ALL,
			.request.domains = PMC_DOMAIN_ALL,
		};
		set_id(event, ids[i]);
		list->n++;
	}
}

void events_free(struct event_list *list)
{
	while (list->n)
		free(list->events[--list->n].name);
}
