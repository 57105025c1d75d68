// SPDX-License-Identifier: GPL-2.0-only
/* pmcread explain */
#include <stdlib.h>
#include <string.h>

#include "commands.h"
#include "print/findings.h"
#include "run/notices.h"
#include "run/run.h"
#include "util/text.h"

#define USUAL_SECONDS 5
#define MOST_SECONDS 86400
/* Where a starved vCPU waits is known only at each reading. */
#define READING_MS 250

struct explain_options {
	struct options common;
	bool each_interval;
};

struct explainer {
	struct run run; /* first, so that one leads to the other */
	struct usage usage;
	bool each_interval;
};

static void find(struct findings *findings, const struct usage *usage,
		 const struct vm_filter *filter)
{
	const struct vms *vms = &usage->model->vms;

	for (size_t i = 0; i < vms->n; i++) {
		const struct vm *vm = vms->all[i];

		if ((usage->span == SPAN_TOTAL ? vm->whole.judged : vm->present) &&
		    vm_filter_matches(filter, vm) && !findings_add(findings, usage, vm) &&
		    filter->n)
			findings_add_none(findings, usage, vm);
	}
	if (!findings->n && !filter->n && vms->n)
		findings_add_none(findings, usage, NULL);
	findings_sort(findings);
}

static bool print(struct explainer *explainer)
{
	struct run *run = &explainer->run;
	const struct usage *usage = &explainer->usage;
	const struct vm_filter *filter = &run->options->filter;
	char length[NUMBER_SIZE], end[NUMBER_SIZE];
	struct findings findings = { 0 };
	FILE *out = run->output.file;

	find(&findings, usage, filter);
	if (run->options->format == FORMAT_JSON) {
		findings_print_json(out, &findings, usage);
	} else if (findings.n) {
		fprintf(out, "%sAt %s s, over %s s\n", run->output.printed ? "\n" : "",
			format_decimal(end, seconds(usage->model->to - usage->model->start_time),
				       3),
			format_decimal(length, usage_seconds(usage, NULL), 3));
		findings_print_table(out, &findings, filter->n);
		run->output.printed = true;
	}
	findings_free(&findings);
	return run_flush_output(run);
}

static bool take_interval(struct run *run)
{
	struct explainer *explainer = (struct explainer *)run;

	if (explainer->each_interval)
		usage_begin(&explainer->usage, &run->dispatch.model, SPAN_INTERVAL);
	usage_add_interval(&explainer->usage);
	return !explainer->each_interval || print(explainer);
}

/* Or the one to blame might be out of sight, and all would seem well. */
static bool sees_whole_host(struct run *run)
{
	const struct stream_header *header = &run->dispatch.header;
	char *title autofree = header_title(header);

	if (!header->targeted && !strstr(header->what, ON_SOME_CPUS))
		return true;
	return run_check(
		run,
		xasprintf("the recording is only of %s; record the whole host, with --vm or -a",
			  title));
}

static void explain(struct explainer *explainer)
{
	struct run *run = &explainer->run;
	const struct model *model = &run->dispatch.model;

	usage_begin(&explainer->usage, model, SPAN_TOTAL);
	if (!run_start(run) || !sees_whole_host(run) || !run_finish(run) ||
	    (!explainer->each_interval && !print(explainer)))
		return;
	if (notice_missing_vms(model, &run->options->filter, true) && !run->options->command)
		run->status = EXIT_FAILURE;
}

static int explain_main(struct options *options)
{
	struct explainer explainer = { .run = { .options = options, .on_interval = take_interval },
				       .each_interval =
					       ((struct explain_options *)options)->each_interval };

	if (run_init(&explainer.run))
		explain(&explainer);
	usage_free(&explainer.usage);
	return run_free(&explainer.run);
}

static char *parse_seconds(struct options *options, const char *text)
{
	uint64_t n;

	if (!parse_number(text, 1, MOST_SECONDS, &n))
		return xasprintf("--seconds takes a number from 1 to %d, not '%s'", MOST_SECONDS,
				 text);
	options->duration_ms = 1000 * n;
	return NULL;
}

static char *complete(struct options *options)
{
	bool each = options->interval_ms;

	((struct explain_options *)options)->each_interval = each;
	options->behaviour.streams = each;
	if (options->format == FORMAT_CSV)
		return xstrdup(
			"findings have different figures, so there is no CSV; choose table or json");
	if (options->duration_ms && (options->input || options->command))
		return xstrdup("a recording or a COMMAND sets the time itself; drop --seconds");
	if (!options->duration_ms && !options->command && !each)
		options->duration_ms = USUAL_SECONDS * 1000ULL;
	if (!each)
		options->interval_ms = READING_MS;
	return options_complete_vms(options);
}

/* clang-format off */
static const struct option_def explain_options[] = {
	OPT_CALLBACK(0, "seconds", "N", parse_seconds, "watch for so long; default 5"),
	OPTION_INTERVAL("explain every MS milliseconds, until interrupted"),
	OPTION_INPUT("explain a recording, or with - standard input"),
	OPTION_FORMAT("table (default) or json"),
	OPTION_OUTPUT("write the findings there"),
	OPTIONS_VM_WATCH,
	OPTION_RING_SIZE("128K"),
	OPTION_PMU,
	OPTION_VM(NULL),
	{ 0 },
};

const struct cmd cmd_explain = {
	.name = "explain",
	.usage = "[VM]... [OPTION]... [-- COMMAND...]",
	.summary = "say why a VM is slow, and who may be the cause",
	.description =
		"Watch the whole host for some seconds, or for as long as COMMAND runs, and say what\n"
		"slows these VMs, or any: a wait for CPUs, exits, a shared core or cache, or memory.\n"
		VM_HELP,
	.needs = NEEDS_MODULE_OR_INPUT,
	.options = explain_options,
	.size = sizeof(struct explain_options),
	.behaviour = { .content = CONTENT_COUNTS, .rows = true, .reads_vms = true, .explains = true,
		       .names_tasks = true, .keep_vms = KEEP_ALL },
	.by_vm = true,
	.complete = complete,
	.run = explain_main,
};
/* clang-format on */
