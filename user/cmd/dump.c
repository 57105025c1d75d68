// SPDX-License-Identifier: GPL-2.0-only
/* pmcread dump */
#include <stdlib.h>
#include <string.h>

#include "commands.h"
#include "dump/dump.h"
#include "run/backlog.h"
#include "run/notices.h"
#include "run/run.h"
#include "util/text.h"

#define INTERVAL_MS 100

#define TASK_LINES                                                                                 \
	(LINE(LINE_TASK) | LINE(PMC_RECORD_FORK) | LINE(PMC_RECORD_EXEC) | LINE(PMC_RECORD_EXIT) | \
	 LINE(PMC_RECORD_COMM))
#define READING_LINES (LINE(PMC_RECORD_VM_STATS) | LINE(PMC_RECORD_WAIT) | LINE(PMC_RECORD_MEMORY))
#define CODE_LINES (LINE(PMC_RECORD_MAP) | LINE(PMC_RECORD_MODULE) | LINE(LINE_GUEST_MAP))

struct dump_options {
	struct options common;
	uint32_t line_types; /* as in struct printer */
};

static struct dump_options *own(struct options *options)
{
	return (struct dump_options *)options;
}

struct dump {
	struct run run; /* first, so that one leads to the other */
	struct selection selection;
	struct printer printer;
	struct backlog backlog; /* if it unwinds stacks */
};

static void take(const struct pmc_record *record, int cpu, void *data)
{
	backlog_pass(&((struct dump *)data)->backlog, record, cpu);
}

/* Only the unwinder knows which files are still mapped. */
static bool end_interval(struct run *run)
{
	if (run->backlog)
		unwinder_release_files(&run->backlog->unwinder);
	return run_flush_output(run);
}

static void run_dump(struct dump *dump)
{
	struct run *run = &dump->run;

	dump->printer.out = run->output.file;
	if (!run_start(run) || !run_finish(run))
		return;
	printer_finish(&dump->printer);
	if (!run_flush_output(run))
		return;
	notice_losses(&dump->printer.stats, &run->dispatch.model);
	if (notice_selection(&dump->selection, &run->dispatch.model, &dump->printer.stats) &&
	    !run->options->command)
		run->status = EXIT_FAILURE;
}

static int dump_main(struct options *options)
{
	struct dump *dump autofree = xcalloc(1, sizeof(*dump));
	struct printer *printer = &dump->printer;

	dump->run.options = options;
	dump->run.on_interval = end_interval;
	dump->run.on_record = run_queue;
	dump->run.in_order = (struct sink){ print_record, printer };
	dump->selection = options_selection(options);
	printer->json = options->format == FORMAT_JSON;
	printer->raw = options->events.sampling.raw;
	printer->types = own(options)->line_types;
	printer->selection = &dump->selection;
	printer->model = &dump->run.dispatch.model;
	printer_init(printer);
	if (options->events.sampling.stack_copy) {
		backlog_init(&dump->backlog, &dump->run, run_queue);
		dump->run.on_record = take;
	}

	if (run_init(&dump->run))
		run_dump(dump);
	printer->types = 0;
	printer_finish(printer);
	backlog_free(&dump->backlog);
	return run_free(&dump->run);
}

static uint32_t line_types_named(const char *word)
{
	uint32_t types = 0;

	if (is_word(word, "all"))
		return ALL_LINES;
	for (unsigned int i = 0; i < NR_LINE_TYPES; i++)
		if (line_names[i] && is_word(word, line_names[i]))
			types |= LINE(i);
	return types;
}

static char *parse_line_types(struct options *options, const char *text)
{
	char *copy autofree = xstrdup(text), *rest = copy, *names autofree = NULL;
	bool valid = true;

	while (valid && rest) {
		const char *word = strsep(&rest, "," WHITE_SPACE);

		valid = !*word || line_types_named(word);
		own(options)->line_types |= line_types_named(word);
	}
	if (valid && own(options)->line_types)
		return NULL;
	for (unsigned int i = 0; i < NR_LINE_TYPES; i++)
		if (line_names[i])
			append_item(&names, line_names[i]);
	return xasprintf("--type takes a list of %s, or all; not '%s'", names, text);
}

/* Naming the lines of switches, exits and the like asks for them too. */
static uint32_t side_band_for(uint32_t lines, bool named)
{
	return (lines & (TASK_LINES | CODE_LINES) ? PMC_SIDE_TASKS : 0) |
	       (lines & CODE_LINES ? PMC_SIDE_CODE : 0) |
	       (lines & LINE(PMC_RECORD_PROGRAM) ? PMC_SIDE_PROGRAM : 0) |
	       (named && lines & LINE(PMC_RECORD_SWITCH) ? PMC_SIDE_SWITCHES : 0) |
	       (named && lines & LINE(PMC_RECORD_WAKEUP) ? PMC_SIDE_WAKEUPS : 0) |
	       (named && lines & LINE(PMC_RECORD_INTERRUPT) ? PMC_SIDE_INTERRUPTS : 0) |
	       (named && lines & LINE(PMC_RECORD_VM_EXIT) ? PMC_SIDE_EXITS : 0);
}

static char *complete(struct options *options)
{
	uint32_t *lines = &own(options)->line_types;
	bool named = *lines && *lines != ALL_LINES;
	bool counts = options->events.nr_typed || options->input;
	char *error = options_check_input(options) ?: options_complete_sampling(options);

	if (error)
		return error;
	if (options->format == FORMAT_CSV)
		return xstrdup(
			"the records have different fields, so there is no CSV; choose text or json");
	if (!counts && *lines == LINE(PMC_RECORD_COUNTS))
		return xstrdup("nothing is counted; name the events with --also-count");
	if (!*lines)
		*lines = ALL_LINES & ~LINE(PMC_RECORD_MARKER) & ~LINE(PMC_RECORD_PROGRAM);
	if (options->events.sampling.raw)
		*lines |= LINE(PMC_RECORD_PROGRAM);
	if (!counts)
		*lines &= ~LINE(PMC_RECORD_COUNTS);
	options->side_band |= side_band_for(*lines, named);
	if (options->events.sampling.stack_copy)
		options->side_band |= PMC_SIDE_TASKS | PMC_SIDE_CODE;
	options->behaviour.reads_memory = named && *lines & LINE(PMC_RECORD_MEMORY);
	options->behaviour.reads_vms = named && *lines & READING_LINES;
	options->interval_ms = INTERVAL_MS;
	return NULL;
}

/* clang-format off */
static const struct option_def dump_options[] = {
	OPTIONS_SAMPLING,
	OPTIONS_TRACING,
	OPTION_INPUT("read a recording instead, or with - standard input;\n"
		     "-p, -t, -C and --vm then choose among its records"),
	OPT_CALLBACK(0, "type", "TYPES", parse_line_types,
	  "only these lines: sample, throttle, lost, counts, marker,\n"
	  "vm, vcpu, vm-end, vm-exit, switch, task, fork, exec, exit,\n"
	  "comm, map, module, guest-map, program, info, or all"),
	OPTION_FORMAT("text (default) or json"),
	OPTION_OUTPUT("write the lines there"),
	OPTION_RING_SIZE("128K"),
	{ 0 },
};

const struct cmd cmd_dump = {
	.name = "dump",
	.usage = "[OPTION]... [COMMAND...]",
	.summary = "sample, and print each record as a line",
	.description =
		"Sample COMMAND and its children, and print each record as a line, in time order.\n"
		SAMPLING_TARGETS_HELP,
	.needs = NEEDS_MODULE_OR_INPUT,
	.options = dump_options,
	.size = sizeof(struct dump_options),
	.behaviour = { .content = CONTENT_SAMPLES, .raw_counts = true, .streams = true,
		       .keep_vms = KEEP_NONE, .add_events = options_add_sampler },
	.takes_command = true,
	.complete = complete,
	.run = dump_main,
};
/* clang-format on */
