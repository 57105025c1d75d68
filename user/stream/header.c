// SPDX-License-Identifier: GPL-2.0-only
/* Both ways between a description and its records, side by side. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>

#include "elf-id.h"
#include "header.h"
#include "util/util.h"

#define NONE UINT64_MAX

/* A key whose number is a member of some structure. */
struct member {
	const char *key;
	size_t offset, size;
	uint64_t max;
};

#define MEMBER(type, key, name, max)                                      \
	{                                                                 \
		key, offsetof(type, name), sizeof(((type *)0)->name), max \
	}
#define SESSION(key, name, max) MEMBER(struct stream_header, key, name, max)
#define EVENT(key, name, max) MEMBER(struct event, key, name, max)

static const struct member session_members[] = {
	SESSION("pmu_kind", caps.kind, PMC_PMU_POWER10),
	SESSION("pmu_flags", caps.flags, UINT32_MAX),
	SESSION("counters", caps.counters, UINT64_MAX),
	SESSION("cpu_family", caps.cpu_family, UINT32_MAX),
	SESSION("cpu_model", caps.cpu_model, UINT32_MAX),
	SESSION("cpu_stepping", caps.cpu_stepping, UINT32_MAX),
	SESSION("missing_events", caps.missing_events, UINT32_MAX),
	SESSION("pebs_format", caps.pebs_format, UINT32_MAX),
	SESSION("smt", smt, 1),
	SESSION("start_flags", grant.flags, UINT32_MAX),
	SESSION("side_band", grant.side_band, UINT32_MAX),
	SESSION("turns", grant.nr_turns, PMC_MAX_TURNS),
	SESSION("key", key, PMC_KEY_NONE),
	SESSION("targeted", targeted, 1),
	SESSION("interval_ns", interval_ns, UINT64_MAX),
	{ 0 },
};

static const struct member event_members[] = {
	EVENT("origin", origin, EVENT_COPY),
	EVENT("samples", samples, 1),
	EVENT("precision", precision, PMC_PRECISE_EXACT),
	EVENT("modes", modes, PMC_MODE_ALL | PMC_MODE_HYPERVISOR),
	EVENT("domains", domains, PMC_DOMAIN_ALL),
	EVENT("group", group, 4 * PMC_MAX_EVENTS),
	EVENT("hardware", encoding.type, PMC_EVENT_TRACEPOINT),
	EVENT("off_cpu", encoding.off_cpu, 1),
	EVENT("config", encoding.config, UINT64_MAX),
	EVENT("addend_config", encoding.addend, UINT64_MAX),
	EVENT("extra", encoding.extra_value, UINT64_MAX),
	EVENT("core", encoding.core, NR_CORE_TYPES - 1),
	{ 0 },
};

static void put_members(struct info *info, const struct member *member, const void *from)
{
	for (; member->key; member++) {
		const void *at = (const char *)from + member->offset;

		info_put_number(info, member->key,
				member->size == 1 ? *(const uint8_t *)at :
				member->size == 4 ? *(const uint32_t *)at :
						    *(const uint64_t *)at);
	}
}

/* False if one is out of range. */
static bool get_members(const struct pmc_record *record, const struct member *member, void *to)
{
	for (; member->key; member++) {
		uint64_t n = info_number(record, member->key, 0);
		void *at = (char *)to + member->offset;

		if (n > member->max)
			return false;
		if (member->size == 1)
			*(uint8_t *)at = (uint8_t)n;
		else if (member->size == 4)
			*(uint32_t *)at = (uint32_t)n;
		else
			*(uint64_t *)at = n;
	}
	return true;
}

static void put_index(struct info *info, const char *key, int index)
{
	if (index >= 0)
		info_put_number(info, key, (uint64_t)index);
}

/* One that is too large stays so. */
static int get_index(const struct pmc_record *record, const char *key)
{
	uint64_t index = info_number(record, key, NONE);

	return index == NONE ? -1 : (int)MIN(index, PMC_MAX_EVENTS);
}

/* By these a reader knows whether a vmlinux, or its own kallsyms, is the right one. */
static void put_boot(struct info *info)
{
	char text[ID_TEXT_SIZE], *boot autofree = read_boot_id();
	struct pmc_file_id kernel;

	kernel_build_id(&kernel);
	info_put_text(info, "kernel_build_id", kernel.size ? file_id_text(text, &kernel) : NULL);
	info_put_text(info, "boot_id", boot);
}

static void put_cpus(struct info *info, const struct pmc_cpus *cpus)
{
	char *list autofree = cpus_format(cpus);

	info_put_text(info, "cpus", list);
}

static bool get_cpus(const struct pmc_record *record, struct pmc_cpus *cpus)
{
	const char *list = info_text(record, "cpus");

	*cpus = (struct pmc_cpus){ 0 };
	return list && cpus_parse(cpus, list);
}

struct reading {
	struct stream_header *header;
	struct event_list *events;
	bool valid;
};

static void send_session(const struct stream_header *header, const struct event_list *events,
			 uint64_t time, struct sink sink)
{
	struct info *info = info_begin("session", time);
	uint64_t since = clock_ns(CLOCK_MONOTONIC) - time;
	struct utsname host = { 0 };
	char *metrics = NULL;

	for_each_metric(metric, events)
		if (metric->asked && metric->info->description)
			append_item(&metrics, metric->info->name);
	uname(&host);
	info_put_text(info, "release", PMC_VERSION);
	info_put_text(info, "host", host.nodename);
	info_put_text(info, "kernel", host.release);
	info_put_text(info, "machine", host.machine);
	put_boot(info);
	info_put_number(info, "realtime_ns", clock_ns(CLOCK_REALTIME) - since);
	info_put_text(info, "pmu", header->caps.name);
	info_put_text(info, "pmu_mode", pmu_mode_name(pmu_mode_at_start(header->grant.flags)));
	put_members(info, session_members, header);
	info_put_number(info, "merged", events->layout.merged);
	put_index(info, "clock", events->layout.clock);
	put_index(info, "uncounted", events->layout.uncounted);
	put_index(info, "llc_misses", events->layout.llc_misses);
	info_put_number(info, "period", events->sampling.period);
	info_put_number(info, "frequency", events->sampling.frequency);
	info_put_number(info, "stacks", events->sampling.stacks);
	info_put_text(info, "metrics", metrics);
	put_cpus(info, &header->grant.cpus);
	info_put_text(info, "what", header->what);
	info_send(info, sink);
	free(metrics);
}

/* A metric that this release does not know is no reason to refuse the rest. */
static void get_metrics(struct event_list *events, const char *names)
{
	char *typed = events->other_metrics;

	events->other_metrics = NULL;
	free(metrics_parse(events, names));
	free(events->other_metrics);
	events->other_metrics = typed;
}

static bool get_session(struct reading *reading, const struct pmc_record *record)
{
	struct stream_header *header = reading->header;
	struct layout *layout = &reading->events->layout;

	if (header->session)
		return false;
	header->session = record;
	snprintf(header->caps.name, sizeof(header->caps.name), "%s",
		 info_text(record, "pmu") ?: "");
	header->what = xstrdup(info_text(record, "what") ?: "");
	*layout = (struct layout){
		.merged = info_number(record, "merged", 0),
		.clock = get_index(record, "clock"),
		.uncounted = get_index(record, "uncounted"),
		.llc_misses = get_index(record, "llc_misses"),
	};
	reading->events->sampling.period = (uint32_t)info_number(record, "period", 0);
	reading->events->sampling.frequency = (uint32_t)info_number(record, "frequency", 0);
	get_metrics(reading->events, info_text(record, "metrics") ?: "");
	return get_members(record, session_members, header) &&
	       get_cpus(record, &header->grant.cpus);
}

static void send_value(const struct stream_header *header, const struct layout *layout,
		       unsigned int i, uint64_t time, struct sink sink)
{
	struct info *info = info_begin("value", time);
	const struct value_info *value = &layout->values[i];

	info_put_number(info, "index", i);
	info_put_number(info, "hardware", value->hardware);
	info_put_number(info, "core", value->core);
	info_put_number(info, "host_turns", value->turns[PMC_HOST]);
	info_put_number(info, "guest_turns", value->turns[PMC_GUEST]);
	info_put_number(info, "reason", header->grant.events[i].reason);
	info_send(info, sink);
}

static bool get_value(struct reading *reading, const struct pmc_record *record)
{
	static const char *const keys[] = { [PMC_HOST] = "host_turns", [PMC_GUEST] = "guest_turns" };
	struct pmc_grant *grant = &reading->header->grant;
	struct layout *layout = &reading->events->layout;
	uint64_t core = info_number(record, "core", 0);
	unsigned int i = layout->nr_values;

	if (i == PMC_MAX_EVENTS || get_index(record, "index") != (int)i || core >= NR_CORE_TYPES)
		return false;
	layout->values[layout->nr_values++] = (struct value_info){
		.hardware = info_number(record, "hardware", 0),
		.core = (enum core_type)core,
	};
	grant->events[i].reason = (uint8_t)info_number(record, "reason", 0);
	for (int d = 0; d < PMC_NR_DOMAINS; d++) {
		uint64_t turns = info_number(record, keys[d], 0);

		if (turns >> MAX(grant->nr_turns, 1))
			return false;
		grant->events[i].turns[d] = (uint32_t)turns;
		grant->events[i].domains |= (turns ? 1U : 0) << d;
	}
	return true;
}

static void send_event(const struct event *event, uint64_t time, struct sink sink)
{
	struct info *info = info_begin("event", time);

	info_put_text(info, "name", event->name);
	put_index(info, "value", event->value_index);
	put_index(info, "addend_value", event->addend_index);
	put_members(info, event_members, event);
	info_put_text(info, "unavailable", event->encoding.unavailable);
	info_put_text(info, "caveat", event->encoding.caveat);
	info_send(info, sink);
}

static bool get_event(struct reading *reading, const struct pmc_record *record)
{
	int nr_values = (int)reading->events->layout.nr_values;
	struct event *event =
		events_add(reading->events, info_text(record, "name") ?: "?", EVENT_NAMED);

	if (!event || !get_members(record, event_members, event))
		return false;
	event->value_index = get_index(record, "value");
	event->addend_index = get_index(record, "addend_value");
	event->encoding.unavailable = info_text(record, "unavailable");
	event->encoding.caveat = info_text(record, "caveat");
	reading->events->sampling.off_cpu |= event->samples && event->encoding.off_cpu;
	reading->events->nr_groups = MAX(reading->events->nr_groups, event->group);
	return event->value_index < nr_values && event->addend_index < nr_values &&
	       (event->value_index < 0) == !!event->encoding.unavailable;
}

/* Reports leave out the events that sample, so its expression counts only the others. */
static void send_metric(const struct event_list *events, const struct vendor_metric *vendor,
			const struct metric *metric, uint64_t time, struct sink sink)
{
	struct info *info = info_begin("metric", time);
	struct expr expr = { xcalloc(metric->expr.n + 1, sizeof(struct expr_op)), metric->expr.n,
			     false };
	char *program;

	for (size_t i = 0; i < expr.n; i++) {
		expr.ops[i] = (struct expr_op){ metric->expr.ops[i].kind,
						.number = metric->expr.ops[i].number };
		for (unsigned int before = 0; before < metric->expr.ops[i].event; before++)
			expr.ops[i].event += !events->events[before].samples;
	}
	program = expr_format(&expr);
	info_put_text(info, "name", vendor->name);
	info_put_text(info, "scale_unit", vendor->unit);
	info_put_text(info, "caveat", vendor->caveat);
	info_put_text(info, "unavailable", vendor->unavailable);
	info_put_text(info, "program", program);
	info_send(info, sink);
	free(program);
	expr_free(&expr);
}

static char *copy_text(const struct pmc_record *record, const char *key)
{
	return info_text(record, key) ? xstrdup(info_text(record, key)) : NULL;
}

static bool get_metric(struct reading *reading, const struct pmc_record *record)
{
	struct vendor_metric *metric = vendor_metric_add(reading->events,
							 info_text(record, "name") ?: "?",
							 info_text(record, "scale_unit") ?: "");
	unsigned int counted = 0;

	if (!metric)
		return false;
	for_each_event(event, reading->events)
		counted += !event->samples;
	metric->caveat = copy_text(record, "caveat");
	metric->unavailable = copy_text(record, "unavailable");
	if (!metric->unavailable &&
	    !expr_read(&metric->expr, info_text(record, "program") ?: "", counted))
		metric->unavailable = xstrdup("its expression in the recording cannot be read");
	return true;
}

static void send_topology(const struct topology *topology, uint64_t time, struct sink sink)
{
	struct info *info;

	for (size_t i = 0; i < topology->nr_llcs; i++) {
		info = info_begin("cache", time);
		info_put_text(info, "cpus", topology->llcs[i]);
		info_send(info, sink);
	}
	for (int core = CORE_ANY + 1; core < NR_CORE_TYPES; core++) {
		struct pmc_cpus cpus = { 0 };

		if (!memchr(topology->core_of, core, sizeof(topology->core_of)))
			continue;
		for (unsigned int cpu = 0; cpu < PMC_MAX_CPUS; cpu++)
			if (topology->core_of[cpu] == core)
				pmc_cpus_add(&cpus, cpu);
		info = info_begin("cores", time);
		info_put_number(info, "core", (uint64_t)core);
		put_cpus(info, &cpus);
		info_send(info, sink);
	}
}

static void send_placement(const struct stream_header *header, uint64_t time, struct sink sink)
{
	const struct topology *topology = &header->topology;
	unsigned int end = PMC_MAX_CPUS;
	struct pmc_cpus *cores autofree = NULL, *nodes autofree = NULL;
	struct info *info;

	while (end && !pmc_cpus_has(&header->grant.cpus, end - 1))
		end--;
	cores = xcalloc(end + 1, sizeof(*cores));
	nodes = xcalloc(topology->nr_nodes + 1, sizeof(*nodes));
	for (unsigned int cpu = 0; cpu < end; cpu++) {
		pmc_cpus_add(&cores[core_of_cpu(topology, cpu)], cpu);
		pmc_cpus_add(&nodes[topology->node_of[cpu]], cpu);
	}
	for (unsigned int cpu = 0; topology->has_siblings && cpu < end; cpu++) {
		if (topology->sibling_offset[cpu])
			continue;
		info = info_begin("siblings", time);
		put_cpus(info, &cores[cpu]);
		info_send(info, sink);
	}
	for (size_t node = 0; node < topology->nr_nodes; node++) {
		if (!memcmp(&nodes[node], &nodes[topology->nr_nodes], sizeof(*nodes)))
			continue;
		info = info_begin("node", time);
		info_put_number(info, "node", node);
		put_cpus(info, &nodes[node]);
		info_send(info, sink);
	}
}

static bool get_placement(struct reading *reading, const struct pmc_record *record)
{
	uint64_t node = info_number(record, "node", 0);
	struct pmc_cpus cpus;

	if (!get_cpus(record, &cpus) || node >= MAX_NODES)
		return false;
	if (info_is(record, "node"))
		topology_add_node(&reading->header->topology, &cpus, node);
	else
		topology_add_siblings(&reading->header->topology, &cpus);
	return true;
}

static bool get_topology(struct reading *reading, const struct pmc_record *record)
{
	struct stream_header *header = reading->header;
	uint64_t core = info_number(record, "core", CORE_ANY);
	struct pmc_cpus cpus;

	if (!get_cpus(record, &cpus) || core >= NR_CORE_TYPES)
		return false;
	if (core)
		topology_add_cores(&header->topology, &cpus, (enum core_type)core);
	else
		topology_add_llc(&header->topology, &cpus, &header->grant.cpus);
	return true;
}

static const struct kind {
	const char *name;
	bool (*get)(struct reading *reading, const struct pmc_record *record);
} kinds[] = {
	{ "session", get_session }, { "value", get_value },    { "event", get_event },
	{ "cache", get_topology },  { "cores", get_topology }, { "siblings", get_placement },
	{ "node", get_placement },  { "metric", get_metric },
};

static const struct kind *kind_of(const struct pmc_record *record)
{
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++)
		if (info_is(record, kinds[i].name))
			return &kinds[i];
	return NULL;
}

bool is_header_record(const struct pmc_record *record)
{
	return kind_of(record);
}

void header_send(const struct stream_header *header, const struct event_list *events, uint64_t time,
		 struct sink sink)
{
	send_session(header, events, time, sink);
	for (unsigned int i = 0; i < events->layout.nr_values; i++)
		send_value(header, &events->layout, i, time, sink);
	for_each_event(event, events)
		send_event(event, time, sink);
	for (unsigned int i = 0; i < events->nr_vendor_metrics; i++)
		send_metric(events, &events->vendor_metrics[i],
			    &events->metrics[events->nr_metrics - events->nr_vendor_metrics + i],
			    time, sink);
	send_topology(&header->topology, time, sink);
	send_placement(header, time, sink);
}

static void get_record(const struct pmc_record *record, int cpu, void *data)
{
	const struct kind *kind = kind_of(record);
	struct reading *reading = data;

	if (kind && reading->valid)
		reading->valid = (reading->header->session || kind->get == get_session) &&
				 kind->get(reading, record);
}

/* One that samples does not do: reports of counts leave those out. */
static bool has_clock(const struct event_list *events)
{
	for_each_event(event, events)
		if (event->value_index == events->layout.clock && event_is_clock(event) &&
		    !event->samples)
			return true;
	return false;
}

const char *header_read(struct stream_header *header, struct event_list *events,
			const struct record_buffer *records)
{
	struct reading reading = { header, events, true };
	const struct layout *layout = &events->layout;
	int n;

	topology_init(&header->topology);
	record_buffer_play(records, get_record, &reading);
	n = (int)layout->nr_values;
	if (!header->session)
		return "it does not say what was recorded";
	if (!reading.valid || !has_clock(events) || layout->llc_misses >= n ||
	    (layout->uncounted >= 0 && layout->uncounted + NR_UNCOUNTED > n))
		return "what it says of its events makes no sense to this release";
	return NULL;
}

/* A command is in quotes, with a backslash before each space or backslash of its program. */
char *header_title(const struct stream_header *header)
{
	const char *from = header->what;
	char *title, *to;

	if (*from != '\'')
		return xstrdup(from);
	title = joined(from++, "'", "");
	to = title + 1;
	for (; *from && *from != ' ' && (*from != '\'' || from[1]); from++) {
		from += *from == '\\' && from[1];
		*to++ = *from;
		if (*from == '/')
			to = title + 1;
	}
	memcpy(to, "'", sizeof("'"));
	return title;
}

void header_free(struct stream_header *header)
{
	topology_free(&header->topology);
	free(header->what);
}
