/* SPDX-License-Identifier: GPL-2.0-only */
/* A command of pmcread: its table of options, and the parser and help that go by that. */
#ifndef PMCREAD_RUN_CMD_H
#define PMCREAD_RUN_CMD_H

#include <stdio.h>

#include "options.h"

#define EXIT_USAGE 2

#define NEEDS_MODULE \
	"Needs pmcmod.ko loaded, and root or CAP_PERFMON. pmcread list names the events."
#define NEEDS_MODULE_OR_INPUT "Without -i it needs pmcmod.ko loaded, and root or CAP_PERFMON."
#define NEEDS_NOTHING "Needs neither the module nor any privilege."

/* A table ends with one that is empty. */
struct option_def {
	char letter; /* or 0 */
	const char *name;
	const char *value; /* as in "FILE", or "[=NAME]" if it is optional; or NULL */
	option_fn *parse;
	const char *help; /* NULL leaves it out of --help */
	size_t offset; /* of the member that it sets, if it has no parser */
};

/* clang-format off */
#define OPT_CALLBACK(letter, name, value, parse, help) { letter, name, value, parse, help, 0 }
#define OPT_BOOLEAN(letter, name, type, member, help) { letter, name, NULL, NULL, help, \
	_Generic(((type *)0)->member, bool: offsetof(type, member)) }
#define OPT_STRING(letter, name, value, type, member, help) { letter, name, value, NULL, help, \
	_Generic(((type *)0)->member, const char *: offsetof(type, member)) }
#define OPT_GROUP(heading) { .help = (heading) }
/* clang-format on */

struct cmd {
	const char *name;
	const char *usage; /* what follows the name */
	const char *summary, *description, *needs;
	const struct option_def *options;
	/* Of the command's own options, which start with a struct options. */
	size_t size;
	struct behaviour behaviour;
	bool by_vm; /* as if --vm were given */
	bool shares_pmu; /* unless --pmu says otherwise */
	bool takes_command; /* its first operand begins COMMAND */

	/* Optional. By default they choose VMs after --vm, and are only counted before. */
	option_fn *operand;
	/* Checks the options as a whole, and fills in what they leave open. */
	char *(*complete)(struct options *options);
	/* Returns the exit status. */
	int (*run)(struct options *options);
	void (*free)(struct options *options); /* optional */
};

/* Returns NULL, or a message that the caller frees. Either way, cmd_free() follows. */
char *cmd_parse(const struct cmd *cmd, int argc, char **argv, struct options **options);
void cmd_free(const struct cmd *cmd, struct options *options);
/* For a command that has no run. Returns the exit status. */
int flush_stdout(void);
void cmd_print_help(const struct cmd *cmd, FILE *out);

#endif /* PMCREAD_RUN_CMD_H */
