// SPDX-License-Identifier: GPL-2.0-only
/*
 * One JSON table of events, as the kernel publishes them (an array) or as Intel
 * does (an array under "Events"). What it cannot encode faithfully, it keeps
 * with the reason.
 */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "catalog.h"
#include "util/util.h"

const struct table_metric *tables_find_metric(const struct tables *tables, const char *name)
{
	for (size_t i = 0; i < tables->nr_metrics; i++)
		if (!strcasecmp(tables->metrics[i].name, name))
			return &tables->metrics[i];
	return NULL;
}

void tables_free(struct tables *tables)
{
	while (tables->n--) {
		free(tables->events[tables->n].name);
		free(tables->events[tables->n].description);
	}
	for (const struct table_metric *at = tables->metrics;
	     at < tables->metrics + tables->nr_metrics; at++) {
		free(at->name);
		free(at->expression);
		free(at->description);
		free(at->groups);
		free(at->scale_unit);
	}
	free(tables->metrics);
	free(tables->events);
	*tables = (struct tables){ 0 };
}

#ifdef HAVE_JANSSON
#include <jansson.h>

#define MSR_OFFCORE_0 0x1a6
#define MSR_LOAD_LATENCY 0x3f6
#define MSR_FRONTEND 0x3f7

struct table_entry {
	const json_t *object;
	bool malformed;
};

static const char *text_of(const struct table_entry *entry, const char *key)
{
	return json_string_value(json_object_get(entry->object, key));
}

/* The @nth of a list such as "0xB7, 0xBB", or its last. 0 if the key is absent. */
static uint64_t nth_number(struct table_entry *entry, const char *key, int nth, uint64_t max)
{
	const json_t *value = json_object_get(entry->object, key);
	const char *text = json_string_value(value);
	uint64_t number = (uint64_t)json_integer_value(value);
	char *item;

	if (text) {
		for (; nth && strchr(text, ','); nth--)
			text = strchr(text, ',') + 1;
		item = trimmed(text, strcspn(text, ","));
		entry->malformed |= *item && !parse_integer(item, &number);
		free(item);
	} else if (value && !json_is_integer(value) && !json_is_null(value)) {
		entry->malformed = true;
	}
	entry->malformed |= number > max;
	return number;
}

static uint64_t number_of(struct table_entry *entry, const char *key, uint64_t max)
{
	return nth_number(entry, key, 0, max);
}

static uint64_t config_of(struct table_entry *entry, int nth, bool x86)
{
	uint64_t code = nth_number(entry, "EventCode", nth, x86 ? 0xfff : UINT64_MAX);
	uint64_t umask = nth_number(entry, "UMask", nth, 0xffff) |
			 number_of(entry, "UMaskExt", 0xff) << 8;

	if (x86)
		code = (code & 0xff) | (code & 0xf00) << 24;
	return code | (umask & 0xff) << 8 | (umask << 32 & INTEL_UMASK_2) |
	       (number_of(entry, "Equal", 1) ? INTEL_EQUAL : 0) |
	       number_of(entry, "EdgeDetect", 1) << 18 | number_of(entry, "AnyThread", 1) << 21 |
	       number_of(entry, "Invert", 1) << 23 | number_of(entry, "CounterMask", 0xff) << 24;
}

/*
 * As perf, go by the names of these. The oldest tables give them no code or a false
 * one, and the newest give INST_RETIRED.ANY that of INST_RETIRED.PREC_DIST.
 */
static uint64_t fixed_config(const char *name)
{
	static const struct {
		const char *name;
		uint64_t config;
	} fixed[] = {
		{ "INST_RETIRED.ANY", 0x00c0 },
		{ "CPU_CLK_UNHALTED.CORE", 0x003c },
		{ "CPU_CLK_UNHALTED.THREAD", 0x003c },
		{ "CPU_CLK_UNHALTED.REF", 0x0300 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(fixed); i++)
		if (!strcasecmp(name, fixed[i].name))
			return fixed[i].config;
	return 0;
}

/* "0,1,2,3". A fixed counter is implied by the event's code. */
static uint64_t counters_of(const struct table_entry *entry)
{
	const char *list = text_of(entry, "Counter");
	uint64_t counters = 0;

	while (list && *list) {
		char *end;
		unsigned long counter = strtoul(list, &end, 10);

		if (end == list)
			return 0;
		counters |= counter < 32 ? 1ULL << counter : 0;
		list = end + strspn(end, ", ");
	}
	return counters;
}

static const char *take_extra(struct table_entry *entry, struct encoding *encoding)
{
	uint64_t msr = number_of(entry, "MSRIndex", UINT32_MAX);

	if (!msr)
		return NULL;
	encoding->extra_value = number_of(entry, "MSRValue", UINT64_MAX);
	if (msr == MSR_LOAD_LATENCY)
		return ONLY_IF_PRECISE;
	if (msr != MSR_OFFCORE_0 && msr != MSR_FRONTEND)
		return "it needs an extra register that pmcmod does not program";

	encoding->extra = msr == MSR_FRONTEND ? PMC_EXTRA_FRONTEND : PMC_EXTRA_OFFCORE;
	if (msr != MSR_OFFCORE_0)
		return NULL;
	if (nth_number(entry, "MSRIndex", 1, UINT32_MAX) == msr)
		encoding->first_register_only = true;
	else if (config_of(entry, 1, true) != encoding->config)
		encoding->second_config = config_of(entry, 1, true);
	return NULL;
}

static struct encoding encode(struct table_entry *entry, const char *name, bool x86)
{
	struct encoding encoding = {
		.type = PMC_EVENT_HARDWARE,
		.config = fixed_config(name),
		.counters = counters_of(entry),
		.tabled = true,
	};

	if (!encoding.config)
		encoding.config = config_of(entry, 0, x86);
	if (number_of(entry, "PEBS", UINT8_MAX) || number_of(entry, "Precise", UINT8_MAX))
		encoding.precision = CAN_BE_PRECISE;
	encoding.unavailable = take_extra(entry, &encoding);
	if (entry->malformed || !encoding.config)
		encoding.unavailable =
			"its entry in the table has no encoding that pmcread can read";
	return encoding;
}

/* False for a unit outside the cores. */
static bool take_unit(const char *unit, enum core_type *core)
{
	if (!unit || !*unit || !strcasecmp(unit, "cpu"))
		return true;
	*core = !strcasecmp(unit, "cpu_atom") ? CORE_EFFICIENT : CORE_PERFORMANCE;
	return *core == CORE_EFFICIENT || !strcasecmp(unit, "cpu_core");
}

/* A hybrid CPU has some under one name for each type of core. Ours are the performance cores'. */
static void add_metric(struct tables *tables, const struct table_entry *entry)
{
	const char *name = text_of(entry, "MetricName"), *expression = text_of(entry, "MetricExpr");

	if (!name || !expression || !strcasecmp(text_of(entry, "Unit") ?: "", "cpu_atom"))
		return;
	tables->metrics = grow(tables->metrics, tables->nr_metrics, sizeof(*tables->metrics));
	tables->metrics[tables->nr_metrics++] = (struct table_metric){
		trimmed(name, strlen(name)),
		xstrdup(expression),
		xstrdup(text_of(entry, "BriefDescription") ?: ""),
		joined(";", text_of(entry, "MetricGroup") ?: "", ";"),
		xstrdup(text_of(entry, "ScaleUnit") ?: ""),
	};
}

static void add_entry(struct tables *tables, const struct cpu *cpu, const json_t *object,
		      enum core_type core)
{
	struct table_entry entry = { .object = object };
	const char *name = text_of(&entry, "EventName");
	const char *description = text_of(&entry, "BriefDescription");
	struct table_event *event;

	add_metric(tables, &entry);
	if (!name || !take_unit(text_of(&entry, "Unit"), &core))
		return;
	/* Some models of a hybrid line have the performance cores alone. */
	if (core == CORE_EFFICIENT && !cpu_is_hybrid(cpu) && !(cpu->uarch & ANY_ATOM))
		return;
	tables->events = grow(tables->events, tables->n, sizeof(*event));
	event = &tables->events[tables->n++];
	event->name = trimmed(name, strlen(name));
	event->description = xstrdup(description ?: "");
	event->encoding = encode(&entry, event->name, !(cpu->uarch & ANY_POWER));
	event->encoding.description = event->description;
	event->encoding.core = cpu_is_hybrid(cpu) ? core : CORE_ANY;
}

char *tables_read(struct tables *tables, const struct cpu *cpu, const char *path,
		  enum core_type core)
{
	size_t len, i;
	char *text = read_text_file(path, &len);
	json_t *root, *events, *object;
	json_error_t error;

	if (!text)
		return xasprintf("cannot read %s: %s", path, strerror(errno));
	root = json_loadb(text, len, 0, &error);
	free(text);
	if (!root)
		return xasprintf(
			"%s, line %d: %s; --events-dir needs the tables as they were published",
			path, error.line, error.text);

	events = json_is_object(root) ? json_object_get(root, "Events") : root;
	json_array_foreach(events, i, object) add_entry(tables, cpu, object, core);
	json_decref(root);
	return NULL;
}

#else

char *tables_read(struct tables *tables, const struct cpu *cpu, const char *path,
		  enum core_type core)
{
	return xstrdup(
		"this pmcread was built without --events-dir; install libjansson-dev (apt) or jansson-devel (dnf), and build it again");
}

#endif /* HAVE_JANSSON */
