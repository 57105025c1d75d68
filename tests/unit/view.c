// SPDX-License-Identifier: GPL-2.0-only
/* The formats, to the byte, in the C locale and in one with a decimal comma. */
#include <locale.h>

#include "stream.h"
#include "unit.h"
#include "view/view.h"

static const char *const locales[] = { "C", "fr_FR.UTF-8" };

static void play(int locale, const char *name)
{
	ck_assert_ptr_nonnull(setlocale(LC_ALL, locales[locale]));
	ck_assert_str_eq(localeconv()->decimal_point, locale ? "," : ".");

	stream_begin();
	stream_vm(7, name);
	stream_counts(0, guest_of(7, 10, 0),
		      VALUES(3000000, 4500000, 9000, 500000000, 2500));
	stream_counts(0, thread_of(7, 10, 0), VALUES(1000000, 8, 1, 2000000));
	stream_flush(0);
}

static const char *printed(view_fn *view, enum span span)
{
	static char *text;
	size_t size;
	FILE *out;

	free(text);
	out = open_memstream(&text, &size);
	view(out, stream_report(span, false), true);
	fclose(out);
	return text;
}

LOOP_TEST(table, ARRAY_SIZE(locales))
{
	play(_i, "数据库");
	ck_assert_str_eq(
		printed(view_table, SPAN_TOTAL),
		"Totals over 1.000 s\n"
		"VM       pid  vCPUs  CPU-ms     cycles  instructions   IPC  llc-misses  MPKI  exits/s  host%\n"
		"数据库  4007      1     500  3,000,000     4,500,000  1.50       9,000  2.00    2,500   25.0\n"
		"(host)     -      -       0          0             0     -           0     -        -      -\n"
		"(idle)     -      -       0          0             0     -           0     -        -      -\n");
}

LOOP_TEST(csv, ARRAY_SIZE(locales))
{
	play(_i, "web");
	ck_assert_str_eq(
		printed(view_csv, SPAN_INTERVAL),
		"time,interval_ns,final,kind,vm,vm_id,uuid,pid,vcpus,vcpu,"
		"guest:cycles,guest:instructions,guest:llc-misses,guest:task-clock,guest:exits,"
		"host:cycles,host:instructions,host:llc-misses,host:task-clock,host:exits,"
		"ipc,llc-mpki,llc-miss-ratio,exits-per-second,host-share,uncounted_ns,quality\n"
		"1.000,1000000000,false,vm,web,7,,4007,1,,3000000,4500000,9000,500000000,2500,"
		"1000000,8,1,2000000,0,1.500000,2.000000,,2500.000000,0.250000,0,\n"
		"1.000,1000000000,false,host,,,,,,,0,0,0,0,0,0,0,0,0,0,,,,,,0,\n"
		"1.000,1000000000,false,idle,,,,,,,0,0,0,0,0,0,0,0,0,0,,,,,,0,\n");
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
		"\"host\":{\"cycles\":1000000,\"instructions\":8,\"llc-misses\":1,"
		"\"task-clock\":2000000,\"exits\":0},"
		"\"metrics\":{\"ipc\":1.500000,\"llc-mpki\":2.000000,\"llc-miss-ratio\":null,"
		"\"exits-per-second\":2500.000000,\"host-share\":0.250000},\"quality\":{}}\n");
}

TEST(every_format_marks_doubt)
{
	play(0, "web");
	stream_flush(PMC_MARKER_PMU_TAKEN);

	assert_contains(printed(view_table, SPAN_TOTAL), ">=4,500,000    -");
	assert_contains(printed(view_table, SPAN_TOTAL),
			"\n>= partial: PMU taken\n");
	assert_contains(printed(view_table, SPAN_INTERVAL),
			"\nn/c not counted: PMU taken\n");
	assert_contains(
		printed(view_csv, SPAN_INTERVAL),
		",1,,,,,0,0,,,,0,0,,,,0.000000,,0,guest:cycles not counted (PMU taken) | ");
	assert_contains(printed(view_json, SPAN_INTERVAL),
			"\"guest\":{\"cycles\":null,");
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
	{ "é\xe2\x82", "\né\\xe2\\x82 ", ",é\\xe2\\x82,",
	  "\"é\\\\xe2\\\\x82\"" },
	{ "%s%n", "\n%s%n ", ",%s%n,", "\"%s%n\"" },
};

LOOP_TEST(names_stay_text, ARRAY_SIZE(names))
{
	play(0, names[_i].name);
	assert_contains(printed(view_table, SPAN_TOTAL), names[_i].table);
	assert_contains(printed(view_csv, SPAN_TOTAL), names[_i].csv);
	assert_contains(printed(view_json, SPAN_TOTAL), names[_i].json);
}
