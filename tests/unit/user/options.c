// SPDX-License-Identifier: GPL-2.0-only
/* The command line. */
#include <unistd.h>

#include "cmd/commands.h"
#include "tests/unit/support/unit.h"

static struct options *options;

/* "|" separates arguments. */
static char *parse(const char *line)
{
	static char copy[256], *argv[32];
	static const struct cmd *cmd;
	char *rest = copy;
	int argc = 0;

	snprintf(copy, sizeof(copy), "pmcread|%s", line);
	while (rest)
		argv[argc++] = strsep(&rest, "|");
	argv[argc] = NULL;
	if (options)
		cmd_free(cmd, options);
	cmd = !strcmp(argv[1], "stat") ? &cmd_stat : !strcmp(argv[1], "dump") ? &cmd_dump : &cmd_vm;
	return cmd == &cmd_vm ? cmd_parse(cmd, argc, argv, &options) :
				cmd_parse(cmd, argc - 1, argv + 1, &options);
}

static const struct {
	const char *line, *error;
} mistakes[] = {
	{ "--vm|--bogus", "unknown option '--bogus'" },
	{ "--vm|-zx", "unknown option '-zx'" },
	{ "--vm|-e", "no value after '-e'" },
	{ "--vm|-I|0", "from 10 to" },
	{ "--vm|-I|1s", "not '1s'" },
	{ "--vm|-I|-5", "not '-5'" },
	{ "--vm|-I|99999999999999999999999", "milliseconds" },
	{ "--vm|--format|xml", "choose table, csv or json" },
	{ "--vm|-C|3-1", "such as 0,3-7" },
	{ "--vm|-C|1,,2", "such as" },
	{ "--vm|-C|8192", "such as" },
	{ "--vm|-m|1G", "up to 64M" },
	{ "--vm|-m|", "number of pages" },
	{ "--vm|pid:abc", "not a process id" },
	{ "--vm|pid:4294967297", "not a process id" },
	{ "--vm|uuid:1234", "not a UUID" },
	{ "--vm| ", "not the name of a VM" },
	{ "--vm|--pmu|perf", "choose auto, direct or shared" },
	{ "--vm|--", "no COMMAND" },
	{ "--vm|-p|1", "unknown option '-p'; see pmcread --vm --help" },
	{ "stat|--per-vcpu", "see pmcread stat --help" },
	{ "stat|-p|1,x", "-p takes up to 1024 ids" },
	{ "stat|-t| ", "-t takes" },
	{ "stat|-a|-p|1", "-a counts every task" },
	{ "stat|-r|0|true", "from 1 to 1000" },
	{ "stat|-r|2", "repeats a COMMAND" },
	{ "stat|-r|2|-I|100|true", "or -I" },
	{ "stat|-r|2|--per-thread|true", "other threads" },
	{ "stat|--per-cpu|--per-cgroup", "choose one of" },
	{ "stat|-x,|--format|csv", "drop one" },
	{ "stat|-x|", "needs a separator" },
	{ "dump|-c|127", "from 128 to 2147483647" },
	{ "dump|-F|50001", "from 1 to 50000" },
	{ "dump|-c|999|-F|99", "drop one" },
	{ "dump|--vm|-p|1", "drop one" },
	{ "dump|--format|csv", "choose text or json" },
	{ "dump|--type|sample,bogus", "--type takes" },
	{ "dump|--type| Counts", "--also-count" },
	{ "dump|-e|r1,r2,r3,r4,r5|-e|r6,r7,r8,r9,ra", "the limit is 9" },
	{ "dump|-I|100", "see pmcread dump --help" },
	{ "stat|-M|,", "needs the name of a metric" },
};

LOOP_TEST(mistakes_are_named, ARRAY_SIZE(mistakes))
{
	char *error = parse(mistakes[_i].line);

	assert_contains(error, mistakes[_i].error);
	free(error);
}

TEST(defaults)
{
	ck_assert_ptr_null(parse("--vm"));
	ck_assert_uint_eq(options->interval_ms, 1000);
	ck_assert(options->format == FORMAT_TABLE);
	ck_assert_str_eq(options->events.events[2].name, "llc-misses");

	ck_assert_ptr_null(parse("--vm|--|sleep|-I|5"));
	ck_assert_uint_eq(options->interval_ms, 0);
	ck_assert_str_eq(options->command[1], "-I");
}

TEST(the_usual_frequency_is_out_of_step_with_every_tick)
{
	ck_assert_ptr_null(parse("dump|-a"));
	ck_assert_uint_eq(options->events.sampling.frequency, 997);
}

TEST(order_case_and_spaces_do_not_matter)
{
	ck_assert_ptr_null(
		parse("-I| 250 |web|--format= JSON\r|--vm=db|-C|0, 3 - 5\n|PID: 77|-m|300k"));
	ck_assert_uint_eq(options->interval_ms, 250);
	ck_assert(options->format == FORMAT_JSON);
	ck_assert_uint_eq(options->cpus.bits[0], 0x39);
	ck_assert_uint_eq(options->ring_size, 524288);
	ck_assert_uint_eq(options->filter.n, 3);
	ck_assert_uint_eq(options->filter.terms[2].pid, 77);

	ck_assert_ptr_null(parse("--vm|-m|3"));
	ck_assert_uint_eq(options->ring_size, 4 * sysconf(_SC_PAGESIZE));
}

TEST(stats_command_needs_no_dashes_and_keeps_its_options)
{
	ck_assert_ptr_null(parse("stat|-x|\\t|ls|--help|-p"));
	ck_assert(!options->help && counts_command(options));
	ck_assert_str_eq(options->command[2], "-p");

	ck_assert_ptr_null(parse("stat|-p|7 8\n9,|-t|10|sleep|1"));
	ck_assert_uint_eq(options->pids.n, 3);
	ck_assert(has_targets(options) && !counts_command(options));
}

TEST(an_event_can_sample_and_be_counted)
{
	ck_assert_ptr_null(parse("dump|-e|cycles,cycles|--also-count|cycles|ls|-g"));
	ck_assert_uint_eq(options->events.n, 2);
	ck_assert(options->events.events[0].samples && !options->events.events[1].samples);
	ck_assert(counts_command(options) && !options->events.sampling.stacks);

	ck_assert_ptr_null(parse("dump|--vm=web|sleep|1"));
	ck_assert(options->filter.n == 1 && !has_targets(options));
}
