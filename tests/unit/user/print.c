// SPDX-License-Identifier: GPL-2.0-only
/* The formats, to the byte, in the C locale and in one with a decimal comma. */
#include <locale.h>
#include <math.h>

#include "print/footnotes.h"
#include "print/print.h"
#include "tests/unit/support/stream.h"
#include "tests/unit/support/unit.h"
#include "util/text.h"

static const char *const locales[] = { "C", "fr_FR.UTF-8" };

static void play(int locale, const char *name)
{
	ck_assert_ptr_nonnull(setlocale(LC_ALL, locales[locale]));
	ck_assert_str_eq(localeconv()->decimal_point, locale ? "," : ".");

	stream_begin();
	stream_vm(7, name);
	stream_counts(0, guest_of(7, 10, 0), VALUES(3000000, 4500000, 9000, 500000000, 2500));
	stream_counts(0, thread_of(7, 10, 0), VALUES(1000000, 8, 3000, 2000000));
	stream_flush(0);
}

static const char *printed(view_fn *view, enum span span)
{
	struct report *report;
	static char *text;
	size_t size;
	FILE *out;

	free(text);
	out = open_memstream(&text, &size);
	report = stream_report(span, false);
	report->what = "'it'";
	view(&(struct output){ out, ";", false }, report);
	fclose(out);
	return text;
}

static void check_decimal(double value, int places)
{
	char ours[NUMBER_SIZE], printfs[NUMBER_SIZE];

	snprintf(printfs, sizeof(printfs), "%.*f", places, value);
	if (strcmp(format_decimal(ours, value, places), printfs) != 0)
		ck_abort_msg("%a: %s, not %s", value, ours, printfs);
}

/* At each size, and at and beside the values that are half way between two results. */
LOOP_TEST(decimals_are_rounded_as_by_printf, 9)
{
	static const double odd[] = { 0, -0.0, -1.5, 1e30, INFINITY, NAN };

	for (size_t i = 0; i < ARRAY_SIZE(odd); i++)
		check_decimal(odd[i], _i);
	for (int i = 0; i < 5000; i++) {
		double any = ldexp(drand48(), i % 80 - 25);
		double half = (floor(any) + 0.5) / pow(10, _i);

		check_decimal(any, _i);
		check_decimal(half, _i);
		check_decimal(nextafter(half, 0), _i);
		check_decimal(nextafter(half, INFINITY), _i);
	}
}

LOOP_TEST(table, ARRAY_SIZE(locales))
{
	play(_i, "数据库");
	ck_assert_str_eq(
		printed(view_table, SPAN_TOTAL),
		"Totals over 1.000 s\n"
		"VM       pid  vCPUs  CPU-ms  wait-ms  RSS     cycles  instructions   IPC  llc-misses  MPKI    LLC%  exits/s  host%\n"
		"数据库  4007      1     500        -    -  3,000,000     4,500,000  1.50       9,000  2.00  75.0@0    2,500   25.0\n"
		"(host)     -      -       0        -    -          0             0     -           0     -       -        -      -\n"
		"(idle)     -      -       0        -    -          0             0     -           0     -       -        -      -\n");
}

LOOP_TEST(csv, ARRAY_SIZE(locales))
{
	play(_i, "web");
	ck_assert_str_eq(
		printed(view_csv, SPAN_INTERVAL),
		"time,interval_ns,final,kind,vm,vm_id,uuid,pid,vcpus,vcpu,"
		"guest:cycles,guest:instructions,guest:llc-misses,guest:task-clock,guest:exits,"
		"host:cycles,host:instructions,host:llc-misses,host:task-clock,host:exits,"
		"ipc,llc-mpki,llc-miss-ratio,exits-per-second,host-share,uncounted_ns,quality,wait_ns,resident_bytes,llc_share,"
		"exit_reasons,halt_poll_ns,nodes,sibling_busy_estimate,llc_occupancy_bytes,"
		"memory_bytes_per_second,local_memory_bytes_per_second,id,cgroup,labels\n"
		"1.000,1000000000,false,vm,web,7,,4007,1,,3000000,4500000,9000,500000000,2500,"
		"1000000,8,3000,2000000,0,1.500000,2.000000,,2500.000000,0.250000,0,,,,0=0.750000,,,,,,,,,,\n"
		"1.000,1000000000,false,host,,,,,,,0,0,0,0,0,0,0,0,0,0,,,,,,0,,,,,,,,,,,,,,\n"
		"1.000,1000000000,false,idle,,,,,,,0,0,0,0,0,0,0,0,0,0,,,,,,0,,,,,,,,,,,,,,\n");
}

LOOP_TEST(json, ARRAY_SIZE(locales))
{
	play(_i, "web");
	assert_contains(
		printed(view_json, SPAN_TOTAL),
		"{\"time\":1.000,\"interval_ns\":1000000000,\"final\":true,\"kind\":\"vm\","
		"\"vm\":\"web\",\"vm_id\":7,\"uuid\":null,\"pid\":4007,\"vcpus\":1,\"uncounted_ns\":0,"
		"\"guest\":{\"cycles\":3000000,\"instructions\":4500000,\"llc-misses\":9000,"
		"\"task-clock\":500000000,\"exits\":2500},"
		"\"host\":{\"cycles\":1000000,\"instructions\":8,\"llc-misses\":3000,"
		"\"task-clock\":2000000,\"exits\":0},"
		"\"metrics\":{\"ipc\":1.500000,\"llc-mpki\":2.000000,\"llc-miss-ratio\":null,"
		"\"exits-per-second\":2500.000000,\"host-share\":0.250000},\"quality\":{},"
		"\"wait_ns\":null,\"resident_bytes\":null,\"llc_share\":{\"0\":0.750000}}\n");
}

TEST(every_format_marks_doubt)
{
	play(0, "web");
	stream_flush(PMC_MARKER_PMU_TAKEN);

	assert_contains(printed(view_table, SPAN_TOTAL), ">=4,500,000    -");
	assert_contains(printed(view_table, SPAN_TOTAL), "\n>= partial: PMU taken\n");
	assert_contains(printed(view_table, SPAN_INTERVAL), "\nn/c not counted: PMU taken\n");
	assert_contains(printed(view_csv, SPAN_INTERVAL),
			",1,,,,,0,0,,,,0,0,,,,0.000000,,0,guest:cycles not counted (PMU taken) | ");
	assert_contains(printed(view_json, SPAN_INTERVAL), "\"guest\":{\"cycles\":null,");
	assert_contains(
		printed(view_json, SPAN_TOTAL),
		"\"quality\":{\"guest\":{\"cycles\":{\"state\":\"partial\",\"reason\":\"PMU taken\"},");
}

static const struct {
	const char *name, *table, *csv, *json;
} names[] = {
	{ "a\"b", "\na\"b ", ",\"a\"\"b\",", "\"a\\\"b\"" },
	{ "a,b", "\na,b ", ",\"a,b\",", "\"a,b\"" },
	{ "a\\b", "\na\\b ", ",a\\b,", "\"a\\\\b\"" },
	{ "a\nb", "\na\\x0ab ", ",\"a\nb\",", "\"a\\u000ab\"" },
	{ "\033[2J", "\n\\x1b[2J ", ",\\x1b[2J,", "\"\\u001b[2J\"" },
	{ "\xc2\x9b", "\n\\xc2\\x9b ", ",\\xc2\\x9b,", "\"\\u009b\"" },
	{ "=1+1", "\n=1+1 ", ",'=1+1,", "\"=1+1\"" },
	{ " @x", "\n @x ", ",' @x,", "\" @x\"" },
	{ "a\xff", "\na\\xff ", ",a\\xff,", "\"a\\\\xff\"" },
	{ "\xc0\xaf", "\n\\xc0\\xaf ", ",\\xc0\\xaf,", "\"\\\\xc0\\\\xaf\"" },
	{ "é\xe2\x82", "\né\\xe2\\x82 ", ",é\\xe2\\x82,", "\"é\\\\xe2\\\\x82\"" },
	{ "%s%n", "\n%s%n ", ",%s%n,", "\"%s%n\"" },
};

LOOP_TEST(names_stay_text, ARRAY_SIZE(names))
{
	play(0, names[_i].name);
	assert_contains(printed(view_table, SPAN_TOTAL), names[_i].table);
	assert_contains(printed(view_csv, SPAN_TOTAL), names[_i].csv);
	assert_contains(printed(view_json, SPAN_TOTAL), names[_i].json);
}

/* On Sandy Bridge the six events of FLOPs take two turns. */
static void play_flops(int locale, enum grouping grouping)
{
	uint64_t values[MAX_VALUES] = { 1000000000, 42 };
	struct pmc_owner owner = guest_of(7, 10, 0);

	ck_assert_ptr_nonnull(setlocale(LC_ALL, locales[locale]));
	choose_cpu("snb", 0);
	list.layout.merged = grouping != BY_VM;
	ck_assert_ptr_null(resolve("task-clock,cpu/event=0xc0,name=a;b/", "flops"));
	grant();
	stream_begin_by(grouping);
	stream_vm(7, "web");

	strcpy(owner.comm, "=x;\033");
	values[grouping == BY_VM ? 6 : 5] = 1000;
	/* The first turn has a quarter of the time. */
	for (unsigned int i = 0; i < list.layout.nr_values; i++) {
		const struct value_info *value = &list.layout.values[i];

		if (value->wait && value->turns[PMC_GUEST] != 3)
			values[value->wait] = value->turns[PMC_GUEST] == 1 ? 750000000 : 250000000;
	}
	stream_counts(0, owner, values);
	stream_flush(0);
}

LOOP_TEST(an_estimate_has_its_coverage_and_caveat, ARRAY_SIZE(locales))
{
	play_flops(_i, BY_VM);
	assert_contains(printed(view_table, SPAN_TOTAL), " 42  ~4,000 (25%)  ~4,000 (25%) ");
	assert_contains(printed(view_table, SPAN_TOTAL), "\n~ scaled: events were multiplexed");
	assert_contains(printed(view_table, SPAN_TOTAL),
			"\nflops, flops-per-second: this CPU counts operations as they are issued");
	assert_contains(printed(view_csv, SPAN_TOTAL), ",\"guest:a;b\",");
	assert_contains(printed(view_csv, SPAN_TOTAL),
			" | flops scaled 25.00% | flops caveat (this CPU");
	assert_contains(
		printed(view_json, SPAN_TOTAL),
		"\"flops\":4000,\"flops-per-second\":4000.000000},\"caveats\":{\"flops\":\"this CPU");
	assert_contains(printed(view_json, SPAN_TOTAL),
			"\"metrics\":{\"flops\":{\"state\":\"scaled\",\"coverage\":0.250000}");
}

LOOP_TEST(stat, ARRAY_SIZE(locales))
{
	play_flops(_i, BY_NOTHING);
	assert_contains(
		printed(view_stat, SPAN_TOTAL),
		"\n Counts for 'it':\n\n"
		"          1,000.00 msec task-clock                        #    1.000 CPUs utilized\n"
		"                42      a;b                               #   42.000 /sec\n");
	assert_contains(
		printed(view_stat, SPAN_TOTAL),
		"\n            ~4,000      FP_COMP_OPS_EXE.SSE_SCALAR_DOUBLE #   ~4.000 K/sec                     (25.00%)\n");
	assert_contains(printed(view_stat, SPAN_TOTAL), " ~4,000      flops   ");
	assert_contains(
		printed(view_json, SPAN_TOTAL),
		"\"kind\":\"all\",\"uncounted_ns\":0,\"counts\":{\"task-clock\":1000000000,\"a;b\":42,");
	assert_contains(printed(view_json, SPAN_TOTAL), "\"quality\":{\"counts\":{\"SIMD_FP");
}

LOOP_TEST(stats_fields_are_perfs_and_names_stay_text, ARRAY_SIZE(locales))
{
	play_flops(_i, BY_THREAD);
	ck_assert_ptr_nonnull(freopen("/dev/null", "w", stderr));
	assert_contains(
		printed(view_separated, SPAN_INTERVAL),
		"     1.000000000;\"'=x;\\x1b-10\";1000.00;msec;task-clock;1000000000;100.00;1.000;CPUs utilized\n"
		"     1.000000000;\"'=x;\\x1b-10\";42;;\"a;b\";1000000000;100.00;42.000;/sec\n");
	assert_contains(printed(view_separated, SPAN_INTERVAL),
			";4000;;FP_COMP_OPS_EXE.SSE_SCALAR_DOUBLE;250000000;25.00;4.000;K/sec\n");
	assert_contains(printed(view_separated, SPAN_TOTAL), "-10\";;;;;;4000;flops\n");
	assert_contains(printed(view_stat, SPAN_TOTAL), "\n=x;\\x1b-10 ");
	assert_contains(printed(view_csv, SPAN_TOTAL), ",thread,,4007,10,\"'=x;\\x1b\",,");
}

TEST(shares_say_when_they_are_not_of_all_misses)
{
	play(0, "web");
	topology.cuts_an_llc = true;
	assert_contains(printed(view_csv, SPAN_TOTAL),
			"llc_share caveat (of the misses on the CPUs of -C");
	list.layout.values[MISSES].turns[PMC_HOST] = 0;
	assert_contains(printed(view_table, SPAN_TOTAL), "\nLLC%: of the guests' misses alone");
	assert_contains(printed(view_json, SPAN_TOTAL),
			"\"caveats\":{\"llc_share\":\"of the guests'");
}

/* A recording may say anything of why an event was not counted. */
TEST(a_note_stays_text)
{
	struct notes notes = { 0 };
	char *text;
	size_t len;
	FILE *out = open_memstream(&text, &len);

	notes_add(&notes, xstrdup("not counted: \033[2J"));
	notes_print(out, &notes);
	fclose(out);
	ck_assert_str_eq(text, "not counted: \\x1b[2J\n");
	notes_free(&notes);
	free(text);
}
