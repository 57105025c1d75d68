// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "catalog.h"
#include "util/suggest.h"
#include "util/text.h"

#define NOT_BUILT_IN "pmcread knows no such event on this model; pmcread list has the vendor's"

char *catalog_open(struct catalog *catalog, const struct cpu *cpu, const char *events_dir)
{
	*catalog = (struct catalog){ .cpu = *cpu };
	if (cpu->uarch & ANY_INTEL)
		catalog->vendor = &vendor_intel;
	else if (cpu->uarch & ANY_AMD)
		catalog->vendor = &vendor_amd;
	else if (cpu->uarch == POWER8)
		catalog->vendor = &vendor_power8;
	else if (cpu->uarch & ANY_POWER)
		catalog->vendor = cpu->uarch == POWER9 ? &vendor_power9 : &vendor_power10;

	if (!events_dir || !catalog->vendor)
		return NULL;
	return tables_load(&catalog->tables, cpu, events_dir);
}

void catalog_add_installed(struct catalog *catalog)
{
	if (!catalog->vendor || catalog->tables.n || !tables_are_installed())
		return;
	catalog->installed_error = tables_load(&catalog->tables, &catalog->cpu, INSTALLED_TABLES);
	if (catalog->installed_error)
		tables_free(&catalog->tables);
}

void catalog_close(struct catalog *catalog)
{
	free(catalog->installed_error);
	tables_free(&catalog->tables);
}

const char *catalog_gap(const struct catalog *catalog)
{
	if (catalog->tables.n || !catalog->vendor)
		return NULL;
	return catalog->installed_error ?: pfm_gap(&catalog->cpu);
}

static int fold(char c)
{
	return c == ':' ? '.' : tolower((unsigned char)c);
}

static bool same_name(const char *a, const char *b)
{
	for (; *a && fold(*a) == fold(*b); a++)
		b++;
	return !*a && !*b;
}

static const struct builtin *find_builtin(const struct catalog *catalog,
					  const struct builtin *table, const char *name)
{
	for (; table->name; table++)
		if (table->uarchs & catalog->cpu.uarch && same_name(table->name, name))
			return table;
	return NULL;
}

static void take_builtin(const struct catalog *catalog, const struct builtin *builtin,
			 struct encoding *encoding)
{
	encoding->config = builtin->config;
	if (catalog->cpu.uarch & ANY_POWER)
		encoding->addend = builtin->second;
	else
		encoding->extra_value = builtin->second;
}

static void take_generic_hardware(const struct catalog *catalog, const char *name,
				  struct encoding *encoding)
{
	const struct builtin *builtin =
		catalog->vendor ? find_builtin(catalog, catalog->vendor->generic, name) : NULL;

	if (!builtin) {
		encoding->unavailable = catalog->cpu.name ? NO_SUCH_EVENT : NOT_BUILT_IN;
		return;
	}
	take_builtin(catalog, builtin, encoding);
	encoding->caveat = builtin->note;
}

static bool find_generic(const struct catalog *catalog, const char *name, struct encoding *encoding)
{
	const struct generic *generic = generic_find(name);
	char *cache = generic ? NULL : generic_cache_name(name);

	if (cache) {
		encoding->description = "perf's generic cache event";
		take_generic_hardware(catalog, cache, encoding);
		free(cache);
		return true;
	}
	if (!generic)
		return false;

	encoding->description = generic->description;
	if (generic->kind == GENERIC_HARDWARE) {
		take_generic_hardware(catalog, generic->name, encoding);
		return true;
	}
	encoding->type = PMC_EVENT_SOFTWARE;
	encoding->config = generic->software;
	encoding->off_cpu = generic->kind == GENERIC_OFF_CPU;
	if (generic->kind == GENERIC_PERF_ONLY)
		encoding->unavailable = "only perf counts this event";
	return true;
}

/* Without a core type, the performance cores' event comes first. */
static const struct table_event *find_in_tables(const struct tables *tables, const char *name,
						enum core_type core)
{
	const struct table_event *found = NULL;

	for (size_t i = 0; i < tables->n; i++) {
		const struct table_event *event = &tables->events[i];
		enum core_type its = event->encoding.core;

		if (!same_name(event->name, name) || (core && its && its != core))
			continue;
		if (its != CORE_EFFICIENT)
			return event;
		found = event;
	}
	return found;
}

static bool find_vendors(const struct catalog *catalog, const char *name, enum core_type core,
			 struct encoding *encoding)
{
	const struct table_event *event = find_in_tables(&catalog->tables, name, core);
	const struct builtin *builtin = find_builtin(catalog, catalog->vendor->own, name);

	if (event) {
		*encoding = event->encoding;
	} else if (builtin) {
		take_builtin(catalog, builtin, encoding);
		encoding->description = builtin->note;
	}
	return event || builtin ||
	       (core != CORE_EFFICIENT && pfm_encode(&catalog->cpu, name, encoding));
}

bool catalog_find(const struct catalog *catalog, const char *name, enum core_type core,
		  struct encoding *encoding)
{
	*encoding = (struct encoding){ .type = PMC_EVENT_HARDWARE };
	return find_generic(catalog, name, encoding) ||
	       (catalog->vendor && find_vendors(catalog, name, core, encoding));
}

/* What a table knows of an event's counters holds however it is spelled. */
static void constrain_by_tables(const struct tables *tables, struct encoding *encoding)
{
	for (size_t i = 0; i < tables->n && !encoding->counters; i++) {
		const struct encoding *known = &tables->events[i].encoding;

		if (!((known->config ^ encoding->config) & 0xffff) &&
		    (!encoding->core || known->core == encoding->core))
			encoding->counters = known->counters;
	}
}

static void complete(const struct catalog *catalog, struct encoding *encoding)
{
	if (encoding->type != PMC_EVENT_HARDWARE)
		return;
	if (!catalog->vendor) {
		encoding->unavailable = catalog->cpu.caps.name;
		return;
	}
	if (encoding->unavailable && !encoding->config)
		return;
	constrain_by_tables(&catalog->tables, encoding);
	catalog->vendor->complete(&catalog->cpu, encoding);
}

static void consider(const char *name, enum source source, const struct encoding *encoding,
		     void *nearest)
{
	suggest_consider(nearest, name);
}

static void note_name(const char *name, const struct encoding *encoding, void *names)
{
	append_item(names, name);
}

/* libpfm4's names have colons too, but are mostly typed in capitals. */
static bool looks_like_tracepoint(const char *name)
{
	const char *colon = strchr(name, ':');

	return colon && colon == strrchr(name, ':') && islower((unsigned char)*name);
}

char *catalog_unknown(const struct catalog *catalog, const char *name)
{
	const char *gap = catalog_gap(catalog);
	struct suggestions nearest = { .typed = name };
	char *problem autofree = looks_like_tracepoint(name) ? tracefs_problem() : NULL;
	char *in_any_system autofree = joined("*:", name, ""), *tracepoint autofree = NULL;
	char *advice, *message;

	if (problem)
		return xasprintf("cannot find '%s': %s", name, problem);
	if (looks_like_tracepoint(name))
		return xasprintf(
			"unknown event '%s'; see pmcread list, and pmcread list tracepoint. A module's tracepoints are there only while it is loaded",
			name);
	if (!strcasecmp(name, "mem-loads"))
		return xasprintf(
			"unknown event '%s' on this CPU; it needs Intel's PEBS on a model that pmcread knows and that is not hybrid, or Zen's IBS",
			name);
	if (!strpbrk(name, "*?["))
		tracepoints_walk(in_any_system, note_name, &tracepoint);
	if (tracepoint)
		return xasprintf("unknown event '%s'; did you mean %s?", name, tracepoint);
	catalog_walk(catalog, consider, &nearest);
	advice = suggest_finish(&nearest);
	message = xasprintf("unknown event '%s'; %ssee pmcread list%s%s", name, advice,
			    gap ? ". " : "", gap ?: "");
	free(advice);
	return message;
}

/* Where there is no PMU, a script made for another host is not wrong. */
static bool could_be_a_vendors(const struct catalog *catalog, const char *name)
{
	return !catalog->vendor && strpbrk(name, "._") && !looks_like_tracepoint(name);
}

char *catalog_encode(const struct catalog *catalog, const char *spec, struct encoding *encoding,
		     char **label)
{
	char *error = NULL;

	if (strchr(spec, '/'))
		error = terms_encode(catalog, spec, encoding, label);
	else if (tracepoint_has_system(spec))
		error = tracepoint_encode(spec, encoding);
	else if (!catalog_find(catalog, spec, CORE_ANY, encoding) &&
		 !raw_parse(spec, &encoding->config) && !could_be_a_vendors(catalog, spec))
		error = catalog_unknown(catalog, spec);
	if (!error)
		complete(catalog, encoding);
	return error;
}

/* For what catalog_encode() has made of @name. A vendor's metric is of one type of core. */
void catalog_add_efficient(const struct catalog *catalog, const char *name,
			   struct encoding *encoding)
{
	const struct table_event *event = find_in_tables(&catalog->tables, name, CORE_EFFICIENT);
	struct encoding other;

	if (encoding->core != CORE_PERFORMANCE || encoding->unavailable || !event ||
	    event->encoding.core != CORE_EFFICIENT)
		return;
	other = event->encoding;
	complete(catalog, &other);
	if (other.unavailable)
		return;

	if (encoding->architectural && other.config == encoding->config) {
		encoding->core = CORE_ANY;
	} else if ((encoding->counters ?: UINT64_MAX) & (other.counters ?: UINT64_MAX)) {
		encoding->addend = other.config;
		encoding->counters = (encoding->counters ?: other.counters) &
				     (other.counters ?: encoding->counters);
		encoding->precision = MIN(encoding->precision, other.precision);
	}
}

void catalog_built_in(const struct catalog *catalog, const char *name, struct encoding *encoding)
{
	const struct builtin *builtin =
		catalog->vendor ? find_builtin(catalog, catalog->vendor->own, name) : NULL;

	*encoding = (struct encoding){ .type = PMC_EVENT_HARDWARE };
	if (builtin) {
		take_builtin(catalog, builtin, encoding);
		encoding->description = builtin->note;
	} else if (!find_generic(catalog, name, encoding)) {
		encoding->unavailable = NO_SUCH_EVENT;
	}
	complete(catalog, encoding);
}

struct catalog_visitor {
	const struct catalog *catalog;
	event_fn *fn;
	void *data;
};

static void visit(const struct catalog_visitor *walk, const char *name, enum source source,
		  struct encoding encoding)
{
	complete(walk->catalog, &encoding);
	walk->fn(name, source, &encoding, walk->data);
}

static void visit_name(const struct catalog_visitor *walk, const char *name, enum source source)
{
	struct encoding encoding;

	catalog_find(walk->catalog, name, CORE_ANY, &encoding);
	visit(walk, name, source, encoding);
}

static void visit_builtins(const struct catalog_visitor *walk, const struct builtin *table,
			   enum source source)
{
	const struct catalog *catalog = walk->catalog;

	for (const struct builtin *row = table; row->name; row++)
		if (find_builtin(catalog, table, row->name) == row && !generic_find(row->name) &&
		    !find_in_tables(&catalog->tables, row->name, CORE_ANY))
			visit_name(walk, row->name, source);
}

static void visit_pfm(const char *name, enum source source, const struct encoding *encoding,
		      void *data)
{
	const struct catalog_visitor *walk = data;
	const struct catalog *catalog = walk->catalog;

	if (!find_in_tables(&catalog->tables, name, CORE_ANY) &&
	    !find_builtin(catalog, catalog->vendor->own, name))
		visit(walk, name, source, *encoding);
}

void catalog_walk(const struct catalog *catalog, event_fn *fn, void *data)
{
	struct catalog_visitor walk = { catalog, fn, data };

	for (const struct generic *event = generic_events; event->name; event++)
		visit_name(&walk, event->name, SOURCE_GENERIC);
	if (!catalog->vendor)
		return;

	visit_builtins(&walk, catalog->vendor->generic, SOURCE_CACHE);
	for (size_t i = 0; i < catalog->tables.n; i++)
		visit(&walk, catalog->tables.events[i].name, SOURCE_TABLE,
		      catalog->tables.events[i].encoding);
	visit_builtins(&walk, catalog->vendor->own, SOURCE_BUILTIN);
	pfm_walk(&catalog->cpu, visit_pfm, &walk);
}
