// SPDX-License-Identifier: GPL-2.0-only
/* pmcread: the collector for pmcmod. */
#include <stdlib.h>
#include <string.h>

#include "commands.h"
#include "view/text.h"

static const char help[] =
	"usage: pmcread --vm [NAME | pid:N | uuid:U]... [OPTION]... [-- COMMAND...]\n"
	"Count for each KVM guest, until interrupted or for as long as COMMAND runs.\n"
	"\n"
	"  -e, --event EVENTS       default cycles,instructions,llc-misses. Others:\n"
	"                           llc-references, cache-misses, cache-references,\n"
	"                           branches, branch-misses, ref-cycles, rNNNN,\n"
	"                           task-clock, exits, context-switches, cpu-migrations,\n"
	"                           page-faults. Add :u or :k for one mode.\n"
	"  -I, --interval-print MS  print every MS milliseconds; default 1000, or only\n"
	"                           the totals with a COMMAND\n"
	"      --per-vcpu           a row for each vCPU\n"
	"      --format FORMAT      table (default), csv or json\n"
	"  -o, --output FILE        write the results there\n"
	"  -C, --cpu CPUS           count only on these, as in 0,3-7\n"
	"  -m, --mmap-pages SIZE    each CPU's ring, in pages or with K or M; default 128K\n"
	"      --pmu MODE           auto (default) or direct\n"
	"  -h, --help, --version\n"
	"\n"
	"Needs pmcmod.ko loaded, and root or CAP_PERFMON.\n";

static int cmd_help(int argc, char **argv)
{
	fputs(help, stdout);
	return EXIT_SUCCESS;
}

static int cmd_version(int argc, char **argv)
{
	puts("pmcread " PMC_VERSION);
	return EXIT_SUCCESS;
}

/* In order of precedence. Each may stand anywhere among the options. */
static const struct command {
	const char *name;
	int (*run)(int argc, char **argv);
} commands[] = {
	{ "--help", cmd_help },
	{ "-h", cmd_help },
	{ "--version", cmd_version },
	{ "--vm", cmd_vm },
};

static bool is_given(const char *name, char **args)
{
	size_t len = strlen(name);

	for (; *args && strcmp(*args, "--") != 0; args++)
		if (!strncmp(*args, name, len) && strchr("=", (*args)[len]))
			return true;
	return false;
}

int main(int argc, char **argv)
{
	if (argc < 2) {
		fputs(help, stderr);
		return EXIT_USAGE;
	}
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		if (is_given(commands[i].name, argv + 1))
			return commands[i].run(argc, argv);

	notice("no command in '%s...'; try pmcread --vm, or pmcread --help",
	       argv[1]);
	return EXIT_USAGE;
}
