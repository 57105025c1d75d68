// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>

#include "cmd.h"
#include "perf-habits.h"
#include "util/suggest.h"
#include "util/text.h"

#define MAX_OPTIONS 80
#define HELP_COLUMN 27

/* What getopt_long() returns for an operand, and for the first option of a table. */
#define OPERAND 1
#define FIRST_OPTION 256

/* What it takes. */
struct syntax {
	struct option longs[MAX_OPTIONS + 2];
	char shorts[3 * MAX_OPTIONS + 4];
};

static void make_syntax(struct syntax *syntax, const struct cmd *cmd)
{
	struct option *next = syntax->longs;
	char *letter = stpcpy(syntax->shorts, cmd->takes_command ? "+:h" : "-:h");

	*next++ = (struct option){ "help", no_argument, NULL, 'h' };
	for (int i = 0; i < MAX_OPTIONS && (cmd->options[i].name || cmd->options[i].help); i++) {
		const struct option_def *def = &cmd->options[i];
		int colons = def->value ? 1 + !strncmp(def->value, "[=", 2) : 0;

		if (def->name)
			*next++ = (struct option){ def->name, colons, NULL, FIRST_OPTION + i };
		if (def->letter) {
			*letter++ = def->letter;
			letter = mempcpy(letter, "::", (size_t)colons);
		}
	}
}

static char *take_operand(const struct cmd *cmd, struct options *options, const char *text)
{
	if (cmd->operand)
		return cmd->operand(options, text);
	if (options->grouping == BY_VM)
		return vm_filter_add(&options->filter, text);
	options->has_operands = true;
	return NULL;
}

static char *nearest_options(const struct cmd *cmd, const char *typed)
{
	struct suggestions nearest = { .typed = typed };

	for (const struct option_def *def = cmd->options;
	     typed[1] == '-' && (def->name || def->help); def++) {
		char *name autofree = joined("--", def->name ?: "", "");

		if (def->name && def->help)
			suggest_consider(&nearest, name);
	}
	return suggest_finish(&nearest);
}

static char *take_unknown(const struct cmd *cmd, const char *typed)
{
	char *option autofree = typed[1] == '-' ? must(strndup(typed, strcspn(typed, "="))) :
						  xasprintf("-%c", optopt);
	const char *advice = advice_for_option(cmd->name, option);
	char *nearest autofree = advice ? NULL : nearest_options(cmd, option);

	if (!strcmp(option, "--inspect"))
		return xstrdup(
			"only record and top take --inspect; a recording then has the names");
	if (!advice)
		return xasprintf("unknown option '%s'; %ssee pmcread %s --help", typed, nearest,
				 cmd->name);
	return *advice ? xasprintf("%s has no %s, unlike perf; %s", cmd->name, option, advice) :
			 NULL;
}

static char *take(const struct cmd *cmd, struct options *options, int code, const char *typed)
{
	const struct option_def *def = cmd->options;

	if (code == '?')
		return take_unknown(cmd, typed);
	if (code == ':')
		return xasprintf("no value after '%s'; see pmcread %s --help", typed, cmd->name);
	if (code == OPERAND)
		return take_operand(cmd, options, optarg);
	if (code == 'h') {
		options->help = true;
		return NULL;
	}
	if (code >= FIRST_OPTION)
		def += code - FIRST_OPTION;
	else
		while (def->letter != code)
			def++;
	options->bare_option = def->value && !optarg ? def->name : NULL;
	if (def->parse)
		return def->parse(options, optarg);
	if (def->value)
		*(const char **)((char *)options + def->offset) = optarg;
	else
		*(bool *)((char *)options + def->offset) = true;
	return NULL;
}

static char *parse(const struct cmd *cmd, int argc, char **argv, struct options *options)
{
	struct syntax syntax = { 0 };
	char *error = NULL;
	int code, at = 1;

	make_syntax(&syntax, cmd);
	optind = 0;
	while (!error &&
	       (code = getopt_long(argc, argv, syntax.shorts, syntax.longs, NULL)) != -1) {
		error = take(cmd, options, code, argv[at]);
		at = optind;
	}
	if (error || options->help)
		return error;
	if (cmd->operand)
		while (!error && optind < argc)
			error = cmd->operand(options, argv[optind++]);
	else if (optind < argc)
		options->command = argv + optind;
	else if (at < argc)
		return xstrdup("no COMMAND after '--'");
	if (!error && options->events.other_metrics && !options->events_dir && !options->input &&
	    !tables_are_installed())
		return metric_unknown(NULL, strtok(options->events.other_metrics, ","));
	return error || !cmd->complete ? error : cmd->complete(options);
}

char *cmd_parse(const struct cmd *cmd, int argc, char **argv, struct options **options)
{
	*options = xcalloc(1, cmd->size);
	(*options)->behaviour = cmd->behaviour;
	(*options)->grouping = cmd->by_vm ? BY_VM : BY_NOTHING;
	(*options)->pmu_mode = cmd->shares_pmu ? PMC_PMU_SHARED : PMC_PMU_AUTO;
	return parse(cmd, argc, argv, *options);
}

void cmd_free(const struct cmd *cmd, struct options *options)
{
	if (cmd->free)
		cmd->free(options);
	events_free(&options->events);
	vm_filter_free(&options->filter);
	free(options);
}

int flush_stdout(void)
{
	if (!fflush(stdout) && !ferror(stdout))
		return EXIT_SUCCESS;
	notice("cannot write to standard output: %s", strerror(errno));
	return EXIT_FAILURE;
}

static void print_option(const struct option_def *def, FILE *out)
{
	const char *value = def->value ?: "";
	int column = def->letter ? fprintf(out, "  -%c, ", def->letter) : fprintf(out, "%6s", "");

	column += fprintf(out, "--%s%s%s", def->name,
			  !*value || !strncmp(value, "[=", 2) ? "" : " ", value);
	for (const char *line = def->help; *line;) {
		int len = (int)strcspn(line, "\n");

		if (column > HELP_COLUMN - 2) {
			fputc('\n', out);
			column = 0;
		}
		fprintf(out, "%*s%.*s\n", HELP_COLUMN - column, "", len, line);
		column = 0;
		line += len + !!line[len];
	}
}

void cmd_print_help(const struct cmd *cmd, FILE *out)
{
	fprintf(out, "usage: pmcread %s %s\n%s\n", cmd->name, cmd->usage, cmd->description);
	for (const struct option_def *def = cmd->options; def->name || def->help; def++) {
		if (!def->name)
			fprintf(out, "\n%s\n", def->help);
		else if (def->help)
			print_option(def, out);
	}
	if (cmd->needs)
		fprintf(out, "\n%s\n", cmd->needs);
}
