/* SPDX-License-Identifier: GPL-2.0-only */
/* The options that several commands have, and that a run goes by. */
#ifndef PMCREAD_RUN_OPTIONS_H
#define PMCREAD_RUN_OPTIONS_H

#include "count/record-filter.h"
#include "host/label-file.h"
#include "output/output-file.h"
#include "print/print.h"
#include "util/util.h"

#define RECORD_FILE "pmcread.data"
#define VM_HELP "A VM is a name, a glob, a UUID, pid:N, id:N (its manager's) or label:KEY=VALUE.\n"
#define VM_EVENTS "cycles,instructions,llc-misses"

struct options;

/* Each returns NULL, or a message that the caller frees. */
typedef char *option_fn(struct options *options, const char *text);

/* What a command wants of a run. */
struct behaviour {
	enum content content; /* of the file of -o */
	bool rows; /* it shows counts by owner, and so needs an account for each */
	bool raw_counts; /* it shows counts as the records have them */
	bool streams; /* with intervals, its output is to be read while it grows */
	bool to_stderr; /* without -o */
	bool explains; /* or records for that, and so wants to know of CPU quotas too */
	bool reads_vms; /* it wants their waits, exits, memory and labels */
	bool reads_memory; /* and that of every process that has run */
	bool names_tasks; /* beside VMs, it wants the host's told apart */
	bool reloads; /* at SIGHUP, which otherwise ends it */
	bool unnamed_vms; /* it has no use for VMs' names */
	bool unfolds_vms; /* the user may ask for a VM's vCPUs at any time */
	enum keep keep_vms;
	/* Optional. Adds the events that depend on the PMU. */
	char *(*add_events)(struct options *options, const struct pmc_caps *caps);
};

struct id_list {
	uint32_t ids[PMC_MAX_TARGETS];
	unsigned int n;
};

struct options {
	struct behaviour behaviour;
	bool help;
	bool quiet; /* it tells only of failures and losses */
	bool has_operands; /* that mean nothing to the command */
	char **command; /* NULL if there is none */
	const char *bare_option; /* the last before COMMAND, if it could have had a value */

	const char *input; /* a recording, in place of the module */
	const char *output;
	enum format format;
	bool format_given;
	enum grouping grouping;
	bool per_vcpu;
	uint64_t interval_ms; /* 0: only totals */
	uint64_t duration_ms; /* it ends with the first interval that reaches that; or 0 */

	struct event_list events;
	const char *events_dir;
	uint32_t side_band;
	enum pmc_pmu_mode pmu_mode;
	uint32_t ring_size; /* 0: the default */

	struct vm_filter filter;
	const char *labels;
	bool resctrl;
	bool inspect;
	struct id_list pids, tids;
	struct pmc_cpus cpus;
	bool cpus_given, all_cpus;
};

option_fn parse_format, parse_interval;
option_fn parse_counted, parse_metrics, parse_pmu, parse_ring_size;
option_fn parse_vm, parse_pids, parse_tids, parse_cpus;
option_fn parse_sampled, parse_period, parse_frequency, parse_switches, parse_exits;
option_fn parse_call_graph;

/* Rows for the commands' tables. */
/* clang-format off */
#define OPTION_INPUT(help) OPT_STRING('i', "input", "FILE", struct options, input, help)
#define OPTION_OUTPUT(help) OPT_STRING('o', "output", "FILE", struct options, output, help)
#define OPTION_FORMAT(help) OPT_CALLBACK(0, "format", "FORMAT", parse_format, help)
#define OPTION_TABLE_FORMAT OPTION_FORMAT("table (default), csv or json")
#define OPTION_INTERVAL(help) OPT_CALLBACK('I', "interval", "MS", parse_interval, help)
#define OPTION_PER_VCPU(help) OPT_BOOLEAN(0, "per-vcpu", struct options, per_vcpu, help)
#define OPTION_METRICS(help) OPT_CALLBACK('M', "metrics", "METRICS", parse_metrics, help)
#define OPTION_COUNTED OPT_CALLBACK('e', "event", "EVENTS", parse_counted, \
	"as in perf: cycles,LLC-loads:u,{r412e,INST_RETIRED.ANY}")
#define OPTION_EVENTS_DIR OPT_STRING(0, "events-dir", "DIR", struct options, events_dir, \
	"Intel's or the kernel's JSON tables of events")
#define OPTION_PMU OPT_CALLBACK(0, "pmu", "MODE", parse_pmu, \
	"auto (default), shared, or direct, which shuts perf out")
#define OPTION_RING_SIZE(usual) OPT_CALLBACK('m', "mmap-pages", "SIZE", parse_ring_size, \
	"each CPU's ring buffers, in pages or with K or M; default " usual)
#define OPTION_CPUS OPT_CALLBACK('C', "cpu", "CPUS", parse_cpus, "only these CPUs, as in 0,3-7")
#define OPTION_VM(help) OPT_CALLBACK(0, "vm", "[=NAME]", parse_vm, help)
#define OPTION_ALL_CPUS(help) OPT_BOOLEAN('a', "all-cpus", struct options, all_cpus, help)

#define OPTIONS_VM_WATCH \
	OPT_STRING(0, "labels", "FILE", struct options, labels, \
	  "lines of 'VM KEY=VALUE'; default " USUAL_LABEL_FILE), \
	OPT_BOOLEAN(0, "resctrl", struct options, resctrl, \
	  "make a resctrl group for each VM that is in none, for\n" \
	  "its cache occupancy and memory bandwidth")

#define OPTIONS_TARGETS \
	OPT_CALLBACK('p', "pid", "PIDS", parse_pids, "these processes, and what they start"), \
	OPT_CALLBACK('t', "tid", "TIDS", parse_tids, "these threads, and what they start"), \
	OPTION_ALL_CPUS("the whole host")

#define OPTIONS_COUNTING \
	OPTION_COUNTED, \
	OPTION_METRICS("such as ipc, llc-miss-ratio, stalls or flops"), \
	OPTION_EVENTS_DIR, \
	OPT_CALLBACK('I', "interval-print", "MS", parse_interval, "print every MS milliseconds"), \
	OPTION_TABLE_FORMAT, \
	OPTION_INPUT("replay a recording, or with - standard input"), \
	OPTION_OUTPUT("write the results there"), \
	OPTION_CPUS, \
	OPTION_RING_SIZE("128K"), \
	OPTION_PMU

#define OPTIONS_SAMPLING \
	OPT_CALLBACK('e', "event", "EVENTS", parse_sampled, \
	  "sample these, precisely with :p, or tracepoints; default\n" \
	  "cycles, or cpu-clock where there is no PMU"), \
	OPT_CALLBACK('c', "period", "N", parse_period, "once in N events, or nanoseconds of cpu-clock"), \
	OPT_CALLBACK(0, "count", "N", parse_period, NULL), \
	OPT_CALLBACK('F', "freq", "HZ", parse_frequency, "about HZ times a second on each CPU; default 997"), \
	OPT_BOOLEAN('g', "stacks", struct options, events.sampling.stacks, \
	  "add call graphs, by the programs' unwind tables"), \
	OPT_CALLBACK(0, "call-graph", "METHOD", parse_call_graph, \
	  "the same by dwarf[,BYTES], which copies up to 60K of a\n" \
	  "stack; or by fp, which is cheaper, with frame pointers"), \
	OPTIONS_TARGETS, \
	OPTION_CPUS, \
	OPTION_VM("only VMs, or those that NAME chooses, as for pmcread --vm"), \
	OPTION_EVENTS_DIR, \
	OPTION_PMU

#define OPTIONS_TRACING \
	OPT_BOOLEAN(0, "registers", struct options, events.sampling.registers, "add the registers to precise samples (Intel's PEBS)"), \
	OPT_BOOLEAN(0, "raw", struct options, events.sampling.raw, "add PEBS's own records, and what the PMU is set to"), \
	OPT_CALLBACK(0, "also-count", "EVENTS", parse_counted, "count these for each thread meanwhile"), \
	OPT_CALLBACK(0, "switches", NULL, parse_switches, "add each context switch, with its counts"), \
	OPT_CALLBACK(0, "switch-events", NULL, parse_switches, NULL), \
	OPT_CALLBACK(0, "exits", NULL, parse_exits, "add each VM exit, with its reason and duration")

#define SAMPLING_TARGETS_HELP \
	"With -p, -t, -a, -C or --vm, sample those, until they end or pmcread is interrupted,\n" \
	"or for as long as COMMAND runs. With none of these, sample the whole host.\n"
/* clang-format on */

/* Helpers for a command's own options. */
bool is_word(const char *text, const char *word);
/* With B, K, M or G; or else in @unit. */
bool parse_size(const char *text, uint64_t unit, uint64_t max, uint64_t *size);

/* options-complete.c. Those that return text return NULL, or a message to be freed. */
bool options_name_no_event(const struct options *options);
/* For @what, which a recording cannot be given afterwards. */
char *refuse_for_input(const char *what);
char *options_check_input(const struct options *options);
/* For those that have rows of VMs, and for those that sample. */
char *options_complete_vms(struct options *options);
char *options_complete_sampling(struct options *options);
/* A behaviour's add_events(). */
char *options_add_sampler(struct options *options, const struct pmc_caps *caps);
enum pmc_key options_key(const struct options *options);
struct selection options_selection(const struct options *options);

/* targets.c: what is counted, in words; to be freed. */
char *options_describe(const struct options *options);

/* Whether COMMAND is the target, and not just what sets the time. */
static inline bool counts_command(const struct options *options)
{
	return options->grouping != BY_VM && options->command && !options->pids.n &&
	       !options->tids.n && !options->all_cpus && !options->cpus_given;
}

static inline bool has_targets(const struct options *options)
{
	return counts_command(options) || options->pids.n || options->tids.n;
}

static inline struct pmc_ids ids_of(const struct id_list *list)
{
	return (struct pmc_ids){ list->ids, list->n };
}

static inline bool options_allow_screen(const struct options *options)
{
	return !options->format_given && !options->output && !options->input && !options->command;
}

static inline bool has_vm_rows(const struct options *options)
{
	return options->behaviour.rows && options->grouping == BY_VM;
}

#endif /* PMCREAD_RUN_OPTIONS_H */
