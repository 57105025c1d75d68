// SPDX-License-Identifier: GPL-2.0-only
/*
 * Events and metrics, from the command line to the request for the module. The first
 * line is a CPU as for list --cpu, the second is for -M, and the rest for -e.
 * Only with a + before the CPU are there libpfm4's names, which make a typo slow.
 */
#include "fuzz.h"
#include "cmd/commands.h"

static char *resolve(struct options *options, const struct catalog *catalog)
{
	static struct pmc_request request;
	struct event_list *events = &options->events;
	char *error = options->behaviour.add_events ?
			      options->behaviour.add_events(options, &catalog->cpu.caps) :
			      NULL;

	if (!error)
		error = events_resolve(events, catalog);
	if (!error)
		error = samplers_settle(events, catalog);
	if (error)
		return error;

	/* As if the module found too few counters every time. */
	events_multiplex(events);
	do {
		error = events_request(events, catalog, &request);
		require(error || request.nr_events <= PMC_MAX_EVENTS);
	} while (!error && samplers_shed_counts(events));
	return error;
}

static void try(const struct cmd *cmd, const struct catalog *catalog, char *events, char *metrics)
{
	char *argv[7] = { "pmcread", "-a" }, *error;
	struct options *options;
	int argc = 2;

	if (events && *events) {
		argv[argc++] = "-e";
		argv[argc++] = events;
	}
	if (metrics && *metrics) {
		argv[argc++] = "-M";
		argv[argc++] = metrics;
	}
	error = cmd_parse(cmd, argc, argv, &options);
	if (!error)
		error = resolve(options, catalog);
	require(!error || *error);
	free(error);
	cmd_free(cmd, options);
}

static void try_on(struct cpu *cpu, char *events, char *metrics)
{
	struct catalog catalog;

	cpu->local = cpu->smt = false;
	cpu->caps.flags |= PMC_PMU_F_SAMPLES;
	cpu->caps.precision = PMC_PRECISE_EXACT;
	require(!catalog_open(&catalog, cpu, NULL));
	try(&cmd_vm, &catalog, events, metrics);
	try(&cmd_stat, &catalog, events, metrics);
	try(&cmd_record, &catalog, events, metrics);
	catalog_close(&catalog);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *text = copy_as_text(data, size), *events = text;
	const char *name = strsep(&events, "\n");
	char *metrics = strsep(&events, "\n");
	struct cpu cpu;
	char *error = cpu_from_name(&cpu, name + (*name == '+'));

	if (error)
		cpu_from_caps(&cpu, &(struct pmc_caps){ .kind = PMC_PMU_NONE });
	if (*name != '+')
		cpu.pfm_name = NULL;
	try_on(&cpu, events, metrics);
	free(error);
	free(text);
	return 0;
}
