// SPDX-License-Identifier: GPL-2.0-only
/* Parsing the options that several commands have. */
#include <ctype.h>
#include <string.h>
#include <unistd.h>

#include "options.h"
#include "symbol/elf-file.h"

#define MIN_INTERVAL_MS 10
#define MAX_INTERVAL_MS 86400000

bool is_word(const char *text, const char *word)
{
	char *bare autofree = trimmed(text, strlen(text));

	return !strcasecmp(bare, word);
}

bool parse_size(const char *text, uint64_t unit, uint64_t max, uint64_t *size)
{
	static const char units[] = "BKMG";
	char *number autofree = trimmed(text, strlen(text));
	char *last = number + strlen(number) - !!*number;
	const char *suffix = strchr(units, toupper((unsigned char)*last));
	bool valid;

	if (suffix && *suffix) {
		unit = 1ULL << 10 * (suffix - units);
		*last = '\0';
	}
	valid = parse_number(number, 1, max / unit, size);
	if (valid)
		*size *= unit;
	return valid;
}

char *parse_format(struct options *options, const char *text)
{
	options->format_given = true;
	if (is_word(text, "table") || is_word(text, "text"))
		options->format = FORMAT_TABLE;
	else if (is_word(text, "csv"))
		options->format = FORMAT_CSV;
	else if (is_word(text, "json"))
		options->format = FORMAT_JSON;
	else
		return xasprintf("unknown format '%s'; choose table, csv or json", text);
	return NULL;
}

char *parse_interval(struct options *options, const char *text)
{
	if (parse_number(text, MIN_INTERVAL_MS, MAX_INTERVAL_MS, &options->interval_ms))
		return NULL;
	return xasprintf("-I takes milliseconds from %d to %d, not '%s'", MIN_INTERVAL_MS,
			 MAX_INTERVAL_MS, text);
}

char *parse_counted(struct options *options, const char *text)
{
	return events_parse(&options->events, text);
}

char *parse_metrics(struct options *options, const char *text)
{
	return metrics_parse(&options->events, text);
}

char *parse_pmu(struct options *options, const char *text)
{
	if (is_word(text, "auto"))
		options->pmu_mode = PMC_PMU_AUTO;
	else if (is_word(text, "direct"))
		options->pmu_mode = PMC_PMU_DIRECT;
	else if (is_word(text, "shared"))
		options->pmu_mode = PMC_PMU_SHARED;
	else
		return xasprintf("unknown --pmu '%s'; choose auto, direct or shared", text);
	return NULL;
}

/* As in perf: pages unless there is a unit, rounded up to a power of two. */
char *parse_ring_size(struct options *options, const char *text)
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

char *parse_vm(struct options *options, const char *text)
{
	options->grouping = BY_VM;
	return text ? vm_filter_add(&options->filter, text) : NULL;
}

/* With commas or white space between them, as pgrep and pidof print them. */
static char *parse_ids(struct id_list *list, int option, const char *text)
{
	char *copy autofree = xstrdup(text), *rest = copy;
	unsigned int before = list->n;
	bool valid = true;
	uint64_t id;

	while (valid && rest) {
		const char *word = strsep(&rest, "," WHITE_SPACE);

		if (!*word)
			continue;
		valid = list->n < PMC_MAX_TARGETS && parse_number(word, 1, INT32_MAX, &id);
		if (valid)
			list->ids[list->n++] = (uint32_t)id;
	}
	if (valid && list->n > before)
		return NULL;
	return xasprintf("-%c takes up to %d ids, as in 4211,4300; not '%.40s'", option,
			 PMC_MAX_TARGETS, text);
}

char *parse_pids(struct options *options, const char *text)
{
	return parse_ids(&options->pids, 'p', text);
}

char *parse_tids(struct options *options, const char *text)
{
	return parse_ids(&options->tids, 't', text);
}

char *parse_cpus(struct options *options, const char *text)
{
	options->cpus_given = true;
	if (cpus_parse(&options->cpus, text))
		return NULL;
	return xasprintf("-C takes a list such as 0,3-7, not '%s'", text);
}

char *parse_sampled(struct options *options, const char *text)
{
	return samplers_parse(&options->events, text);
}

static char *parse_rate(uint32_t *rate, int option, uint32_t min, uint32_t max, const char *text)
{
	uint64_t n;

	if (!parse_number(text, min, max, &n))
		return xasprintf("-%c takes a number from %u to %u, not '%s'", option, min, max,
				 text);
	*rate = (uint32_t)n;
	return NULL;
}

char *parse_period(struct options *options, const char *text)
{
	return parse_rate(&options->events.sampling.period, 'c', 1, PMC_MAX_PERIOD, text);
}

char *parse_frequency(struct options *options, const char *text)
{
	if (is_word(text, "max")) {
		options->events.sampling.frequency = PMC_MAX_SAMPLE_RATE;
		return NULL;
	}
	return parse_rate(&options->events.sampling.frequency, 'F', 1, PMC_MAX_SAMPLE_RATE, text);
}

/* perf's largest size is a little above ours. */
char *parse_call_graph(struct options *options, const char *text)
{
	char *method autofree = xstrdup(text), *bytes = strchr(method, ',');
	struct sampling *sampling = &options->events.sampling;
	uint64_t size = PMC_MAX_STACK_COPY;

	if (bytes)
		*bytes++ = '\0';
	sampling->stacks = !is_word(method, "none") && !is_word(method, "no");
	sampling->frame_pointers = is_word(method, "fp");
	sampling->stack_copy = 0;
	if (sampling->frame_pointers || !sampling->stacks)
		return NULL;
	if (is_word(method, "lbr"))
		return xstrdup("pmcread does not use the LBR; -g gives whole stacks without it");
	if (!is_word(method, "dwarf") || (bytes && !parse_size(bytes, 1, UINT16_MAX + 1, &size)))
		return xasprintf("--call-graph takes fp, dwarf, or dwarf,BYTES up to 64K; not '%s'",
				 text);
	sampling->stack_copy = (uint32_t)MIN(MAX(roundup(size, sizeof(size)), PMC_MIN_STACK_COPY),
					     PMC_MAX_STACK_COPY);
	return elf_file_unsupported ? xstrdup(elf_file_unsupported) : NULL;
}

char *parse_switches(struct options *options, const char *text)
{
	options->side_band |= PMC_SIDE_SWITCHES;
	return NULL;
}

char *parse_exits(struct options *options, const char *text)
{
	options->side_band |= PMC_SIDE_EXITS;
	return NULL;
}
