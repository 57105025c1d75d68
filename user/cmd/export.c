// SPDX-License-Identifier: GPL-2.0-only
/* pmcread export */
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "commands.h"
#include "export/export.h"
#include "output/output-dir.h"
#include "run/notices.h"
#include "run/profile-options.h"
#include "run/run.h"
#include "util/text.h"

#define BUFFER_SIZE (256 * 1024)

static const struct exporter *const formats[] = {
	&export_perf,  &export_trace, &export_folded, &export_flamegraph,
	&export_pprof, &export_gmon,  NULL,
};

struct export_options {
	struct profile_options profile;
	const struct exporter *format;
};

static struct export_options *own(struct options *options)
{
	return (struct export_options *)options;
}

struct conversion {
	struct run run; /* first, so that one leads to the other */
	const struct exporter *format;
	struct export_job job;
	void *data; /* the format's */
	struct output_dir dir; /* with EXPORT_DIRECTORY */
	struct selection selection;
	struct loss_stats stats;
	char buffer[BUFFER_SIZE];
};

static bool prepare_output(struct conversion *conversion)
{
	const struct exporter *format = conversion->format;
	struct run *run = &conversion->run;

	if (format->output == EXPORT_DIRECTORY)
		return run_check(run, output_dir_open(&conversion->dir, run->options->output));
	if (format->output != EXPORT_TEXT && isatty(fileno(run->output.file)))
		return run_check_usage(
			run, xasprintf("--to %s is not for a terminal; name a file with -o",
				       format->name));
	if (run->output_file.file)
		setvbuf(run->output.file, conversion->buffer, _IOFBF, BUFFER_SIZE);
	return true;
}

/* Before the work of reading it all. */
static bool has_events(struct run *run)
{
	uint64_t events;

	return run_check(run, choose_events(&run->options->events,
					    &own(run->options)->profile.choice, &events));
}

static void take(const struct pmc_record *record, int cpu, void *data)
{
	struct conversion *conversion = data;

	if (conversion->data && conversion->format->peek)
		conversion->format->peek(record, cpu, conversion->data);
	run_queue(record, cpu, data);
}

/* A task that was chosen may have its name and its code from one that was not. */
static bool gives_names(const struct pmc_record *record)
{
	return (record->type >= PMC_RECORD_FORK && record->type <= PMC_RECORD_MODULE) ||
	       record->type == PMC_RECORD_TASK;
}

static void convert(const struct pmc_record *record, int cpu, void *data)
{
	struct conversion *conversion = data;

	if (!gives_names(record) &&
	    !is_selected(&conversion->selection, conversion->job.model, record, cpu))
		return;
	loss_stats_record(&conversion->stats, record, cpu);
	conversion->format->record(record, cpu, conversion->data);
}

static bool close_output(struct conversion *conversion)
{
	struct run *run = &conversion->run;
	struct output_dir *dir = &conversion->dir;

	if (conversion->format->output != EXPORT_DIRECTORY)
		return run_close_output(run);
	return run_is_worth_keeping(run, dir->path, dir->resolved.found.st_mode && !dir->created) &&
	       run_check(run, output_dir_commit(dir));
}

static void sum_up(struct conversion *conversion)
{
	struct run *run = &conversion->run;

	if (notice_selection(&conversion->selection, &run->dispatch.model, &conversion->stats))
		run->status = EXIT_FAILURE;
	if (close_output(conversion))
		notice("wrote %s", run->options->output);
	notice_losses(&conversion->stats, &run->dispatch.model);
}

static void run_export(struct conversion *conversion)
{
	struct run *run = &conversion->run;
	bool finished;
	char *error;

	if (!run_init(run) || !prepare_output(conversion) || !run_start(run))
		return;
	conversion->job = (struct export_job){
		.out = run->output.file,
		.header = &run->dispatch.header,
		.selection = &conversion->selection,
		.model = &run->dispatch.model,
		.choice = &own(run->options)->profile.choice,
		.dir = &conversion->dir,
	};
	conversion->data = conversion->format->begin(&conversion->job);
	finished = run_finish(run);
	error = conversion->format->end(conversion->data);
	if (!finished)
		free(error);
	else if (error)
		run_check(run, error);
	else if (run_flush_output(run))
		sum_up(conversion);
}

static int export_main(struct options *options)
{
	const struct exporter *format = own(options)->format;
	struct conversion *conversion autofree = xcalloc(1, sizeof(*conversion));

	conversion->format = format;
	conversion->selection = options_selection(options);
	conversion->run.options = options;
	conversion->run.on_interval = run_flush_output;
	conversion->run.in_order = (struct sink){ convert, conversion };
	conversion->run.times_sleeps = true;
	conversion->run.on_record = take;
	conversion->run.open = format->takes_choice ? has_events : NULL;
	conversion->run.own_output = format->output == EXPORT_DIRECTORY;
	conversion->run.doing = "exporting";

	run_export(conversion);
	output_dir_free(&conversion->dir);
	return run_free(&conversion->run);
}

static char *name_formats(const char *problem)
{
	char *names autofree = NULL;

	for (const struct exporter *const *format = formats; *format; format++)
		append_item(&names, (*format)->name);
	return xasprintf("%s; --to takes one of %s", problem, names);
}

static char *parse_to(struct options *options, const char *text)
{
	const struct exporter *const *format = formats;
	char *unknown autofree = xasprintf("unknown format '%s'", text);

	while (*format && !is_word(text, (*format)->name))
		format++;
	own(options)->format = *format;
	return *format ? NULL : name_formats(unknown);
}

static bool chooses_any(const struct profile_filter *choice)
{
	return choice->event || choice->comms.n || choice->dsos.n || choice->symbols.n ||
	       choice->from.given || choice->to.given || choice->paths.symfs ||
	       choice->paths.kernels.n;
}

/* Before it is opened: that would wait for the reader of a named pipe. */
static char *unfit_output(const struct exporter *format, const char *path)
{
	bool standard = !strcmp(path, "-");
	struct stat found;

	if (format->output == EXPORT_SEEKING &&
	    (standard || (!stat(path, &found) && S_ISFIFO(found.st_mode))))
		return xasprintf(
			"--to %s cannot write to a pipe or to standard output; name a file with -o",
			format->name);
	if (format->output == EXPORT_DIRECTORY &&
	    (standard || (!stat(path, &found) && !S_ISDIR(found.st_mode))))
		return xasprintf("--to %s writes a file for each program; name a directory with -o",
				 format->name);
	return NULL;
}

static char *complete(struct options *options)
{
	const struct exporter *format = own(options)->format;

	if (options->has_operands || options->command)
		return xstrdup(
			"export takes no operand; name the recording with -i, and the format with --to");
	if (!format)
		return name_formats("export needs a format");
	if (!format->takes_choice && chooses_any(&own(options)->profile.choice))
		return xasprintf(
			"--to %s passes on addresses and all events as they are; drop -e, --off-cpu, --time, --comm, --dsos and the options for symbols",
			format->name);
	if (!options->input)
		options->input = RECORD_FILE;
	if (!options->output)
		options->output = format->file;
	return unfit_output(format, options->output);
}

/* clang-format off */
static const struct option_def export_options[] = {
	OPT_CALLBACK(0, "to", "FORMAT", parse_to,
	  "one of these, each with its default file:\n"
	  "perf        perf.data, for perf report, script, annotate and kvm\n"
	  "trace       pmcread.pftrace, a timeline for Perfetto\n"
	  "folded      standard output, a line for each stack\n"
	  "flamegraph  pmcread.svg\n"
	  "pprof       pmcread.pprof, for go tool pprof\n"
	  "gmon        the directory pmcread.gmon, a file for each program"),
	OPTION_RECORDING,
	OPTION_OUTPUT("or - for standard output; an earlier FILE is kept, as FILE.old"),
	OPTIONS_RECORD_FILTER,
	OPT_GROUP("For folded, flamegraph, pprof and gmon:"),
	OPTION_SHOWN_EVENT("this one of those that were sampled, and not the first"),
	OPTION_OFF_CPU("the time for which tasks were blocked"),
	OPTION_TIME,
	OPTIONS_NAME_FILTER,
	OPTIONS_INLINE,
	OPTIONS_SYMBOLS,
	{ 0 },
};

const struct cmd cmd_export = {
	.name = "export",
	.usage = "--to FORMAT [OPTION]...",
	.summary = "convert a recording for another viewer",
	.description =
		"Convert a recording for another viewer.\n",
	.needs = NEEDS_NOTHING,
	.options = export_options,
	.size = sizeof(struct export_options),
	.behaviour = { .content = CONTENT_EXPORT, .keep_vms = KEEP_NONE },
	.complete = complete,
	.free = profile_options_free,
	.run = export_main,
};
/* clang-format on */
