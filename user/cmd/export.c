// SPDX-License-Identifier: GPL-2.0-only
/* pmcread export */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "commands.h"
#include "destination.h"
#include "model/queue.h"
#include "notices.h"
#include "run.h"
#include "view/export.h"
#include "view/text.h"

#define BUFFER_SIZE (256 * 1024)

static const struct exporter *const formats[] = {
	&export_perf,	    &export_trace, &export_folded,
	&export_flamegraph, &export_gmon,  NULL,
};

struct conversion {
	struct run run; /* first, so that one leads to the other */
	const struct exporter *format;
	struct export_job job;
	void *data; /* the format's */
	struct queue queue;
	struct selection selection;
	struct tally tally;
	char buffer[BUFFER_SIZE];
};

static const struct exporter *find_format(const char *typed)
{
	char *name = typed ? trimmed(typed, strlen(typed)) : NULL;
	const struct exporter *const *format = formats;
	char *names = NULL;

	while (*format && (!name || strcasecmp(name, (*format)->name) != 0))
		append_item(&names, (*format++)->name);
	if (!*format && name)
		notice("unknown format '%s'; --to takes one of %s", name,
		       names);
	else if (!*format)
		notice("export needs a format; --to takes one of %s", names);
	free(names);
	free(name);
	return *format;
}

/* Before it is opened: that would wait for the reader of a named pipe. */
static char *unfit_output(const struct exporter *format, const char *path)
{
	bool standard = !strcmp(path, "-");
	struct stat found;

	if (!standard && holds_recording(path))
		return xasprintf(
			"%s is a recording; choose another file with -o, or read it with -i",
			path);
	if (format->output == EXPORT_SEEKING &&
	    (standard || (!stat(path, &found) && S_ISFIFO(found.st_mode))))
		return xasprintf(
			"--to %s cannot write to a pipe or to standard output; name a file with -o",
			format->name);
	if (format->output == EXPORT_DIRECTORY &&
	    (standard || (!stat(path, &found) && !S_ISDIR(found.st_mode))))
		return xasprintf(
			"--to %s writes a file for each program; name a directory with -o",
			format->name);
	if (format->output == EXPORT_BINARY && standard &&
	    isatty(STDOUT_FILENO))
		return xasprintf(
			"--to %s is not for a terminal; name a file with -o",
			format->name);
	return NULL;
}

static char *create(const char *path, FILE **file)
{
	int fd;
	char *error = destination_open(path, &fd);

	if (error && fd >= 0)
		close(fd);
	if (!error)
		*file = must(fdopen(fd, "w"));
	return error;
}

static bool open_directory(struct run *run)
{
	const char *path = run->options->output;

	run->output.file = stdout;
	return !mkdir(path, 0700) || errno == EEXIST ||
	       run_fail(
		       run, EXIT_FAILURE,
		       xasprintf(
			       "cannot create %s: %s; choose another place with -o",
			       path, strerror(errno)));
}

/* An earlier file stays where it is if the event is not there. */
static bool open_output(struct run *run)
{
	struct conversion *conversion = (struct conversion *)run;
	uint64_t events;
	char *error = conversion->format->takes_choice ?
			      choose_events(&run->options->events,
					    &run->options->profile.choice,
					    &events) :
			      NULL;

	if (error)
		return run_fail(run, EXIT_FAILURE, error);
	if (conversion->format->output == EXPORT_DIRECTORY)
		return open_directory(run);
	if (!strcmp(run->options->output, "-")) {
		run->options->output = NULL;
		run->output.file = stdout;
		return true;
	}
	error = create(run->options->output, &run->output.file);
	if (error)
		return run_fail(run, EXIT_FAILURE, error);
	setvbuf(run->output.file, conversion->buffer, _IOFBF, BUFFER_SIZE);
	return true;
}

static void take(const struct pmc_record *record, int cpu, void *data)
{
	struct conversion *conversion = data;

	if (conversion->data && conversion->format->peek)
		conversion->format->peek(record, cpu, conversion->data);
	queue_add(&conversion->queue, record, cpu);
}

/* A task that was chosen may have its name and its code from one that was not. */
static bool gives_names(const struct pmc_record *record)
{
	return (record->type >= PMC_RECORD_FORK &&
		record->type <= PMC_RECORD_MODULE) ||
	       record->type == PMC_RECORD_TASK;
}

static void convert(const struct pmc_record *record, int cpu, void *data)
{
	struct conversion *conversion = data;

	if (!gives_names(record) &&
	    !is_selected(&conversion->selection, conversion->job.model, record,
			 cpu))
		return;
	tally_record(&conversion->tally, record, cpu);
	conversion->format->record(record, cpu, conversion->data);
}

static bool convert_interval(struct run *run)
{
	struct conversion *conversion = (struct conversion *)run;

	queue_release(&conversion->queue, run->feed.model.to, convert,
		      conversion);
	return run_flush_output(run);
}

static void sum_up(struct conversion *conversion)
{
	struct run *run = &conversion->run;

	if (run->options->output)
		notice("wrote %s", run->options->output);
	notice_tally(&conversion->tally, &run->feed.model);
	if (notice_selection(&conversion->selection, &run->feed.model,
			     &conversion->tally))
		run->status = EXIT_FAILURE;
}

static void run_export(struct conversion *conversion)
{
	struct run *run = &conversion->run;
	bool finished;
	char *error;

	if (!run_start(run))
		return;
	conversion->job = (struct export_job){
		.out = run->output.file,
		.description = &run->feed.description,
		.described = &run->replay.description,
		.selection = &conversion->selection,
		.model = &run->feed.model,
		.choice = &run->options->profile.choice,
		.directory = run->options->output,
		.create = create,
	};
	conversion->data = conversion->format->begin(&conversion->job);
	finished = run_finish(run);
	if (finished)
		queue_release(&conversion->queue, UINT64_MAX, convert,
			      conversion);
	error = conversion->format->end(conversion->data);
	if (!finished)
		free(error);
	else if (error)
		run_fail(run, EXIT_FAILURE, error);
	else if (run_flush_output(run))
		sum_up(conversion);
}

int cmd_export(struct options *options)
{
	const struct exporter *format = find_format(options->export_to);
	struct conversion *conversion;
	char *error;
	int status;

	if (!format)
		return EXIT_USAGE;
	if (!options->output)
		options->output = format->file;

	conversion = xcalloc(1, sizeof(*conversion));
	conversion->format = format;
	conversion->selection = options_selection(options);
	conversion->run.options = options;
	conversion->run.on_interval = convert_interval;
	conversion->run.tap = take;
	conversion->run.open = open_output;
	conversion->run.doing = "exporting";

	if (options->profile.any_given && !format->takes_choice)
		error = xasprintf(
			"--to %s passes on addresses and all events as they are; drop -e, --time, --comm and the options for symbols",
			format->name);
	else
		error = unfit_output(format, options->output);
	if (run_init(&conversion->run) && !error)
		run_export(conversion);
	if (error)
		run_fail(&conversion->run, EXIT_USAGE, error);
	queue_free(&conversion->queue);
	status = run_free(&conversion->run);
	free(conversion);
	return status;
}
