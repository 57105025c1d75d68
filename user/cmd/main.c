// SPDX-License-Identifier: GPL-2.0-only
/* pmcread: the collector for pmcmod. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "commands.h"
#include "util/text.h"

static const struct command {
	const char *name;
	enum command_id id;
	int (*run)(struct options *options);
	const char *help;
} commands[] = {
	{ "stat", COMMAND_STAT, cmd_stat, help_stat },
	{ "record", COMMAND_RECORD, cmd_record, help_record },
	{ "report", COMMAND_REPORT, cmd_report, help_report },
	{ "diff", COMMAND_DIFF, cmd_diff, help_diff },
	{ "top", COMMAND_TOP, cmd_top, help_top },
	{ "dump", COMMAND_DUMP, cmd_dump, help_dump },
	{ "export", COMMAND_EXPORT, cmd_export, help_export },
	{ "list", COMMAND_LIST, cmd_list, help_list },
	{ "serve", COMMAND_SERVE, cmd_serve, help_serve },
	{ "doctor", COMMAND_DOCTOR, cmd_doctor, help_doctor },
	{ "--vm", COMMAND_VM, cmd_vm, help_vm },
};

static bool is_given(const char *name, char **args)
{
	size_t len = strlen(name);

	for (; *args && strcmp(*args, "--") != 0; args++)
		if (!strncmp(*args, name, len) && strchr("=", (*args)[len]))
			return true;
	return false;
}

static int print(const char *text)
{
	if (fputs(text, stdout) >= 0 && !fflush(stdout))
		return EXIT_SUCCESS;
	notice("cannot write to standard output: %s", strerror(errno));
	return EXIT_FAILURE;
}

static int run(const struct command *command, int argc, char **argv)
{
	struct options options;
	char *error = options_parse(&options, command->id, argc, argv);
	int status = EXIT_USAGE;

	if (error)
		notice("%s", error);
	else if (options.help)
		status = print(command->help);
	else
		status = command->run(&options);
	options_free(&options);
	free(error);
	return status;
}

/* A word comes first; --vm may stand anywhere among its options. */
int main(int argc, char **argv)
{
	if (argc < 2) {
		fputs(help_main, stderr);
		return EXIT_USAGE;
	}
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
		const struct command *command = &commands[i];

		if (*command->name != '-' &&
		    !strcasecmp(argv[1], command->name))
			return run(command, argc - 1, argv + 1);
		if (*command->name == '-' &&
		    is_given(command->name, argv + 1) &&
		    !is_given("--version", argv + 1))
			return run(command, argc, argv);
	}
	if (is_given("--help", argv + 1) || is_given("-h", argv + 1) ||
	    !strcasecmp(argv[1], "help"))
		return print(help_main);
	if (is_given("--version", argv + 1))
		return print("pmcread " PMC_VERSION "\n");

	notice("no command in '%s...'; try pmcread --vm, stat, record, report, diff, top, dump, export, serve, list or doctor, or pmcread --help",
	       argv[1]);
	return EXIT_USAGE;
}
