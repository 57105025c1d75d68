// SPDX-License-Identifier: GPL-2.0-only
/* The syntax of -e: a list of EVENT[:MODIFIERS] and {EVENT,...}[:MODIFIERS], or of patterns. */
#include <stdlib.h>
#include <string.h>

#include "events.h"
#include "util/util.h"

/* Letter case matters for 'H' alone: 'h' is the hypervisor. */
#define MODIFIERS "uUkKhgGHpP"
#define SEPARATORS ",\n"
#define MAX_EVENT_LENGTH 400

static bool is_modifiers(const char *text)
{
	return !text[strspn(text, MODIFIERS ":" WHITE_SPACE)];
}

static void apply_modifiers(struct event *event, const char *modifiers)
{
	if (strpbrk(modifiers, "uU"))
		event->modes |= PMC_MODE_USER;
	if (strpbrk(modifiers, "kK"))
		event->modes |= PMC_MODE_KERNEL;
	if (strchr(modifiers, 'h'))
		event->modes |= PMC_MODE_HYPERVISOR;
	if (strpbrk(modifiers, "gG"))
		event->domains |= 1U << PMC_GUEST;
	if (strchr(modifiers, 'H'))
		event->domains |= 1U << PMC_HOST;
	for (const char *at = modifiers; *at; at++)
		event->precise += *at == 'p';
	if (strchr(modifiers, 'P'))
		event->precise = AS_PRECISE_AS_CAN_BE;
}

static char *unknown_modifier(const char *text)
{
	return xasprintf(
		"unknown modifier in '%s'; choose from u (user), k (kernel), h (hypervisor), G (guest), H (host), p (precise)",
		text);
}

/* A vendor's name may have colons too, so modifiers are what looks like them. */
static const char *find_modifiers(const char *text)
{
	const char *at = strrchr(text, '/');

	if (at)
		return at + 1;
	at = strchr(text, ':');
	if (tracepoint_has_system(text))
		at = strchr(at + 1, ':');
	while (at && !is_modifiers(at))
		at = strchr(at + 1, ':');
	return at ?: text + strlen(text);
}

static bool is_generic_name(const char *name)
{
	char *cache autofree = generic_cache_name(name);

	return generic_find(name) || cache;
}

static bool is_plain_name(const char *text, size_t len)
{
	char *name autofree = trimmed(text, len);
	uint64_t config;

	return is_generic_name(name) || raw_parse(name, &config);
}

bool events_may_need_tables(const struct event_list *list)
{
	for_each_event(event, list)
		if (!is_generic_name(event->spec) && !tracepoint_has_system(event->spec))
			return true;
	return list->other_metrics;
}

static char *add_event(struct event_list *list, const char *text, unsigned int group,
		       const char *group_modifiers)
{
	const char *modifiers = find_modifiers(text);
	size_t len = (size_t)(modifiers - text), head = strcspn(text, ":/");
	char *name;
	struct event *event = NULL;

	if (!is_modifiers(modifiers) ||
	    (head < len && text[head] == ':' && is_plain_name(text, head)))
		return unknown_modifier(text);

	name = xasprintf("%s%s", text, group_modifiers);
	if (!events_has_name(list, name))
		event = events_add(list, name, EVENT_NAMED);
	else if (group)
		event = events_add(list, name, EVENT_COPY);
	free(name);
	if (!event)
		return NULL;

	free(event->spec);
	event->spec = trimmed(text, len);
	event->group = group;
	event->modes = event->domains = 0;
	apply_modifiers(event, modifiers);
	apply_modifiers(event, group_modifiers);
	if (!event->modes)
		event->modes = PMC_MODE_ALL;
	if (!event->domains)
		event->domains = PMC_DOMAIN_ALL;
	return NULL;
}

/* Up to a separator that stands between no slashes. */
static size_t event_length(const char *text)
{
	size_t len = strcspn(text, SEPARATORS "/");
	const char *end = text[len] == '/' ? strchr(text + len + 1, '/') : NULL;

	if (end)
		len = (size_t)(end - text);
	return len + strcspn(text + len, SEPARATORS);
}

static char *check_event(struct event_list *list, const char *text)
{
	const char *slash = strchr(text, '/');

	if (++list->nr_typed > MAX_NAMED_EVENTS || list->n >= MAX_LISTED_EVENTS)
		return xasprintf(
			"too many events; the limit is %d, so count the rest in another run",
			MAX_NAMED_EVENTS);
	if (strlen(text) > MAX_EVENT_LENGTH)
		return xasprintf("the event '%.30s...' is too long; the limit is %d characters",
				 text, MAX_EVENT_LENGTH);
	if (strpbrk(text, "{}"))
		return xasprintf("a stray brace in '%s'; write a group as {EVENT,EVENT}", text);
	if (slash && strchr(slash + 1, '/') != strrchr(text, '/'))
		return xasprintf("'%s' needs two slashes, as in cpu/event=0x3c,umask=0/", text);
	return NULL;
}

struct pattern_matches {
	struct event_list *list;
	const char *modifiers, *group_modifiers;
	unsigned int group, n;
	char *error;
};

static void add_match(const char *name, const struct encoding *encoding, void *data)
{
	struct pattern_matches *to = data;
	char *text autofree = joined(name, to->modifiers, "");

	to->n++;
	if (!to->error)
		to->error = check_event(to->list, text) ?:
				    add_event(to->list, text, to->group, to->group_modifiers);
}

static bool is_pattern(const char *text)
{
	return strchr(text, ':') && strpbrk(text, "*?") && !strchr(text, '/');
}

static char *add_matches(struct event_list *list, const char *text, unsigned int group,
			 const char *group_modifiers)
{
	struct pattern_matches to = { .list = list,
				      .modifiers = strchrnul(strchr(text, ':') + 1, ':'),
				      .group_modifiers = group_modifiers,
				      .group = group };
	char *pattern autofree = trimmed(text, (size_t)(to.modifiers - text));
	char *problem autofree = tracefs_problem();

	if (problem)
		return xasprintf("cannot find '%s': %s", pattern, problem);
	tracepoints_walk(pattern, add_match, &to);
	if (!to.n)
		return xasprintf("no tracepoint matches '%s'; see pmcread list tracepoint",
				 pattern);
	if (to.n <= MAX_NAMED_EVENTS)
		return to.error;
	free(to.error);
	return xasprintf(
		"%u tracepoints match '%s', and the limit is %d events; pmcread list '%s' shows them",
		to.n, pattern, MAX_NAMED_EVENTS, pattern);
}

/* Takes one event and its separator off @text. An empty one is passed over. */
static char *take_event(struct event_list *list, const char **text, unsigned int group,
			const char *group_modifiers)
{
	size_t len = event_length(*text);
	char *event autofree = trimmed(*text, len), *error = NULL;

	*text += len + !!(*text)[len];
	if (is_pattern(event))
		return add_matches(list, event, group, group_modifiers);
	if (*event)
		error = check_event(list, event);
	if (*event && !error)
		error = add_event(list, event, group, group_modifiers);
	return error;
}

static char *take_group(struct event_list *list, const char **text)
{
	const char *close = *text + 1 + strcspn(*text + 1, "{}"), *rest;
	unsigned int typed = list->nr_typed;
	char *members, *modifiers, *error = NULL;

	if (*close == '{')
		return xstrdup(
			"a group inside a group; the limit is one level, as in {EVENT,EVENT},{EVENT,EVENT}");
	if (!*close)
		return xstrdup("a group lacks its closing '}'");

	rest = members = trimmed(*text + 1, (size_t)(close - *text - 1));
	modifiers = trimmed(close + 1, strcspn(close + 1, SEPARATORS));
	*text = close + 1 + strcspn(close + 1, SEPARATORS);
	if (*modifiers && (*modifiers != ':' || !is_modifiers(modifiers)))
		error = unknown_modifier(modifiers);

	list->nr_groups++;
	while (!error && *rest)
		error = take_event(list, &rest, list->nr_groups, modifiers);
	if (!error && typed == list->nr_typed)
		error = xstrdup("a group needs at least one event");
	free(members);
	free(modifiers);
	return error;
}

char *events_parse(struct event_list *list, const char *text)
{
	unsigned int typed = list->nr_typed;
	char *error = NULL;

	while (!error && *(text += strspn(text, WHITE_SPACE)))
		error = *text == '{' ? take_group(list, &text) : take_event(list, &text, 0, "");
	if (!error && typed == list->nr_typed)
		return xstrdup("-e needs the name of an event");
	return error;
}
