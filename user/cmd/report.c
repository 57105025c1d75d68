// SPDX-License-Identifier: GPL-2.0-only
/* pmcread report */
#include <stdlib.h>

#include "commands.h"
#include "run/notices.h"
#include "run/profile-run.h"
#include "util/text.h"

#define USUAL_TREE_SHARE 0.005
#define USUAL_WAITS 20

struct report_options {
	struct profile_options profile;
	bool tree, tree_given, upwards;
	bool header;
	bool latency;
};

static struct report_options *own(struct options *options)
{
	return (struct report_options *)options;
}

static void print_header(const struct pmc_record *session, const struct hist_printer *printer)
{
	static const char *const keys[] = { "host", "kernel", "machine", "pmu", "release" };

	for (size_t i = 0; i < ARRAY_SIZE(keys); i++) {
		char *line autofree = joined(keys[i], ": ", info_text(session, keys[i]) ?: "-");

		hist_printer_note(printer, line);
	}
}

static void print_heading(const struct profiler *profiler, const struct hist_printer *printer)
{
	const struct dispatch *dispatch = &profiler->run.dispatch;
	uint64_t ns = dispatch->model.to - dispatch->model.start_time;
	char *title autofree = header_title(&dispatch->header);
	char span[NUMBER_SIZE];
	char *line autofree =
		xasprintf("Profile of %s, over %s s", title, format_decimal(span, seconds(ns), 3));

	if (printer->format == FORMAT_TABLE)
		hist_printer_note(printer, line);
	if (own(profiler->run.options)->header)
		print_header(dispatch->header.session, printer);
	hist_printer_notes(printer);
}

/* Of the tracepoints that a pattern names, most never fire. */
static uint64_t leave_out_unfired(const struct profile *profile, uint64_t events,
				  struct notes *notes)
{
	uint64_t fired = fired_events(profile, events);

	if (fired != events)
		notes_printf(notes, "%d of the events never happened, and have no table",
			     __builtin_popcountll(events & ~fired));
	return fired;
}

static void report(struct profiler *profiler, uint64_t events)
{
	const struct profile *profile = &profiler->profile;
	struct run *run = &profiler->run;
	struct query query = profiler_query(profiler, profile->has_vms);
	struct notes notes = { 0 };
	bool tree = own(run->options)->tree;
	struct hist_printer printer;
	struct hist hist;
	size_t rows = 0;

	profiler_page(profiler);
	printer = hist_printer_of(profiler, &notes);
	query.limit = printer.limit;
	notes_add_profile(&notes, profile, shows_names(&query));
	if (printer.format == FORMAT_TABLE)
		events = leave_out_unfired(profile, events, &notes);
	print_heading(profiler, &printer);
	for (; events; events &= events - 1) {
		if (tree) {
			hist_begin(&hist, profile, &query, first_event(events));
			rows += call_graph_print(&printer, &hist, first_event(events));
		} else {
			hist_build(&hist, profile, &query, first_event(events));
			hist_printer_put(&printer, &hist);
			rows += hist.rows.n;
		}
		hist_free(&hist);
	}
	notes_free(&notes);
	if (!run_flush_output(run))
		return;
	if (profiler_explain(profiler))
		run->status = EXIT_FAILURE;
	else if (profile->choice->function && !rows)
		run_fail(run, "no stack has a function '%s'; --sort symbol shows which there are",
			 profile->choice->function);
}

static void report_latency(struct profiler *profiler)
{
	struct latency latency = { .profile = &profiler->profile,
				   .limit = profiler->asked->limit ?: USUAL_WAITS };
	struct run *run = &profiler->run;
	struct notes notes = { 0 };
	struct hist_printer printer;

	run->on_record = run_queue;
	run->in_order = (struct sink){ latency_feed, &latency };
	latency_init(&latency);
	if (run_init(run) && run_start(run)) {
		if (!(run->dispatch.header.grant.side_band & PMC_SIDE_WAKEUPS)) {
			run_fail(run, "the recording has no wake-ups; record with --latency");
		} else if (run_finish(run)) {
			latency_finish(&latency);
			profiler_page(profiler);
			printer = hist_printer_of(profiler, &notes);
			print_heading(profiler, &printer);
			latency_print(&printer, &latency);
			if (!latency.waits.count)
				notice("no task that was recorded and chosen was woken and then ran; check --comm, -p, -t, -C and --time");
			if (run_flush_output(run) && profiler->selection.vms &&
			    notice_missing_vms(&run->dispatch.model, profiler->selection.vms, true))
				run->status = EXIT_FAILURE;
		}
	}
	latency_free(&latency);
}

static int report_main(struct options *options)
{
	struct profile_options *asked = profile_options_of(options);
	struct profiler *profiler autofree = xcalloc(1, sizeof(*profiler));
	struct strpool pool = { 0 };
	uint64_t events;
	int status;

	profiler_init(profiler, asked, query_keys(&asked->query) >= KEY(KEY_MODE), &pool);
	if (own(options)->latency)
		report_latency(profiler);
	else if (profiler_read(profiler, &events))
		report(profiler, events);
	status = profiler_free(profiler);
	strpool_free(&pool);
	return status;
}

/* perf's is a list, as in graph,0.5,caller, of which the kind of output means nothing here. */
static char *parse_tree(struct options *options, const char *text)
{
	struct profile_options *profile = &own(options)->profile;
	char *copy autofree = xstrdup(text ?: ""), *rest = copy;

	own(options)->tree = own(options)->tree_given = true;
	while (rest) {
		const char *word = strsep(&rest, ",");

		if (is_word(word, "none"))
			own(options)->tree = false;
		else if (is_word(word, "caller") || is_word(word, "callee"))
			own(options)->upwards = is_word(word, "callee");
		else if (parse_percent(word, &profile->least_share))
			profile->least_share_given = true;
		else if (is_word(word, "folded") || is_word(word, "flat"))
			return xstrdup(
				"for a line for each stack, run: pmcread export --to folded");
		else if (*word && !is_word(word, "graph") && !is_word(word, "fractal") &&
			 !is_word(word, "function") && !is_word(word, "percent"))
			return xasprintf(
				"-g takes caller, callee or none, and a least percentage, as in callee,2; not '%s'",
				word);
	}
	return NULL;
}

static char *parse_inverted(struct options *options, const char *text)
{
	return parse_tree(options, "caller");
}

static char *take_operand(struct options *options, const char *text)
{
	const char *last = options->bare_option;

	options->bare_option = NULL;
	if (last && !strcmp(last, "call-graph"))
		return parse_tree(options, text);
	if (options->grouping == BY_VM)
		return vm_filter_add(&options->filter, text);
	return xstrdup("report takes no operand; name the recording with -i");
}

static char *complete(struct options *options)
{
	struct profile_options *profile = &own(options)->profile;

	if (!options->input)
		options->input = RECORD_FILE;
	if (own(options)->latency &&
	    (own(options)->tree || profile->sort_given || profile->query.relation ||
	     profile->choice.kind || profile->choice.event || profile->choice.dsos.n ||
	     profile->choice.symbols.n || profile->least_share_given ||
	     options->side_band & PMC_SIDE_EXITS))
		return xstrdup(
			"--latency lists single waits, and goes with no other view, event or filter of code; choose them with --vm, -p, -t, --comm, -C or --time");
	/* Every task sleeps in the scheduler, so only its callers tell anything. */
	if (profile->choice.event && is_word(profile->choice.event, OFF_CPU_EVENT) &&
	    !own(options)->tree_given && !profile->sort_given && !profile->query.relation &&
	    !profile->query.inclusive && !profile->self_only && !profile->choice.kind &&
	    !(options->side_band & PMC_SIDE_EXITS))
		own(options)->tree = true;
	if (own(options)->tree && profile->sort_given)
		return xstrdup("a call tree goes by VM, task and function; drop --sort, or -g");
	if (own(options)->tree && !profile->query.relation)
		profile->query.relation = own(options)->upwards ? RELATION_CALLERS :
								  RELATION_CALLEES;
	if (own(options)->tree && !profile->least_share_given)
		profile->least_share = USUAL_TREE_SHARE;
	return profile_options_complete(profile, "vm,comm,dso,symbol");
}

/* clang-format off */
static const struct option_def report_options[] = {
	OPTION_RECORDING,
	OPTIONS_TABLE,
	OPTION_NO_PAGER,
	OPT_CALLBACK('g', "call-graph", "[=ORDER]", parse_tree,
	  "a call tree: from each caller down (default), or from\n"
	  "each callee up; with --callers or --callees, from there"),
	OPT_CALLBACK('G', "inverted", NULL, parse_inverted, NULL),
	OPTIONS_VIEWS,
	OPT_BOOLEAN(0, "latency", struct report_options, latency, "the longest waits for a CPU, and who or what had it"),
	OPTION_OFF_CPU("the time for which tasks were blocked, as a call tree"),
	OPT_BOOLEAN(0, "header", struct report_options, header, "also say on which host, kernel and PMU it was recorded"),
	OPT_CALLBACK('c', "comms", "NAMES", parse_comms, NULL),
	OPT_CALLBACK('d', "dsos", "NAMES", parse_dsos, NULL),
	OPTION_SHOWN_EVENT("only this one of those that were sampled"),
	OPTIONS_RECORD_FILTER,
	OPTION_TIME,
	OPTIONS_SYMBOLS,
	{ 0 },
};

const struct cmd cmd_report = {
	.name = "report",
	.usage = "[OPTION]...",
	.summary = "show where a recording's samples are, by function, task or VM",
	.description =
		"Show where a recording's samples are: by default for each vm, comm, dso and symbol.\n",
	.needs = NEEDS_NOTHING,
	.options = report_options,
	.size = sizeof(struct report_options),
	.behaviour = { .content = CONTENT_SAMPLES, .keep_vms = KEEP_ALL },
	.operand = take_operand,
	.complete = complete,
	.free = profile_options_free,
	.run = report_main,
};
/* clang-format on */
