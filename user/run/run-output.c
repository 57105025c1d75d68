// SPDX-License-Identifier: GPL-2.0-only
/* Where a run's results go, and its failures. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cmd.h"
#include "output/pager.h"
#include "output/stall.h"
#include "source.h"
#include "util/text.h"

/* The shell's status for that, and the next is for a command that it does not find. */
#define CANNOT_RUN 126

void run_close_screen(struct run *run)
{
	screen_close(run->screen);
	run->screen = NULL;
}

static bool fail(struct run *run, int status, char *message)
{
	run_close_screen(run);
	progress_clear(&run->progress);
	notice("%s", message);
	free(message);
	run->status = status;
	run->failed = true;
	return false;
}

bool run_check(struct run *run, char *error)
{
	return !error || fail(run, EXIT_FAILURE, error);
}

bool run_check_usage(struct run *run, char *usage_error)
{
	return !usage_error || fail(run, EXIT_USAGE, usage_error);
}

bool run_cannot(struct run *run, const char *verb, const char *what)
{
	return run_fail(run, "cannot %s %s: %s", verb, what, stall_strerror(errno));
}

static bool cannot_write(struct run *run)
{
	const char *path = run->options->output;

	if (run->options->behaviour.to_stderr)
		path = "standard error";
	else if (!path || !strcmp(path, "-"))
		path = "standard output";
	return run_cannot(run, "write to", path);
}

void run_open_pager(struct run *run)
{
	run->pager = pager_open();
	run->output.file = run->pager ?: run->output.file;
}

/* A pager need not read it all. One that cannot be run has shown nothing. */
static bool close_pager(struct run *run)
{
	int status = pclose(run->pager);

	run->pager = NULL;
	run->output.file = stdout;
	return !WIFEXITED(status) || WEXITSTATUS(status) < CANNOT_RUN ||
	       WEXITSTATUS(status) > CANNOT_RUN + 1 ||
	       run_fail(run, "cannot run the pager; check $PAGER, or add --no-pager");
}

bool run_flush_output(struct run *run)
{
	FILE *file = run->output.file;

	if (run->pager)
		return close_pager(run);
	return (!fflush(file) && !ferror(file)) || cannot_write(run);
}

bool run_print(struct run *run, const struct report *report)
{
	run->view(&run->output, report);
	run->output.printed = true;
	return run_flush_output(run);
}

/* A COMMAND may have its own use for the terminal. */
bool run_wants_screen(const struct run *run)
{
	return options_allow_screen(run->options) && isatty(STDIN_FILENO) &&
	       isatty(STDOUT_FILENO) && tcgetpgrp(STDIN_FILENO) == getpgrp();
}

bool run_open_output(struct run *run)
{
	enum content content = run->options->behaviour.content;
	const char *path = run->options->output;

	run->output.file = stdout;
	if (run->options->behaviour.to_stderr) {
		run->output.file = stderr;
		setvbuf(stderr, NULL, _IOLBF, 0);
	}
	if (!path || run->own_output || (content != CONTENT_RECORDING && !strcmp(path, "-")))
		return true;
	if ((content != CONTENT_RECORDING &&
	     !run_check_usage(run, output_file_spare_recording(path))) ||
	    !run_check(run, output_file_open(&run->output_file, path, content)))
		return false;
	run->output.file = run->output_file.file;
	return true;
}

/*
 * Whether the output comes bit by bit, from a source that may go on for days. It is then
 * there for "tail -f", and for whoever looks after a crash.
 */
static bool is_stream(const struct run *run)
{
	const struct options *options = run->options;

	return options->interval_ms && options->behaviour.streams &&
	       (!options->input || !replay_size(&run->replay));
}

/* COMMAND may look for the file, so it is there first, and goes if that cannot be run. */
bool run_show_output(struct run *run)
{
	return (!is_stream(run) || run_check(run, output_file_show(&run->output_file))) &&
	       (!run->open || run->open(run));
}

bool run_begin(struct run *run)
{
	static char buffer[1 << 16]; /* an interval of a large host has a megabyte */

	if (has_vm_rows(run->options) && !run->began)
		setvbuf(run->output.file, buffer, _IOFBF, sizeof(buffer));
	run->began = true;
	return !is_stream(run) || run_check(run, output_file_commit(&run->output_file));
}

/* Part of a result is better than none, but not better than an earlier one. */
bool run_is_worth_keeping(const struct run *run, const char *path, bool replaces)
{
	if (!run->began || run->failed)
		return false;
	/* With a COMMAND, the status is its own. */
	if (!run->damaged)
		return !run->status || run->options->command;
	if (replaces)
		notice("%s stays as it was; for what could be read, give -o a new name", path);
	return !replaces;
}

/* A recording can be read up to a failure, and takes the place of nothing. */
static bool keeps_output(const struct run *run)
{
	const struct output_file *to = &run->output_file;

	if (to->content == CONTENT_RECORDING)
		return run->began;
	return run_is_worth_keeping(run, to->path, to->temp.name && to->resolved.found.st_mode);
}

bool run_close_output(struct run *run)
{
	struct output_file *to = &run->output_file;
	bool keeps = to->file && keeps_output(run);
	char *error = keeps ? output_file_close(to) ?: output_file_commit(to) : NULL;

	output_file_free(to);
	if (run->failed) {
		free(error);
		return false;
	}
	return run_check(run, error) && keeps;
}
