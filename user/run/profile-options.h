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
};

static inline struct profile_options *profile_options_of(struct options *options)
{
	return (struct profile_options *)options;
}

/* These need options that start with a struct profile_options. */
option_fn parse_sort, parse_limit, parse_callers, parse_callees, parse_memory;
option_fn parse_shown_event, parse_time, parse_comm;
option_fn parse_symfs, parse_kallsyms, parse_vmlinux, parse_guest_kallsyms, parse_guest_vmlinux;

/* clang-format off */
#define OPTION_COMM OPT_CALLBACK(0, "comm", "NAME", parse_comm, "only tasks of this name")
#define OPTION_SHOWN_EVENT(help) OPT_CALLBACK('e', "event", "EVENT", parse_shown_event, help)
#define OPTION_TIME OPT_CALLBACK(0, "time", "FROM,TO", parse_time, \
	"in seconds as dump shows them, or as in +1.5,+3 from the start")
#define OPTION_RECORDING OPTION_INPUT("default " RECORD_FILE ", or - for standard input")

#define OPTIONS_TABLE \
	OPT_CALLBACK('s', "sort", "KEYS", parse_sort, \
	  "a row for each value of these: vm, vcpu, comm, pid, tid,\n" \
	  "cpu, mode, dso, symbol, line; with --exits, reason;\n" \
	  "with --memory in report and top, source and address"), \
	OPT_BOOLEAN(0, "inclusive", struct profile_options, query.inclusive, "sort by a function's share with all that it calls"), \
	OPT_BOOLEAN(0, "children", struct profile_options, query.inclusive, "the same, by perf's name"), \
	OPT_CALLBACK(0, "exits", NULL, parse_exits, "VM exits by reason, in place of samples"), \
	OPTION_COMM, \
	OPT_CALLBACK('l', "limit", "N", parse_limit, "only the first N rows"), \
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
	  "in the guest, or else found from the samples")

#define OPTIONS_SYMBOLS \
	OPT_CALLBACK(0, "symfs", "DIR", parse_symfs, "look there too for programs and their debuginfo files"), \
	OPT_CALLBACK(0, "kallsyms", "FILE", parse_kallsyms, "a copy of the host's /proc/kallsyms"), \
	OPT_CALLBACK(0, "vmlinux", "FILE", parse_vmlinux, "its vmlinux or System.map"), \
	OPTIONS_GUEST_SYMBOLS
/* clang-format on */

/* @keys are those for samples, without --sort. Returns NULL, or a message to be freed. */
char *profile_options_complete(struct profile_options *profile, const char *keys);
void profile_options_free(struct options *options);

#endif /* PMCREAD_RUN_PROFILE_OPTIONS_H */
