/* SPDX-License-Identifier: GPL-2.0-only */
/* The options of report, diff and top, and of the exports that name functions. */
#ifndef PMCREAD_RUN_PROFILE_OPTIONS_H
#define PMCREAD_RUN_PROFILE_OPTIONS_H

#include <getopt.h>

#include "profile/hist.h"

struct options;

struct profile_options {
	struct profile_filter choice;
	struct query query;
	bool sort_given;
	uint64_t limit;
	bool any_given;
	const char *inputs[2]; /* diff's */
};

enum {
	OPT_SYMFS = 512,
	OPT_KALLSYMS,
	OPT_VMLINUX,
	OPT_GUEST_KALLSYMS,
	OPT_GUEST_VMLINUX,
	OPT_TIME,
	OPT_COMM,
	OPT_CALLERS,
	OPT_CALLEES,
	OPT_INCLUSIVE,
	OPT_MEMORY,
	OPT_EXIT_TABLE,
};

#define TABLES (COMMAND_REPORT | COMMAND_DIFF)
#define NAMING (TABLES | COMMAND_TOP | COMMAND_EXPORT)

/* For the table in options.c, which handles those that other commands have too. */
/* clang-format off */
#define PROFILE_OPTIONS \
	{ TABLES, { "help", no_argument, NULL, 'h' } }, \
	{ TABLES, { "format", required_argument, NULL, OPT_FORMAT } }, \
	{ COMMAND_REPORT, { "input", required_argument, NULL, 'i' } }, \
	{ TABLES, { "output", required_argument, NULL, 'o' } }, \
	{ TABLES, { "cpu", required_argument, NULL, 'C' } }, \
	{ TABLES, { "pid", required_argument, NULL, 'p' } }, \
	{ TABLES, { "tid", required_argument, NULL, 't' } }, \
	{ TABLES, { "vm", optional_argument, NULL, OPT_VM } }, \
	{ COMMAND_TOP, { "interval", required_argument, NULL, 'I' } }, \
	{ TABLES | COMMAND_EXPORT, { "event", required_argument, NULL, 'e' } }, \
	{ TABLES | COMMAND_EXPORT, { "time", required_argument, NULL, OPT_TIME } }, \
	{ TABLES | COMMAND_TOP, { "sort", required_argument, NULL, 's' } }, \
	{ TABLES | COMMAND_TOP, { "limit", required_argument, NULL, 'l' } }, \
	{ TABLES | COMMAND_TOP, { "inclusive", no_argument, NULL, OPT_INCLUSIVE } }, \
	{ TABLES | COMMAND_TOP, { "children", no_argument, NULL, OPT_INCLUSIVE } }, \
	{ COMMAND_REPORT | COMMAND_TOP, { "callers", required_argument, NULL, OPT_CALLERS } }, \
	{ COMMAND_REPORT | COMMAND_TOP, { "callees", required_argument, NULL, OPT_CALLEES } }, \
	{ COMMAND_REPORT | COMMAND_TOP, { "memory", no_argument, NULL, OPT_MEMORY } }, \
	{ TABLES, { "exits", no_argument, NULL, OPT_EXIT_TABLE } }, \
	{ NAMING, { "comm", required_argument, NULL, OPT_COMM } }, \
	{ NAMING, { "symfs", required_argument, NULL, OPT_SYMFS } }, \
	{ NAMING, { "kallsyms", required_argument, NULL, OPT_KALLSYMS } }, \
	{ NAMING, { "vmlinux", required_argument, NULL, OPT_VMLINUX } }, \
	{ NAMING | COMMAND_RECORD, \
	  { "guest-kallsyms", required_argument, NULL, OPT_GUEST_KALLSYMS } }, \
	{ NAMING | COMMAND_RECORD, \
	  { "guest-vmlinux", required_argument, NULL, OPT_GUEST_VMLINUX } }
/* clang-format on */

bool is_profile_option(const struct options *options, int option);
/* These return NULL, or a message that the caller frees. */
char *profile_options_take(struct options *options, int option,
			   const char *arg);
char *profile_options_complete(struct options *options);
void profile_options_free(struct profile_options *profile);

#endif /* PMCREAD_RUN_PROFILE_OPTIONS_H */
