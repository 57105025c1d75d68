// SPDX-License-Identifier: GPL-2.0-only
/* pmcread: the collector for pmcmod. */
#include <stdlib.h>
#include <string.h>

#include "commands.h"
#include "run/perf-habits.h"
#include "util/text.h"

static const struct cmd *const commands[] = {
	&cmd_vm,  &cmd_explain, &cmd_stat,   &cmd_record, &cmd_report, &cmd_annotate, &cmd_diff,
	&cmd_top, &cmd_dump,	&cmd_export, &cmd_list,	  &cmd_serve,  &cmd_doctor,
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
		fprintf(out, "  %-8s %s\n", commands[i]->name, commands[i]->summary);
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

static const struct cmd *find_command(const char *word)
{
	for (size_t i = 0; word && i < ARRAY_SIZE(commands); i++)
		if (commands[i] != &cmd_vm && !strcasecmp(word, commands[i]->name))
			return commands[i];
	return NULL;
}

/* A word comes first; --vm may stand anywhere among its options. */
int main(int argc, char **argv)
{
	const struct cmd *cmd;

	if (argc < 2) {
		print_help(stderr);
		return EXIT_USAGE;
	}
	cmd = find_command(argv[1]);
	if (cmd)
		return run(cmd, argc - 1, argv + 1);
	if (*argv[1] == '-' && is_given(cmd_vm.name, argv + 1) && !is_given("--version", argv + 1))
		return run(&cmd_vm, argc, argv);
	if (is_given("--help", argv + 1) || is_given("-h", argv + 1) ||
	    !strcasecmp(argv[1], "help")) {
		cmd = find_command(argv[2]);
		if (cmd)
			cmd_print_help(cmd, stdout);
		else
			print_help(stdout);
		return flush_stdout();
	}
	if (is_given("--version", argv + 1)) {
		puts("pmcread " PMC_VERSION);
		return flush_stdout();
	}
	if (advice_for_command(argv[1]))
		notice("there is no %s, unlike in perf; %s", argv[1], advice_for_command(argv[1]));
	else
		notice("unknown command '%s'; pmcread --help lists the commands", argv[1]);
	return EXIT_USAGE;
}
