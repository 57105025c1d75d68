// SPDX-License-Identifier: GPL-2.0-only
/* pmcread stat */
#include <stdlib.h>
#include <string.h>

#include "commands.h"
#include "model/repeat.h"
#include "run.h"
#include "util/util.h"

struct stat_run {
	struct run run; /* first, so that one leads to the other */
	char *what;
};

static char *describe_ids(const char *noun, const struct id_list *list)
{
	char *ids = NULL, number[16], *text;

	for (unsigned int i = 0; i < list->n; i++) {
		snprintf(number, sizeof(number), "%u", list->ids[i]);
		append_item(&ids, number);
	}
	text = ids ? xasprintf("%s %s", noun, ids) : NULL;
	free(ids);
	return text;
}

static char *describe(const struct options *options)
{
	char *pids = describe_ids("process", &options->pids);
	char *tids = describe_ids("thread", &options->tids), *text;
	size_t size;
	FILE *out = must(open_memstream(&text, &size));

	if (counts_command(options))
		for (char **arg = options->command; *arg; arg++)
			fprintf(out, "%s%s%s",
				arg == options->command ? "'" : "", *arg,
				arg[1] ? " " : "'");
	else if (pids || tids)
		fprintf(out, "%s%s%s", pids ? pids : "",
			pids && tids ? " and " : "", tids ? tids : "");
	else
		fputs("all tasks", out);
	if (options->cpus_given)
		fputs(" on the CPUs of -C", out);
	fclose(out);
	free(pids);
	free(tids);
	return text;
}

static uint64_t ns_of(struct timeval time)
{
	return (uint64_t)time.tv_sec * NSEC_PER_SEC +
	       (uint64_t)time.tv_usec * 1000;
}

static void build(struct run *run, struct report *report, enum span span)
{
	report_build(report, &run->live.model, span, NULL, 0);
	report->what = ((struct stat_run *)run)->what;
	report->has_usage = counts_command(run->options);
	report->user_ns = ns_of(run->ending.usage.ru_utime);
	report->system_ns = ns_of(run->ending.usage.ru_stime);
}

static bool print_interval(struct run *run)
{
	struct report report;
	bool printed;

	build(run, &report, SPAN_INTERVAL);
	printed = run_print(run, &report);
	report_free(&report);
	return printed;
}

/* A run that a signal cut short would spoil the mean of the others. */
static void count(struct run *run)
{
	uint64_t runs = run->options->runs;
	struct repeat repeat = { 0 };
	struct report report = { 0 };
	bool counted;

	do {
		report_free(&report);
		counted = run_start(run) && run_finish(run);
		if (!counted)
			break;
		build(run, &report, SPAN_TOTAL);
		if (runs && (!run->ending.interrupted || !repeat.runs))
			repeat_add(&repeat, &report);
		/* A signal that came between two runs would reach no child. */
		ending_check(&run->ending);
	} while (repeat.runs < runs && !run->ending.interrupted);

	if (counted && runs)
		repeat_finish(&repeat, &report);
	if (counted)
		run_print(run, &report);
	report_free(&report);
	repeat_free(&repeat);
}

int cmd_stat(struct options *options)
{
	struct stat_run stat = {
		.run = { .options = options,
			 .view = options->separator ? view_separated :
						      view_stat,
			 .on_interval = print_interval },
		.what = describe(options),
	};
	int status;

	if (run_init(&stat.run))
		count(&stat.run);
	status = run_free(&stat.run);
	free(stat.what);
	return status;
}
