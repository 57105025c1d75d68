// SPDX-License-Identifier: GPL-2.0-only
/* pmcread: the collector for pmcmod. */
#include <stdlib.h>
#include <string.h>

#include "commands.h"
#include "util/text.h"

static const struct cmd *const commands[] = {
	&cmd_vm,   &cmd_stat,	&cmd_record, &cmd_report, &cmd_diff,   &cmd_top,
	&cmd_dump, &cmd_export, &cmd_list,   &cmd_serve,  &cmd_doctor,
};

static bool is_given(const char *name, char **args)
{
	size_t len = strlen(name);

	for (; *args && strcmp(*args, "--") != 0; args++)
		if (!strncmp(*args, name, len) && strchr("=", (*args)[len]))
			return true;
	return false;
}

static void print_help(FILE *out)
{
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		fprintf(out, "%6s pmcread %s %s\n", i ? "" : "usage:", commands[i]->name,
			commands[i]->usage);
	fputs("       pmcread --version\n\n", out);
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		fprintf(out, "  %-7s %s\n", commands[i]->name, commands[i]->summary);
	fputs("\nEach has its own --help.\n", out);
}

static int run(const struct cmd *cmd, int argc, char **argv)
{
	struct options *options;
	char *error autofree = cmd_parse(cmd, argc, argv, &options);
	int status = EXIT_USAGE;

	if (error) {
		notice("%s", error);
	} else if (options->help) {
		cmd_print_help(cmd, stdout);
		status = flush_stdout();
	} else {
		status = cmd->run(options);
	}
	cmd_free(cmd, options);
	return status;
}

/* A word comes first; --vm may stand anywhere among its options. */
int main(int argc, char **argv)
{
	if (argc < 2) {
		print_help(stderr);
		return EXIT_USAGE;
	}
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		if (commands[i] != &cmd_vm && !strcasecmp(argv[1], commands[i]->name))
			return run(commands[i], argc - 1, argv + 1);
	if (is_given(cmd_vm.name, argv + 1) && !is_given("--version", argv + 1))
		return run(&cmd_vm, argc, argv);

	if (is_given("--help", argv + 1) || is_given("-h", argv + 1) ||
	    !strcasecmp(argv[1], "help")) {
		print_help(stdout);
		return flush_stdout();
	}
	if (is_given("--version", argv + 1)) {
		puts("pmcread " PMC_VERSION);
		return flush_stdout();
	}
	notice("no command in '%s...'; try pmcread --vm, stat, record, report, diff, top, dump, export, serve, list or doctor, or pmcread --help",
	       argv[1]);
	return EXIT_USAGE;
}
