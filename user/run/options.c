// SPDX-License-Identifier: GPL-2.0-only
/* The command line. */
#include <ctype.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "dump/dump.h"
#include "options.h"
#include "util/util.h"

#define MIN_INTERVAL_MS 10
#define MAX_INTERVAL_MS 86400000
#define MAX_RUNS 1000
#define MAX_COMPRESSION 22
#define USUAL_FLIGHT_SIZE (64ULL << 20)
#define MAX_FLIGHT_SIZE (64ULL << 30)

#define COUNTING (COMMAND_VM | COMMAND_STAT)
#define SAMPLING COMMANDS_SAMPLING
#define READING (COUNTING | COMMAND_DUMP)
#define RUNNING (COUNTING | SAMPLING)
#define TARGETED (COMMAND_STAT | SAMPLING)
#define EVERY (RUNNING | COMMAND_LIST | COMMAND_DOCTOR)

enum {
	OPT_OPERAND = 1,
	OPT_VM = 256,
	OPT_PER_VCPU,
	OPT_LISTEN,
	OPT_USER,
	OPT_PER_THREAD,
	OPT_PER_CGROUP,
	OPT_FORMAT,
	OPT_PMU,
	OPT_EVENTS_DIR,
	OPT_CPU_MODEL,
	OPT_COUNT,
	OPT_TYPE,
	OPT_SWITCHES,
	OPT_EXITS,
	OPT_REGISTERS,
	OPT_RAW,
	OPT_OVERWRITE,
	OPT_TO,
};

/* One whose value is a letter has that as its short form. */
static const struct {
	unsigned int commands;
	struct option option;
} known[] = {
	{ EVERY | COMMAND_EXPORT, { "help", no_argument, NULL, 'h' } },
	{ EVERY & ~COMMAND_RECORD,
	  { "format", required_argument, NULL, OPT_FORMAT } },
	{ EVERY & ~COMMAND_DOCTOR,
	  { "events-dir", required_argument, NULL, OPT_EVENTS_DIR } },
	{ RUNNING, { "event", required_argument, NULL, 'e' } },
	{ COUNTING | COMMAND_RECORD,
	  { "metrics", required_argument, NULL, 'M' } },
	{ COUNTING, { "interval-print", required_argument, NULL, 'I' } },
	{ COMMAND_RECORD, { "interval", required_argument, NULL, 'I' } },
	{ READING | COMMAND_EXPORT, { "input", required_argument, NULL, 'i' } },
	{ RUNNING | COMMAND_EXPORT,
	  { "output", required_argument, NULL, 'o' } },
	{ RUNNING, { "all-cpus", no_argument, NULL, 'a' } },
	{ RUNNING | COMMAND_EXPORT, { "cpu", required_argument, NULL, 'C' } },
	{ RUNNING, { "mmap-pages", required_argument, NULL, 'm' } },
	{ RUNNING | COMMAND_DOCTOR,
	  { "pmu", required_argument, NULL, OPT_PMU } },
	{ COMMAND_VM | SAMPLING | COMMAND_EXPORT,
	  { "vm", optional_argument, NULL, OPT_VM } },
	{ COMMAND_VM, { "per-vcpu", no_argument, NULL, OPT_PER_VCPU } },
	{ COMMAND_SERVE, { "help", no_argument, NULL, 'h' } },
	{ COMMAND_SERVE, { "event", required_argument, NULL, 'e' } },
	{ COMMAND_SERVE, { "metrics", required_argument, NULL, 'M' } },
	{ COMMAND_SERVE,
	  { "events-dir", required_argument, NULL, OPT_EVENTS_DIR } },
	{ COMMAND_SERVE, { "interval", required_argument, NULL, 'I' } },
	{ COMMAND_SERVE, { "input", required_argument, NULL, 'i' } },
	{ COMMAND_SERVE, { "output", required_argument, NULL, 'o' } },
	{ COMMAND_SERVE, { "textfile", required_argument, NULL, 'o' } },
	{ COMMAND_SERVE, { "cpu", required_argument, NULL, 'C' } },
	{ COMMAND_SERVE, { "mmap-pages", required_argument, NULL, 'm' } },
	{ COMMAND_SERVE, { "pmu", required_argument, NULL, OPT_PMU } },
	{ COMMAND_SERVE, { "vm", optional_argument, NULL, OPT_VM } },
	{ COMMAND_SERVE, { "per-vcpu", no_argument, NULL, OPT_PER_VCPU } },
	{ COMMAND_SERVE, { "listen", required_argument, NULL, OPT_LISTEN } },
	{ COMMAND_SERVE, { "user", required_argument, NULL, OPT_USER } },
	{ TARGETED | COMMAND_EXPORT, { "pid", required_argument, NULL, 'p' } },
	{ TARGETED | COMMAND_EXPORT, { "tid", required_argument, NULL, 't' } },
	{ COMMAND_STAT, { "per-thread", no_argument, NULL, OPT_PER_THREAD } },
	{ COMMAND_STAT, { "per-cpu", no_argument, NULL, 'A' } },
	{ COMMAND_STAT, { "no-aggr", no_argument, NULL, 'A' } },
	{ COMMAND_STAT, { "per-cgroup", no_argument, NULL, OPT_PER_CGROUP } },
	{ COMMAND_STAT, { "repeat", required_argument, NULL, 'r' } },
	{ COMMAND_STAT, { "detailed", no_argument, NULL, 'd' } },
	{ COMMAND_STAT, { "field-separator", required_argument, NULL, 'x' } },
	{ SAMPLING, { "period", required_argument, NULL, 'c' } },
	{ SAMPLING, { "freq", required_argument, NULL, 'F' } },
	{ SAMPLING, { "stacks", no_argument, NULL, 'g' } },
	{ SAMPLING, { "also-count", required_argument, NULL, OPT_COUNT } },
	{ SAMPLING, { "switches", no_argument, NULL, OPT_SWITCHES } },
	{ SAMPLING, { "exits", no_argument, NULL, OPT_EXITS } },
	{ SAMPLING, { "registers", no_argument, NULL, OPT_REGISTERS } },
	{ SAMPLING, { "raw", no_argument, NULL, OPT_RAW } },
	{ COMMAND_RECORD, { "zstd", optional_argument, NULL, 'z' } },
	{ COMMAND_RECORD,
	  { "overwrite", optional_argument, NULL, OPT_OVERWRITE } },
	{ COMMAND_DUMP, { "type", required_argument, NULL, OPT_TYPE } },
	{ COMMAND_LIST, { "cpu", required_argument, NULL, OPT_CPU_MODEL } },
	{ COMMAND_EXPORT, { "to", required_argument, NULL, OPT_TO } },
	PROFILE_OPTIONS,
};

/* What getopt_long() takes, for one command. */
struct syntax {
	struct option longs[ARRAY_SIZE(known) + 1];
	char shorts[3 * ARRAY_SIZE(known) + 3];
};

/* The first operand of those with targets begins COMMAND; the others' may stand anywhere. */
static void make_syntax(struct syntax *syntax, enum command_id id)
{
	struct option *next = syntax->longs;
	char *letter = syntax->shorts;

	*syntax = (struct syntax){ 0 };
	*letter++ = id & TARGETED ? '+' : '-';
	*letter++ = ':';
	for (size_t i = 0; i < ARRAY_SIZE(known); i++) {
		const struct option *option = &known[i].option;

		if (!(known[i].commands & id))
			continue;
		*next++ = *option;
		if (option->val < OPT_VM)
			*letter++ = (char)option->val;
		for (int n = 0; option->val < OPT_VM && n < option->has_arg;
		     n++)
			*letter++ = ':';
	}
}

static bool is_word(const char *text, const char *word)
{
	char *bare = trimmed(text, strlen(text));
	bool same = !strcasecmp(bare, word);

	free(bare);
	return same;
}

static char *parse_format(struct options *options, const char *text)
{
	options->format_given = true;
	if (is_word(text, "table") || is_word(text, "text"))
		options->format = FORMAT_TABLE;
	else if (is_word(text, "csv"))
		options->format = FORMAT_CSV;
	else if (is_word(text, "json"))
		options->format = FORMAT_JSON;
	else
		return xasprintf(
			"unknown format '%s'; choose table, csv or json", text);
	return NULL;
}

static char *parse_pmu(struct options *options, const char *text)
{
	if (is_word(text, "auto"))
		options->pmu_mode = PMC_PMU_AUTO;
	else if (is_word(text, "direct"))
		options->pmu_mode = PMC_PMU_DIRECT;
	else if (is_word(text, "shared"))
		options->pmu_mode = PMC_PMU_SHARED;
	else
		return xasprintf(
			"unknown --pmu '%s'; choose auto, direct or shared",
			text);
	return NULL;
}

static char *parse_interval(struct options *options, const char *text)
{
	if (parse_number(text, MIN_INTERVAL_MS, MAX_INTERVAL_MS,
			 &options->interval_ms))
		return NULL;
	return xasprintf("-I takes milliseconds from %d to %d, not '%s'",
			 MIN_INTERVAL_MS, MAX_INTERVAL_MS, text);
}

static char *parse_cpus(struct options *options, const char *text)
{
	options->cpus_given = true;
	if (cpus_parse(&options->cpus, text))
		return NULL;
	return xasprintf("-C takes a list such as 0,3-7, not '%s'", text);
}

/* With commas or white space between them, as pgrep and pidof print them. */
static char *parse_ids(struct id_list *list, int option, const char *text)
{
	char *copy = xstrdup(text), *rest = copy;
	unsigned int before = list->n;
	bool valid = true;
	uint64_t id;

	while (valid && rest) {
		const char *word = strsep(&rest, "," WHITE_SPACE);

		if (!*word)
			continue;
		valid = list->n < PMC_MAX_TARGETS &&
			parse_number(word, 1, INT32_MAX, &id);
		if (valid)
			list->ids[list->n++] = (uint32_t)id;
	}
	free(copy);
	if (valid && list->n > before)
		return NULL;
	return xasprintf("-%c takes up to %d ids, as in 4211,4300; not '%.40s'",
			 option, PMC_MAX_TARGETS, text);
}

static char *parse_runs(struct options *options, const char *text)
{
	if (parse_number(text, 1, MAX_RUNS, &options->runs))
		return NULL;
	return xasprintf("-r takes a number from 1 to %d, not '%s'", MAX_RUNS,
			 text);
}

static char *parse_rate(uint32_t *rate, int option, const char *text)
{
	uint32_t min = option == 'c' ? PMC_MIN_PERIOD : 1;
	uint32_t max = option == 'c' ? PMC_MAX_PERIOD : PMC_MAX_SAMPLE_RATE;
	uint64_t n;

	if (!parse_number(text, min, max, &n))
		return xasprintf("-%c takes a number from %u to %u, not '%s'",
				 option, min, max, text);
	*rate = (uint32_t)n;
	return NULL;
}

static uint32_t line_types_named(const char *word)
{
	uint32_t types = 0;

	if (is_word(word, "all"))
		return ALL_LINES;
	for (unsigned int i = 0; i < NR_LINE_TYPES; i++)
		if (line_names[i] && is_word(word, line_names[i]))
			types |= LINE(i);
	return types;
}

static char *parse_line_types(struct options *options, const char *text)
{
	char *copy = xstrdup(text), *rest = copy, *names = NULL, *error;
	bool valid = true;

	while (valid && rest) {
		const char *word = strsep(&rest, "," WHITE_SPACE);

		valid = !*word || line_types_named(word);
		options->line_types |= line_types_named(word);
	}
	free(copy);
	if (valid && options->line_types)
		return NULL;
	for (unsigned int i = 0; i < NR_LINE_TYPES; i++)
		if (line_names[i])
			append_item(&names, line_names[i]);
	error = xasprintf("--type takes a list of %s, or all; not '%s'", names,
			  text);
	free(names);
	return error;
}

/* As in perf, a tab may be spelled out. */
static char *parse_separator(struct options *options, const char *text)
{
	options->separator = strcmp(text, "\\t") != 0 ? text : "\t";
	return *text ? NULL : xstrdup("-x needs a separator, as in -x,");
}

static char *set_grouping(struct options *options, enum grouping grouping)
{
	if (options->grouping != BY_NOTHING && options->grouping != grouping)
		return xstrdup(
			"choose one of --per-thread, --per-cpu and --per-cgroup");
	options->grouping = grouping;
	return NULL;
}

static char *add_operand(struct options *options, const char *text)
{
	if (options->grouping == BY_VM)
		return vm_filter_add(&options->filter, text);
	options->patterns = grow(options->patterns, options->nr_patterns,
				 sizeof(*options->patterns));
	options->patterns[options->nr_patterns++] = text;
	return NULL;
}

/* With B, K, M or G; or else in @unit. */
static bool parse_size(const char *text, uint64_t unit, uint64_t max,
		       uint64_t *size)
{
	static const char units[] = "BKMG";
	char *number = trimmed(text, strlen(text));
	char *last = number + strlen(number) - !!*number;
	const char *suffix = strchr(units, toupper((unsigned char)*last));
	bool valid;

	if (suffix && *suffix) {
		unit = 1ULL << 10 * (suffix - units);
		*last = '\0';
	}
	valid = parse_number(number, 1, max / unit, size);
	free(number);
	if (valid)
		*size *= unit;
	return valid;
}

/* As in perf: pages unless there is a unit, rounded up to a power of two. */
static char *parse_ring_size(struct options *options, const char *text)
{
	uint64_t page = (uint64_t)sysconf(_SC_PAGESIZE), size;

	if (!parse_size(text, page, PMC_MAX_RING_SIZE, &size))
		return xasprintf(
			"-m takes a number of pages, or a size such as 512K, up to %uM; not '%s'",
			PMC_MAX_RING_SIZE >> 20, text);

	for (options->ring_size = (uint32_t)page; options->ring_size < size;)
		options->ring_size *= 2;
	return NULL;
}

static char *parse_flight_size(struct options *options, const char *text)
{
	options->flight_size = USUAL_FLIGHT_SIZE;
	if (!text ||
	    parse_size(text, 1 << 20, MAX_FLIGHT_SIZE, &options->flight_size))
		return NULL;
	return xasprintf(
		"--overwrite takes a size such as 256M, up to %lluG; not '%s'",
		MAX_FLIGHT_SIZE >> 30, text);
}

static char *parse_compression(struct options *options, const char *text)
{
	uint64_t level = 1;

	if (text && !parse_number(text, 1, MAX_COMPRESSION, &level))
		return xasprintf("-z takes a level from 1 to %d, not '%s'",
				 MAX_COMPRESSION, text);
	options->compression = (int)level;
	if (pmc_can_compress())
		return NULL;
	return xstrdup(
		"this pmcread was built without zstd; install libzstd-dev (apt) or libzstd-devel (dnf) and build it again, or drop -z");
}

/* Those that cannot be wrong. */
static void note_option(struct options *options, int option, const char *arg)
{
	options->help |= option == 'h';
	options->all_cpus |= option == 'a';
	options->events.sampling.stacks |= option == 'g';
	options->detailed += option == 'd';
	options->per_vcpu |= option == OPT_PER_VCPU;
	options->events.sampling.registers |= option == OPT_REGISTERS;
	options->events.sampling.raw |= option == OPT_RAW;
	options->side_band |= (option == OPT_SWITCHES ? PMC_SIDE_SWITCHES : 0) |
			      (option == OPT_EXITS ? PMC_SIDE_EXITS : 0);
	if (option == 'o')
		options->output = arg;
	else if (option == 'i')
		options->input = arg;
	else if (option == OPT_LISTEN)
		options->listen = arg;
	else if (option == OPT_USER)
		options->user = arg;
	else if (option == OPT_EVENTS_DIR)
		options->events_dir = arg;
	else if (option == OPT_CPU_MODEL)
		options->cpu_model = arg;
	else if (option == OPT_TO)
		options->export_to = arg;
}

static char *take_option(struct options *options, int option, const char *arg)
{
	if (is_profile_option(options, option))
		return profile_options_take(options, option, arg);
	switch (option) {
	case OPT_VM:
		options->grouping = BY_VM;
		return arg ? add_operand(options, arg) : NULL;
	case OPT_OPERAND:
		return add_operand(options, arg);
	case 'e':
		return (options->id & SAMPLING ? samplers_parse : events_parse)(
			&options->events, arg);
	case OPT_COUNT:
		return events_parse(&options->events, arg);
	case 'c':
		return parse_rate(&options->events.sampling.period, option,
				  arg);
	case 'F':
		return parse_rate(&options->events.sampling.frequency, option,
				  arg);
	case OPT_TYPE:
		return parse_line_types(options, arg);
	case 'M':
		return metrics_parse(&options->events, arg);
	case 'I':
		return parse_interval(options, arg);
	case OPT_FORMAT:
		return parse_format(options, arg);
	case 'C':
		return parse_cpus(options, arg);
	case 'm':
		return parse_ring_size(options, arg);
	case 'z':
		return parse_compression(options, arg);
	case OPT_OVERWRITE:
		return parse_flight_size(options, arg);
	case OPT_PMU:
		return parse_pmu(options, arg);
	case 'p':
		return parse_ids(&options->pids, option, arg);
	case 't':
		return parse_ids(&options->tids, option, arg);
	case 'r':
		return parse_runs(options, arg);
	case 'x':
		return parse_separator(options, arg);
	case OPT_PER_THREAD:
		return set_grouping(options, BY_THREAD);
	case 'A':
		return set_grouping(options, BY_CPU);
	case OPT_PER_CGROUP:
		return set_grouping(options, BY_CGROUP);
	default:
		note_option(options, option, arg);
		return NULL;
	}
}

static char *complain(enum command_id id, int option, const char *typed)
{
	return xasprintf("%s '%s'; see pmcread %s --help",
			 option == '?' ? "unknown option" : "no value after",
			 typed,
			 id == COMMAND_VM     ? "--vm" :
			 id == COMMAND_SERVE  ? "serve" :
			 id == COMMAND_STAT   ? "stat" :
			 id == COMMAND_DUMP   ? "dump" :
			 id == COMMAND_RECORD ? "record" :
			 id == COMMAND_EXPORT ? "export" :
			 id == COMMAND_REPORT ? "report" :
			 id == COMMAND_DIFF   ? "diff" :
			 id == COMMAND_TOP    ? "top" :
			 id == COMMAND_DOCTOR ? "doctor" :
						"list");
}

char *options_parse(struct options *options, enum command_id id, int argc,
		    char **argv)
{
	struct syntax syntax;
	char *error = NULL;
	int option, at = 1;

	*options = (struct options){
		.id = id,
		.pmu_mode = id == COMMAND_SERVE ? PMC_PMU_SHARED : PMC_PMU_AUTO,
		.grouping = id & (COMMAND_VM | COMMAND_SERVE) ? BY_VM :
								BY_NOTHING,
	};
	make_syntax(&syntax, id);
	optind = 0;
	while (!error && (option = getopt_long(argc, argv, syntax.shorts,
					       syntax.longs, NULL)) != -1) {
		if (option == '?' || option == ':')
			error = complain(id, option, argv[at]);
		else
			error = take_option(options, option, optarg);
		at = optind;
	}
	if (error || options->help)
		return error;

	if (id == COMMAND_LIST)
		while (optind < argc)
			add_operand(options, argv[optind++]);
	else if (optind < argc)
		options->command = argv + optind;
	else if (at < argc)
		return xstrdup("no COMMAND after '--'");
	return options_complete(options);
}

void options_free(struct options *options)
{
	events_free(&options->events);
	vm_filter_free(&options->filter);
	profile_options_free(&options->profile);
	free(options->patterns);
	options->patterns = NULL;
}
