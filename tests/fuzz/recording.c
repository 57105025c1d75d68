// SPDX-License-Identifier: GPL-2.0-only
/* A recording, through the commands that read one. mutator.c makes the inputs. */
#include <dirent.h>
#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "cmd/commands.h"
#include "fuzz.h"
#include "mutator.h"

#define KALLSYMS "tests/fuzz/seeds/symbols/kallsyms"
/* For any one file. The inputs have at most 256 KiB. */
#define MOST_OUTPUT (32 << 20)

enum product {
	TEXT,
	BINARY,
	FILES
};

static const struct view {
	const struct cmd *cmd;
	enum product product;
	char *options[3];
} views[] = {
#define DUMP(...)                   \
	{                           \
		&cmd_dump, TEXT,    \
		{                   \
			__VA_ARGS__ \
		}                   \
	}
#define STAT(...)                   \
	{                           \
		&cmd_stat, TEXT,    \
		{                   \
			__VA_ARGS__ \
		}                   \
	}
#define VM(...)                     \
	{                           \
		&cmd_vm, TEXT,      \
		{                   \
			__VA_ARGS__ \
		}                   \
	}
#define REPORT(...)                 \
	{                           \
		&cmd_report, TEXT,  \
		{                   \
			__VA_ARGS__ \
		}                   \
	}
#define DIFF(...)                   \
	{                           \
		&cmd_diff, TEXT,    \
		{                   \
			__VA_ARGS__ \
		}                   \
	}
#define EXPORT(product, ...)          \
	{                             \
		&cmd_export, product, \
		{                     \
			__VA_ARGS__   \
		}                     \
	}
	/* clang-format off */
	DUMP("--raw", "--type=all"),
	DUMP("--format=json", "--vm=web"),
	STAT("-I10", "-Mipc"),
	STAT("--per-thread", "--format=csv"),
	STAT("--per-cpu", "-x,"),
	STAT("--format=json"),
	VM("--per-vcpu", "-I10"),
	VM("--format=json"),
	VM("--format=csv", "-Mipc,llc-mpki"),
	REPORT("--inclusive", "--guest-kallsyms=" KALLSYMS),
	REPORT("--sort=vm,vcpu,pid,tid,cpu,mode,line", "--format=json"),
	REPORT("--callers=sixty", "--format=csv", "--vmlinux=" KALLSYMS),
	REPORT("--memory", "--time=+0.01,"),
	REPORT("--exits"),
	DIFF("--inclusive"),
	EXPORT(BINARY, "--to=perf"),
	EXPORT(BINARY, "--to=trace"),
	EXPORT(TEXT, "--to=folded"),
	EXPORT(TEXT, "--to=flamegraph"),
	EXPORT(FILES, "--to=gmon", "--guest-vmlinux=" KALLSYMS),
	/* clang-format on */
};

static char *directory;

static void remove_directory(void)
{
	rmdir(directory);
}

static char *empty_directory(void)
{
	if (!directory) {
		directory = xasprintf("%s/fuzz-XXXXXX", getenv("TMPDIR") ?: P_tmpdir);
		require(mkdtemp(directory));
		atexit(remove_directory);
	}
	return directory;
}

static void remove_files(void)
{
	DIR *dir = must(opendir(directory));
	const struct dirent *entry;

	while ((entry = readdir(dir)))
		unlinkat(dirfd(dir), entry->d_name, 0);
	closedir(dir);
}

/* No name may send a terminal a command. */
static void check_text(const char *text, size_t size)
{
	static const char controls[] =
		"\1\2\3\4\5\6\7\10\13\14\15\16\17\20\21\22\23\24\25\26\27\30\31\32\33\34\35\36\37";

	require(strcspn(text, controls) == size);
}

static void check_output(const struct view *view, const struct scratch *output)
{
	size_t size;
	char *text;

	if (view->product == FILES)
		remove_files();
	if (view->product != TEXT)
		return;
	text = must(read_file(AT_FDCWD, output->path, &size));
	check_text(text, size);
	free(text);
}

/* Endless output ends in SIGXFSZ. The limit must not stay, or a long log would too. */
static int run_within_limit(const struct view *view, struct options *options)
{
	struct rlimit before;
	int status;

	getrlimit(RLIMIT_FSIZE, &before);
	setrlimit(RLIMIT_FSIZE, &(struct rlimit){ MOST_OUTPUT, before.rlim_max });
	status = view->cmd->run(options);
	setrlimit(RLIMIT_FSIZE, &before);
	return status;
}

static void show(const struct view *view, char *input)
{
	static struct scratch output;
	struct options *options;
	char *argv[9] = { "pmcread", "-o",
			  view->product == FILES ? empty_directory() : scratch_fill(&output, "", 0),
			  view->cmd == &cmd_diff ? input : "-i", input };
	FILE *real_stderr = stderr;
	int argc = 5, status;
	char *notices;
	size_t size;

	for (size_t i = 0; i < ARRAY_SIZE(view->options) && view->options[i];)
		argv[argc++] = view->options[i++];
	require(!cmd_parse(view->cmd, argc, argv, &options));

	stderr = must(open_memstream(&notices, &size));
	status = run_within_limit(view, options);
	fclose(stderr);
	stderr = real_stderr;
	cmd_free(view->cmd, options);

	require(status == EXIT_SUCCESS || (status == EXIT_FAILURE && size));
	check_text(notices, size);
	free(notices);
	check_output(view, &output);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static struct scratch input;
	char *path = scratch_fill(&input, data, size);
	int chosen = chosen_view ? chosen_view(data, size) : -1;

	for (size_t i = 0; i < ARRAY_SIZE(views); i++)
		if (chosen < 0 || i == chosen % ARRAY_SIZE(views))
			show(&views[i], path);
	return 0;
}
