/* SPDX-License-Identifier: GPL-2.0-only */
/* The options of report, diff and top, and of the exports that name functions. */
#ifndef PMCREAD_RUN_PROFILE_OPTIONS_H
#define PMCREAD_RUN_PROFILE_OPTIONS_H

#include "options.h"
#include "profile/hist.h"

struct profile_options {
	struct options common;
	struct profile_filter choice;
	struct query query;
	bool sort_given;
	uint64_t limit;
	double least_share;
	bool least_share_given;
	bool self_only;
	bool no_pager;
};

static inline struct profile_options *profile_options_of(struct options *options)
{
	return (struct profile_options *)options;
}

/* These need options that start with a struct profile_options. */
option_fn parse_sort, parse_limit, parse_callers, parse_callees, parse_memory;
option_fn parse_shown_event, parse_off_cpu, parse_time, parse_comm, parse_comms, parse_dsos,
	parse_symbols;
option_fn parse_inline, parse_no_inline, parse_percent_limit;
option_fn parse_symfs, parse_kallsyms, parse_vmlinux, parse_guest_kallsyms, parse_guest_vmlinux;

/* clang-format off */
#define OPTIONS_TASK_NAMES \
	OPT_CALLBACK(0, "comm", "NAME", parse_comm, "only tasks of this name"), \
	OPT_CALLBACK(0, "comms", "NAMES", parse_comms, "or of these")
#define OPTIONS_NAME_FILTER \
	OPTIONS_TASK_NAMES, \
	OPT_CALLBACK(0, "dsos", "NAMES", parse_dsos, "only code in these programs and libraries"), \
	OPT_CALLBACK('S', "symbols", "NAMES", parse_symbols, "only these functions")
#define OPTIONS_INLINE \
	OPT_CALLBACK(0, "inline", NULL, parse_inline, "give inlined functions their samples, even without stacks"), \
	OPT_CALLBACK(0, "no-inline", NULL, parse_no_inline, "leave them out of stacks too")
#define OPTION_NO_PAGER OPT_BOOLEAN(0, "no-pager", struct profile_options, no_pager, "on a terminal, do not use $PAGER or less")
#define OPTION_SHOWN_EVENT(help) OPT_CALLBACK('e', "event", "EVENT", parse_shown_event, help)
#define OPTION_OFF_CPU(help) OPT_CALLBACK(0, "off-cpu", NULL, parse_off_cpu, help)
#define OPTION_TIME OPT_CALLBACK(0, "time", "FROM,TO", parse_time, \
	"in seconds as dump shows them, or as in +1.5,+3 from the start")
#define OPTION_RECORDING OPTION_INPUT("default " RECORD_FILE ", or - for standard input")

#define OPTIONS_TABLE \
	OPT_CALLBACK('s', "sort", "KEYS", parse_sort, \
	  "a row for each value of these: vm, vcpu, comm, pid, tid,\n" \
	  "cpu, mode, dso, symbol, line, address; with --exits,\n" \
	  "reason, detail; with --memory in report and top, source"), \
	OPT_BOOLEAN(0, "inclusive", struct profile_options, query.inclusive, "sort by a function's share with all that it calls"), \
	OPT_BOOLEAN(0, "children", struct profile_options, query.inclusive, "the same, by perf's name"), \
	OPT_BOOLEAN(0, "no-children", struct profile_options, self_only, "only functions' own shares, which is faster"), \
	OPT_CALLBACK(0, "exits", NULL, parse_exits, "VM exits by reason, in place of samples"), \
	OPTIONS_NAME_FILTER, \
	OPTIONS_INLINE, \
	OPT_CALLBACK('l', "limit", "N", parse_limit, "only the first N rows"), \
	OPT_CALLBACK(0, "percent-limit", "N", parse_percent_limit, "only rows of at least N percent"), \
	OPTION_TABLE_FORMAT, \
	OPTION_OUTPUT("write the table there")

#define OPTIONS_VIEWS \
	OPT_CALLBACK(0, "callers", "FUNCTION", parse_callers, "who calls it"), \
	OPT_CALLBACK(0, "callees", "FUNCTION", parse_callees, "what it calls"), \
	OPT_CALLBACK(0, "memory", NULL, parse_memory, "precise loads by latency, source and data address")

#define OPTIONS_RECORD_FILTER \
	OPTION_VM("only VMs, or those that NAME chooses, as for pmcread --vm"), \
	OPT_CALLBACK('p', "pid", "PIDS", parse_pids, "only these processes"), \
	OPT_CALLBACK('t', "tid", "TIDS", parse_tids, "only these threads"), \
	OPTION_CPUS

#define OPTIONS_GUEST_SYMBOLS \
	OPT_CALLBACK(0, "guest-kallsyms", "[VM=]FILE[@ADDRESS]", parse_guest_kallsyms, \
	  "a copy of a guest's /proc/kallsyms"), \
	OPT_CALLBACK(0, "guest-vmlinux", "[VM=]FILE[@ADDRESS]", parse_guest_vmlinux, \
	  "its vmlinux or System.map; ADDRESS is that of _text\n" \
	  "in the guest, or else found from the samples"), \
	OPT_CALLBACK(0, "guestkallsyms", "FILE", parse_guest_kallsyms, NULL), \
	OPT_CALLBACK(0, "guestvmlinux", "FILE", parse_guest_vmlinux, NULL)

#define OPTION_INSPECT OPT_BOOLEAN(0, "inspect", struct options, inspect, \
	"read Linux guests' memory, for their processes, functions\n" \
	"and stacks; it takes the right to ptrace their VMMs")

#define OPTIONS_SYMBOLS \
	OPT_CALLBACK(0, "symfs", "DIR", parse_symfs, "look there too for programs and their debuginfo files"), \
	OPT_CALLBACK(0, "kallsyms", "FILE", parse_kallsyms, "a copy of the host's /proc/kallsyms"), \
	OPT_CALLBACK('k', "vmlinux", "FILE", parse_vmlinux, "its vmlinux or System.map"), \
	OPTIONS_GUEST_SYMBOLS
/* clang-format on */

/* Digits, with a point and a percent sign or without. */
bool parse_percent(const char *text, double *share);
/* @keys are those for samples, without --sort. Returns NULL, or a message to be freed. */
char *profile_options_complete(struct profile_options *profile, const char *keys);
void profile_options_free(struct options *options);

#endif /* PMCREAD_RUN_PROFILE_OPTIONS_H */
