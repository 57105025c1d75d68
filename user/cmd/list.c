// SPDX-License-Identifier: GPL-2.0-only
/* pmcread list */
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "commands.h"
#include "print/event-list.h"
#include "util/text.h"

struct list_options {
	struct options common;
	const char *cpu_model;
	const char **patterns;
	size_t nr_patterns;
};

static struct list_options *own(struct options *options)
{
	return (struct list_options *)options;
}

struct list_search {
	struct listing listing;
	char *glob; /* NULL for a class */
	const char *class;
};

/* perf list's words for its classes, and ours. */
static const char *class_named(const char *word)
{
	static const char *const classes[][2] = {
		{ "hw", "hardware" },		{ "hardware", "hardware" }, { "sw", "software" },
		{ "software", "software" },	{ "cache", "cache" },	    { "hwcache", "cache" },
		{ "tracepoint", "tracepoint" }, { "metric", "metric" },	    { "metrics", "metric" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(classes); i++)
		if (!strcasecmp(word, classes[i][0]))
			return classes[i][1];
	return NULL;
}

static void offer(struct list_search *search, const struct list_entry *entry)
{
	if (search->glob ? !fnmatch(search->glob, entry->name, FNM_CASEFOLD) :
			   !strcmp(search->class, entry->source))
		listing_put(&search->listing, entry);
}

static struct list_entry event_entry(const char *name, const char *source,
				     const struct encoding *encoding)
{
	return (struct list_entry){
		.kind = "event",
		.name = name,
		.source = source,
		.description = encoding->description,
		.caveat = encoding->caveat,
		.unavailable = encoding->unavailable,
		.encoding = encoding,
	};
}

static void offer_event(const char *name, enum source source, const struct encoding *encoding,
			void *search)
{
	static const char *const sources[] = {
		[SOURCE_GENERIC] = "hardware", [SOURCE_CACHE] = "cache",
		[SOURCE_TABLE] = "table",      [SOURCE_BUILTIN] = "built in",
		[SOURCE_LIBPFM] = "libpfm4",
	};
	struct list_entry entry = event_entry(
		name, encoding->type == PMC_EVENT_SOFTWARE ? "software" : sources[source],
		encoding);

	offer(search, &entry);
}

static void offer_tracepoint(const char *name, const struct encoding *encoding, void *search)
{
	struct list_entry entry = event_entry(name, "tracepoint", encoding);

	offer(search, &entry);
}

static char *spell_formula(const struct metric_info *info, const struct formula *formula)
{
	const char *over = formula->over, *under = formula->under;

	switch (info->form) {
	case FORM_SUM:
	case FORM_EXPRESSION:
		return xstrdup(over);
	case FORM_PER_SECOND:
		return xasprintf("%s / elapsed time", over);
	case FORM_HOST_SHARE:
		return xasprintf("%s:H / %s", over, over);
	case FORM_RATIO:
		break;
	}
	return xasprintf(strpbrk(under, "+*") ? "%s%s / (%s)" : "%s%s / %s",
			 info->scale > 1 ? "1000*" : "", over, under);
}

static void offer_vendor_metrics(struct list_search *search)
{
	const struct catalog *catalog = search->listing.catalog;

	for (size_t i = 0; i < catalog->tables.nr_metrics; i++) {
		const struct table_metric *metric = &catalog->tables.metrics[i];
		char *why autofree = vendor_metric_check(catalog, metric);

		offer(search, &(struct list_entry){ .kind = "metric",
						    .name = metric->name,
						    .source = "metric",
						    .description = metric->description,
						    .unavailable = why,
						    .formula = metric->expression });
	}
}

static void offer_metrics(struct list_search *search)
{
	for (const struct metric_info *info = metric_infos; info->name; info++) {
		const char *note;
		const struct formula *formula =
			metric_formula(info, search->listing.catalog, &note);
		char *text autofree = formula ? spell_formula(info, formula) : NULL;

		offer(search, &(struct list_entry){
				      .kind = "metric",
				      .name = info->name,
				      .source = "metric",
				      .description = info->description,
				      .caveat = formula ? note : NULL,
				      .unavailable = formula ? NULL : note,
				      .formula = text,
			      });
	}
	for (const struct metric_group *group = metric_groups; group->name; group++)
		if (group->description)
			offer(search, &(struct list_entry){
					      .kind = "group",
					      .name = group->name,
					      .source = "metric",
					      .description = group->description,
					      .formula = group->members,
				      });
}

/* What matches no name may still be an event, in a spelling that only -e knows. */
static char *encode(struct listing *listing, const char *text)
{
	struct event_list *list autofree = xcalloc(1, sizeof(*list));
	char *error = events_parse(list, text);

	if (!error)
		error = events_resolve(list, listing->catalog);
	for (unsigned int i = 0; !error && i < list->n; i++) {
		const struct event *event = &list->events[i];
		struct list_entry entry = event_entry(event->name, "as typed", &event->encoding);

		if (event->origin == EVENT_NAMED)
			listing_put(listing, &entry);
	}
	events_free(list);
	return error;
}

static char *list_pattern(struct list_search *search, const char *typed)
{
	char *pattern autofree = trimmed(typed, strlen(typed)), *error = NULL;
	size_t before = search->listing.nr_entries;
	bool wild = strpbrk(pattern, "*?");

	search->class = class_named(pattern);
	search->glob = search->class ? NULL : xasprintf(wild ? "%s" : "*%s*", pattern);
	/* There are thousands, so they are listed only on request. */
	if (*pattern && (!search->class || is_word(pattern, "tracepoint")))
		tracepoints_walk("*:*", offer_tracepoint, search);
	for (char *at = search->glob; at && (at = strchr(at, ':'));)
		*at = '.';
	catalog_walk(search->listing.catalog, offer_event, search);
	offer_metrics(search);
	offer_vendor_metrics(search);
	if (search->listing.nr_entries == before &&
	    (strchr(pattern, ':') || is_word(pattern, "tracepoint")))
		error = tracefs_problem();
	if (search->listing.nr_entries == before && !error)
		error = wild || search->class ?
				xasprintf(
					"nothing matches '%s'; see pmcread list, and pmcread list tracepoint",
					pattern) :
				encode(&search->listing, pattern);
	free(search->glob);
	return error;
}

/* The module knows best, but a list needs neither it nor any privilege. */
static void find_local_cpu(struct cpu *cpu)
{
	struct pmc_session *session = must(pmc_session_new());
	struct pmc_caps caps;

	if (pmc_open(session, &caps))
		cpu_from_proc(cpu);
	else
		cpu_from_caps(cpu, &caps);
	pmc_session_free(session);
}

static bool report(char *error)
{
	if (error)
		notice("%s", error);
	free(error);
	return error;
}

static int list_all(struct options *options, const struct catalog *catalog)
{
	struct list_search search = { .listing = { stdout, options->format, catalog, 0 } };
	bool failed = false;

	for (size_t i = 0; i < MAX(own(options)->nr_patterns, 1); i++)
		failed |= report(list_pattern(
			&search, own(options)->nr_patterns ? own(options)->patterns[i] : ""));
	if (!failed && catalog_gap(catalog))
		notice("%s", catalog_gap(catalog));
	return flush_stdout() || failed;
}

static int list_main(struct options *options)
{
	struct catalog catalog;
	int status = EXIT_USAGE;
	struct cpu cpu;

	if (!own(options)->cpu_model)
		find_local_cpu(&cpu);
	else if (report(cpu_from_name(&cpu, own(options)->cpu_model)))
		return status;

	if (!report(catalog_open(&catalog, &cpu, options->events_dir))) {
		catalog_add_installed(&catalog);
		status = list_all(options, &catalog);
	}
	catalog_close(&catalog);
	return status;
}

static char *add_pattern(struct options *options, const char *text)
{
	struct list_options *list = own(options);

	list->patterns = grow(list->patterns, list->nr_patterns, sizeof(*list->patterns));
	list->patterns[list->nr_patterns++] = text;
	return NULL;
}

static void free_patterns(struct options *options)
{
	free(own(options)->patterns);
}

/* clang-format off */
static const struct option_def list_options[] = {
	OPT_STRING(0, "cpu", "MODEL", struct list_options, cpu_model,
	  "for another machine: skylake-x, zen4, power9, or an id\n"
	  "such as GenuineIntel-6-8F"),
	OPTION_EVENTS_DIR,
	OPTION_TABLE_FORMAT,
	{ 0 },
};

const struct cmd cmd_list = {
	.name = "list",
	.usage = "[OPTION]... [PATTERN]...",
	.summary = "name the events and metrics",
	.description =
		"List the events and metrics whose names hold PATTERN, which may have * and ?.\n"
		"PATTERN may also be hw, sw, cache, metric or tracepoint, or any event as -e takes it.\n",
	.needs = NEEDS_NOTHING,
	.options = list_options,
	.size = sizeof(struct list_options),
	.operand = add_pattern,
	.free = free_patterns,
	.run = list_main,
};
/* clang-format on */
