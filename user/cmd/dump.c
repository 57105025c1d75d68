// SPDX-License-Identifier: GPL-2.0-only
/* pmcread dump */
#include <stdlib.h>

#include "commands.h"
#include "dump/dump.h"
#include "run/notices.h"
#include "run/run.h"
#include "stream/ordered-records.h"
#include "util/text.h"

struct dump {
	struct run run; /* first, so that one leads to the other */
	struct ordered_records queue;
	struct selection selection;
	struct printer printer;
};

static void take(const struct pmc_record *record, int cpu, void *data)
{
	ordered_add(&((struct dump *)data)->queue, record, cpu);
}

static void print_until(struct dump *dump, uint64_t time)
{
	dump->printer.out = dump->run.output.file;
	ordered_flush(&dump->queue, time, print_record, &dump->printer);
}

/* Every CPU has answered a flush since, so nothing older is still to come. */
static bool print_interval(struct run *run)
{
	print_until((struct dump *)run, run->dispatch.model.to);
	return run_flush_output(run);
}

static void run_dump(struct dump *dump)
{
	struct run *run = &dump->run;

	if (!run_start(run) || !run_finish(run))
		return;
	print_until(dump, UINT64_MAX);
	printer_finish(&dump->printer);
	if (!run_flush_output(run))
		return;
	notice_losses(&dump->printer.stats, &run->dispatch.model);
	if (notice_selection(&dump->selection, &run->dispatch.model,
			     &dump->printer.stats) &&
	    !run->options->command)
		run->status = EXIT_FAILURE;
}

int cmd_dump(struct options *options)
{
	struct dump *dump = xcalloc(1, sizeof(*dump));
	struct printer *printer = &dump->printer;
	int status;

	dump->run.options = options;
	dump->run.on_interval = print_interval;
	dump->run.tap = take;
	dump->selection = options_selection(options);
	printer->json = options->format == FORMAT_JSON;
	printer->raw = options->events.sampling.raw;
	printer->types = options->line_types;
	printer->selection = &dump->selection;
	printer->model = &dump->run.dispatch.model;
	printer_init(printer);

	if (run_init(&dump->run))
		run_dump(dump);
	printer->types = 0;
	printer_finish(printer);
	ordered_free(&dump->queue);
	status = run_free(&dump->run);
	free(dump);
	return status;
}
