/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMCREAD_RUN_OPTIONS_H
#define PMCREAD_RUN_OPTIONS_H

#include "count/record-filter.h"
#include "print/print.h"
#include "profile-options.h"

/* A bit each, so that an option can be for several. */
enum command_id {
	COMMAND_VM = 1 << 0,
	COMMAND_STAT = 1 << 1,
	COMMAND_LIST = 1 << 2,
	COMMAND_DUMP = 1 << 3,
	COMMAND_RECORD = 1 << 4,
	COMMAND_DOCTOR = 1 << 5,
	COMMAND_EXPORT = 1 << 6,
	COMMAND_REPORT = 1 << 7,
	COMMAND_DIFF = 1 << 8,
	COMMAND_TOP = 1 << 9,
	COMMAND_SERVE = 1 << 10,
};

#define COMMANDS_COUNTING (COMMAND_VM | COMMAND_STAT | COMMAND_SERVE)
#define COMMANDS_SAMPLING (COMMAND_DUMP | COMMAND_RECORD | COMMAND_TOP)

#define RECORD_FILE "pmcread.data"

struct id_list {
	uint32_t ids[PMC_MAX_TARGETS];
	unsigned int n;
};

struct options {
	enum command_id id;
	enum format format;
	bool help;
	bool format_given;
	enum grouping grouping;
	const char *events_dir;

	struct event_list events;
	uint64_t interval_ms; /* 0: only totals */
	const char *input; /* a recording, in place of the module */
	const char *output;
	struct pmc_cpus cpus;
	bool cpus_given;
	enum pmc_pmu_mode pmu_mode;
	uint32_t ring_size; /* 0: the default */
	char **command; /* NULL if there is none */

	/* serve; as typed, or NULL */
	const char *listen, *user;

	/* --vm and serve */
	struct vm_filter filter;
	bool per_vcpu;

	/* stat, dump and record */
	struct id_list pids, tids;
	bool all_cpus;

	/* dump and record */
	uint32_t side_band;

	/* record */
	int compression; /* zstd's level, or 0 */
	uint64_t flight_size; /* 0 without --overwrite */

	/* dump */
	uint32_t line_types; /* as in struct printer */

	struct profile_options profile;

	/* stat */
	unsigned int detailed; /* how often -d was given */
	uint64_t runs; /* 0 without -r */
	const char *separator;

	/* export */
	const char *export_to;

	/* list */
	const char *cpu_model;
	const char **patterns;
	size_t nr_patterns;
};

/* Returns NULL, or a message that the caller frees. */
char *options_parse(struct options *options, enum command_id id, int argc,
		    char **argv);
void options_free(struct options *options);

/* Whether COMMAND is the target, and not just what sets the time. */
static inline bool counts_command(const struct options *options)
{
	return options->grouping != BY_VM && options->command &&
	       !options->pids.n && !options->tids.n && !options->all_cpus &&
	       !options->cpus_given;
}

static inline bool has_targets(const struct options *options)
{
	return counts_command(options) || options->pids.n || options->tids.n;
}

static inline struct pmc_ids ids_of(const struct id_list *list)
{
	return (struct pmc_ids){ list->ids, list->n };
}

/* defaults.c: checks the options as a whole, and fills in what they leave open. */
char *options_complete(struct options *options);
/* The same for what depends on the PMU. */
char *options_complete_for(struct options *options,
			   const struct pmc_caps *caps);
enum pmc_key options_key(const struct options *options);
struct selection options_selection(const struct options *options);

/* targets.c: what is counted, in words; to be freed. */
char *options_describe(const struct options *options);

static inline bool options_allow_screen(const struct options *options)
{
	return !options->format_given && !options->output && !options->input &&
	       !options->command;
}

/* As with perf stat, the table then goes to standard error. */
static inline bool leaves_stdout(const struct options *options)
{
	return options->id == COMMAND_STAT && options->command &&
	       !options->format_given && !options->separator &&
	       !options->output;
}

#endif /* PMCREAD_RUN_OPTIONS_H */
