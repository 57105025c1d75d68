// SPDX-License-Identifier: GPL-2.0-only
/* pmcread --vm */
#include <malloc.h>
#include <stdlib.h>

#include "commands.h"
#include "run/notices.h"
#include "run/run.h"

#define KEPT_HEAP (8 << 20)

static bool print(struct run *run, enum span span)
{
	const struct options *options = run->options;
	struct report report;
	bool printed;

	report_build(&report, &run->dispatch.model, span, &options->filter, options->per_vcpu);
	printed = run_print(run, &report);
	report_free(&report);
	return printed;
}

static bool show_interval(struct run *run)
{
	if (!run->screen)
		return print(run, SPAN_INTERVAL);
	screen_update(run->screen);
	return true;
}

static void count(struct run *run)
{
	const struct options *options = run->options;
	const struct model *model = &run->dispatch.model;

	if (!run_start(run))
		return;
	if (!options->command && !options->input)
		notice_missing_vms(model, &options->filter, false);
	if (run_wants_screen(run))
		run->screen = screen_open(model, &options->filter, options->per_vcpu);

	if (!run_finish(run) || !print(run, SPAN_TOTAL))
		return;
	if ((options->command || options->input || options->filter.n) &&
	    notice_missing_vms(model, &options->filter, true) && !options->command)
		run->status = EXIT_FAILURE;
}

static int vm_main(struct options *options)
{
	struct run run = { .options = options, .view = view_table, .on_interval = show_interval };

	/* Or each interval's rows would go back to the kernel, and be faulted in again. */
	mallopt(M_TRIM_THRESHOLD, KEPT_HEAP);
	mallopt(M_MMAP_THRESHOLD, KEPT_HEAP / 4);
	if (run_init(&run))
		count(&run);
	return run_free(&run);
}

static char *complete(struct options *options)
{
	options->behaviour.unfolds_vms = options_allow_screen(options);
	options->behaviour.explains = options->behaviour.unfolds_vms;
	return options_complete_vms(options);
}

/* clang-format off */
static const struct option_def vm_options[] = {
	OPTION_PER_VCPU("a row for each vCPU"),
	OPTIONS_VM_WATCH,
	OPTIONS_COUNTING,
	OPTION_VM(NULL),
	OPTION_ALL_CPUS(NULL),
	{ 0 },
};

const struct cmd cmd_vm = {
	.name = "--vm",
	.usage = "[VM]... [OPTION]... [-- COMMAND...]",
	.summary = "count for each KVM guest",
	.description =
		"Count for each KVM guest, until interrupted or for as long as COMMAND runs.\n"
		"On a terminal it is a live view, unless there is --format, -o or a COMMAND.\n"
		"The default is cycles,instructions,llc-misses each second; with a COMMAND, totals.\n"
		VM_HELP,
	.needs = NEEDS_MODULE,
	.options = vm_options,
	.size = sizeof(struct options),
	.behaviour = { .content = CONTENT_COUNTS, .rows = true, .streams = true,
		       .reads_vms = true, .keep_vms = KEEP_CHOSEN },
	.by_vm = true,
	.complete = complete,
	.run = vm_main,
};
/* clang-format on */
