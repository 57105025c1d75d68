// SPDX-License-Identifier: GPL-2.0-only
/* The command line. */
#include <ctype.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "options.h"
#include "util/util.h"

#define DEFAULT_EVENTS "cycles,instructions,llc-misses"
#define DEFAULT_INTERVAL_MS 1000
#define MIN_INTERVAL_MS 10
#define MAX_INTERVAL_MS 86400000

enum {
	OPT_OPERAND = 1,
	OPT_VM = 256,
	OPT_PER_VCPU,
	OPT_FORMAT,
	OPT_PMU
};

static const struct option long_options[] = {
	{ "vm", optional_argument, NULL, OPT_VM },
	{ "event", required_argument, NULL, 'e' },
	{ "interval-print", required_argument, NULL, 'I' },
	{ "per-vcpu", no_argument, NULL, OPT_PER_VCPU },
	{ "format", required_argument, NULL, OPT_FORMAT },
	{ "output", required_argument, NULL, 'o' },
	{ "all-cpus", no_argument, NULL, 'a' },
	{ "cpu", required_argument, NULL, 'C' },
	{ "mmap-pages", required_argument, NULL, 'm' },
	{ "pmu", required_argument, NULL, OPT_PMU },
	{ 0 },
};

static bool is_word(const char *text, const char *word)
{
	char *bare = trimmed(text, strlen(text));
	bool same = !strcasecmp(bare, word);

	free(bare);
	return same;
}

static char *parse_format(struct options *options, const char *text)
{
	if (is_word(text, "table"))
		options->view = view_table;
	else if (is_word(text, "csv"))
		options->view = view_csv;
	else if (is_word(text, "json"))
		options->view = view_json;
	else
		return xasprintf(
			"unknown format '%s'; choose table, csv or json", text);
	return NULL;
}

static char *parse_pmu(const char *text)
{
	if (is_word(text, "auto") || is_word(text, "direct"))
		return NULL;
	return xasprintf("--pmu '%s' is not available; choose auto or direct",
			 text);
}

static char *parse_interval(struct options *options, const char *text)
{
	if (parse_number(text, MIN_INTERVAL_MS, MAX_INTERVAL_MS,
			 &options->interval_ms))
		return NULL;
	return xasprintf("-I takes milliseconds from %d to %d, not '%s'",
			 MIN_INTERVAL_MS, MAX_INTERVAL_MS, text);
}

static bool add_cpu_range(struct pmc_cpus *cpus, char *range)
{
	const char *from = strsep(&range, "-");
	uint64_t first, last;

	if (!parse_number(from, 0, PMC_MAX_CPUS - 1, &first) ||
	    !parse_number(range ? range : from, first, PMC_MAX_CPUS - 1, &last))
		return false;
	while (first <= last)
		pmc_cpus_add(cpus, (unsigned int)first++);
	return true;
}

static char *parse_cpus(struct options *options, const char *text)
{
	char *copy = xstrdup(text), *rest = copy;
	bool valid = true;

	while (valid && rest)
		valid = add_cpu_range(&options->cpus, strsep(&rest, ","));
	free(copy);
	options->cpus_given = true;
	return valid ? NULL :
		       xasprintf("-C takes a list such as 0,3-7, not '%s'",
				 text);
}

/* As in perf: pages unless there is a unit, rounded up to a power of two. */
static char *parse_ring_size(struct options *options, const char *text)
{
	static const char units[] = "BKM";
	uint64_t page = (uint64_t)sysconf(_SC_PAGESIZE), unit = page, n;
	char *number = trimmed(text, strlen(text));
	char *last = number + strlen(number) - !!*number;
	const char *suffix = strchr(units, toupper((unsigned char)*last));
	bool valid;

	if (suffix && *suffix) {
		unit = 1ULL << 10 * (suffix - units);
		*last = '\0';
	}
	valid = parse_number(number, 1, PMC_MAX_RING_SIZE / unit, &n);
	free(number);
	if (!valid)
		return xasprintf(
			"-m takes a number of pages, or a size such as 512K, up to %uM; not '%s'",
			PMC_MAX_RING_SIZE >> 20, text);

	for (options->ring_size = (uint32_t)page;
	     options->ring_size < n * unit;)
		options->ring_size *= 2;
	return NULL;
}

static char *take_option(struct options *options, int option, const char *arg)
{
	switch (option) {
	case OPT_OPERAND:
	case OPT_VM:
		return arg ? filter_add(&options->filter, arg) : NULL;
	case 'e':
		return events_parse(&options->events, arg);
	case 'I':
		return parse_interval(options, arg);
	case OPT_PER_VCPU:
		options->per_vcpu = true;
		return NULL;
	case OPT_FORMAT:
		return parse_format(options, arg);
	case 'o':
		options->output = arg;
		return NULL;
	case 'C':
		return parse_cpus(options, arg);
	case 'm':
		return parse_ring_size(options, arg);
	case OPT_PMU:
		return parse_pmu(arg);
	default: /* -a, which is what happens anyway */
		return NULL;
	}
}

char *options_parse(struct options *options, int argc, char **argv)
{
	char *error = NULL;
	int option, at = 1;

	*options = (struct options){ .view = view_table };
	optind = 0;
	while (!error && (option = getopt_long(argc, argv, "-:ae:I:o:C:m:",
					       long_options, NULL)) != -1) {
		if (option == '?' || option == ':')
			error = xasprintf("%s '%s'; see pmcread --help",
					  option == '?' ? "unknown option" :
							  "no value after",
					  argv[at]);
		else
			error = take_option(options, option, optarg);
		at = optind;
	}
	if (error)
		return error;

	if (optind < argc)
		options->command = argv + optind;
	else if (at < argc)
		return xstrdup("no COMMAND after '--'");
	else if (!options->interval_ms)
		options->interval_ms = DEFAULT_INTERVAL_MS;

	if (!options->events.n)
		error = events_parse(&options->events, DEFAULT_EVENTS);
	events_add_implicit(&options->events);
	return error;
}

void options_free(struct options *options)
{
	events_free(&options->events);
	filter_free(&options->filter);
}
