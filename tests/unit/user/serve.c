// SPDX-License-Identifier: GPL-2.0-only
/* What a snapshot says of doubtful counts, and the parsers of pmcread serve. */
#include "serve/collect.h"
#include "serve/exposition.h"
#include "serve/listener.h"
#include "tests/unit/support/stream.h"
#include "tests/unit/support/unit.h"

#define MS NSEC_PER_MSEC
#define LABELS "{vm=\"web\",uuid=\"\",incarnation=\"4001-1844674407370\""
#define GUEST(family, event) "\npmcmod_vm_" family LABELS ",domain=\"guest\",event=\"" event "\""
#define IN_CACHE "\npmcmod_vm_llc_misses_total" LABELS ",llc=\"0\"} "

static const struct vm_filter everything;
static struct stream_header header;
static struct collector collector = { .model = &model, .header = &header, .filter = &everything };
static char text[1 << 16];

#define assert_has(part) ck_assert_msg(strstr(text, part), "no '%s'", part)
#define assert_lacks(part) ck_assert_msg(!strstr(text, part), "'%s'", part)

/* In small pieces, which end anywhere in a line. */
static void flush(uint32_t flags)
{
	struct exposition *exposition;
	struct snapshot *snapshot;
	size_t len = 0, n;

	header.topology = topology;
	ck_assert(stream_flush(flags));
	collector_close_interval(&collector);
	snapshot = collector_snapshot(&collector);
	exposition = exposition_new(snapshot, DIALECT_PROMETHEUS);
	snapshot_release(snapshot);
	while ((n = exposition_read(exposition, text + len, 7)))
		len += n;
	text[len] = '\0';
	exposition_free(exposition);
}

static void work(void)
{
	stream_counts(0, guest_of(1, 11, 0), VALUES(200, 100, 7, 50 * MS, 3));
}

TEST(a_gap_has_no_series_and_no_mark_afterwards)
{
	stream_begin();
	stream_vm(1, "web");
	work();
	flush(0);
	assert_has(GUEST("events_total", "cycles") "} 200\n");
	assert_has(GUEST("event_coverage_ratio", "cycles") "} 1\n");
	assert_lacks("event_inexact");

	work();
	flush(PMC_MARKER_PMU_TAKEN);
	assert_lacks(GUEST("events_total", "cycles"));
	assert_lacks(IN_CACHE);
	assert_has(GUEST("event_inexact",
			 "cycles") ",state=\"not counted\",reason=\"PMU taken\"} 1\n");
	assert_has(GUEST("events_total", "exits") "} 6\n");
	assert_has("{state=\"void\"} 1\n");

	work();
	flush(0);
	assert_has(GUEST("events_total", "cycles") "} 400\n");
	assert_has(IN_CACHE "14\n");
	assert_lacks("event_inexact");
	assert_has("pmcmod_vm_inexact_seconds_total" LABELS "} 1\n");
}

TEST(counts_without_an_owner_show)
{
	stream_begin();
	stream_vm(1, "web");
	work();
	stream_counts(0, (struct pmc_owner){ .kind = PMC_OWNER_UNATTRIBUTED, .domain = PMC_GUEST },
		      VALUES(9, 9, 9, 9));
	flush(0);
	assert_has(GUEST("event_inexact", "cycles") ",state=\"partial\"");
	assert_has("{owner=\"unattributed\",domain=\"guest\",event=\"cycles\"} 9\n");
	assert_has("{state=\"partial\"} 1\n");
}

TEST(an_event_that_cannot_be_counted_has_a_reason_and_no_series)
{
	stream_begin();
	list.events[MISSES].withheld[PMC_HOST] = "no \"counter\"";
	stream_vm(1, "web");
	work();
	flush(0);
	assert_has(
		"withheld{domain=\"host\",event=\"llc-misses\",reason=\"no \\\"counter\\\"\"} 1\n");
	assert_lacks("domain=\"host\",event=\"llc-misses\"}");
	assert_has(GUEST("events_total", "llc-misses") "} 7\n");
}

/* The misses alone have to wait for a counter. */
static void work_in_turns(uint64_t misses, uint64_t running, uint64_t waiting)
{
	stream_counts(0, guest_of(1, 11, 0), VALUES(0, 0, misses, running + waiting, 0, waiting));
}

static void begin_in_turns(void)
{
	choose_cpu("skx", 0);
	ck_assert_ptr_null(resolve("cycles,instructions,llc-misses", NULL));
	grant();
	list.layout.nr_waits = 1;
	list.layout.values[MISSES].wait = list.layout.nr_values;
	stream_begin_by(BY_VM);
	stream_vm(1, "web");
}

TEST(an_estimate_has_its_coverage)
{
	begin_in_turns();
	work_in_turns(100, 25 * MS, 75 * MS);
	flush(0);
	assert_has(GUEST("events_total", "llc-misses") "} 400\n");
	assert_has(IN_CACHE "400\n");
	assert_has(GUEST("event_coverage_ratio", "llc-misses") "} 0.25\n");
	assert_has(GUEST("event_inexact", "llc-misses") ",state=\"scaled\"} 1\n");

	work_in_turns(0, 0, MS);
	flush(0);
	assert_has(GUEST("events_total", "llc-misses") "} 400\n");
	assert_has(GUEST("event_coverage_ratio", "llc-misses") "} 0\n");
}

TEST(a_brief_guest_gets_its_estimate_at_its_end_and_no_zero_before)
{
	begin_in_turns();
	work_in_turns(10, MS, MS);
	flush(0);
	assert_lacks(GUEST("events_total", "llc-misses"));
	stream_vm_end(1);
	flush(0);
	flush(0);
	assert_has(GUEST("events_total", "llc-misses") "} 20\n");
}

TEST(counts_after_the_end_are_kept_and_strays_are_not)
{
	stream_needs = (struct vm_needs){ .filter = &everything, .keep = KEEP_NONE };
	stream_begin();
	stream_vm(1, "web");
	stream_vm_end(1);
	flush(0);
	work();
	flush(0);
	assert_has(GUEST("events_total", "cycles") "} 200\n");
	for (int second = 0; second < 3; second++)
		flush(0);
	ck_assert_uint_eq(model.vms.n, 0);

	work();
	flush(0);
	assert_has(GUEST("events_total", "cycles") "} 200\n");
	for (int second = 0; second < 300; second++)
		flush(0);
	ck_assert_uint_eq(model.vms.n + collector.n, 0);
}

TEST(two_vms_of_one_process_are_two_series)
{
	stream_begin();
	stream_vm(1, "web");
	stream_vm(101, "web");
	flush(0);
	assert_has("running" LABELS "} 1\n");
	assert_has("running{vm=\"web\",uuid=\"\",incarnation=\"4001-1844674407370-101\"} 1\n");
}

TEST(a_vm_that_may_be_a_chosen_one_has_upper_bounds)
{
	struct vm_filter web = { 0 };

	ck_assert_ptr_null(vm_filter_add(&web, "web"));
	collector.filter = &web;
	stream_begin();
	stream_vm(1, NULL);
	stream_vm(2, "db");
	work();
	flush(0);
	assert_has("event=\"cycles\"} 200\n");
	assert_has("event=\"cycles\",state=\"upper bound\"");
	assert_lacks("\"db\"");
	vm_filter_free(&web);
}

TEST(a_long_name_is_cut_and_stays_text)
{
	char *name = xasprintf("%0251d\xc3\xa9 and so on", 0);
	char *escaped = exposition_escape(name);

	ck_assert_str_eq(escaped + 250, "0...");
	free(escaped);
	free(name);
}

static const struct {
	const char *accept;
	enum dialect dialect;
} accepts[] = {
	{ NULL, DIALECT_PROMETHEUS },
	{ "*/*", DIALECT_PROMETHEUS },
	{ ";,;q=,", DIALECT_PROMETHEUS },
	{ " Application/OpenMetrics-Text ", DIALECT_OPENMETRICS },
	{ "application/openmetrics-text; Q=0", DIALECT_PROMETHEUS },
	{ "application/openmetrics-text;q=0.3, text/plain;q=0.25", DIALECT_OPENMETRICS },
	{ "application/openmetrics-text;version=1.0.0;q=0.9,text/plain", DIALECT_PROMETHEUS },
};

LOOP_TEST(the_client_chooses_the_dialect, ARRAY_SIZE(accepts))
{
	ck_assert_int_eq(dialect_for(accepts[_i].accept), accepts[_i].dialect);
}

static const struct {
	const char *typed, *host, *port;
} endpoints[] = {
	{ NULL, "127.0.0.1", "9770" },
	{ " 80 ", "127.0.0.1", "80" },
	{ "10.0.0.1", "10.0.0.1", "9770" },
	{ "mgmt : 80", "mgmt", "80" },
	{ ":80", "", "80" },
	{ "[::1]:80", "::1", "80" },
	{ "[::1]", "::1", "9770" },
	{ "", NULL, NULL },
	{ "-1", NULL, NULL },
	{ "::1", NULL, NULL },
	{ "[]:80", NULL, NULL },
	{ "[::1]80", NULL, NULL },
	{ "mgmt:", NULL, NULL },
	{ "http://mgmt", NULL, NULL },
};

LOOP_TEST(where_to_listen, ARRAY_SIZE(endpoints))
{
	struct endpoint endpoint;
	char *error = endpoint_parse(&endpoint, endpoints[_i].typed);

	if (endpoints[_i].host) {
		ck_assert_ptr_null(error);
		ck_assert_str_eq(endpoint.host, endpoints[_i].host);
		ck_assert_str_eq(endpoint.port, endpoints[_i].port);
	} else {
		assert_contains(error, "--listen takes");
	}
	free(error);
}
