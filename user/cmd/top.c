// SPDX-License-Identifier: GPL-2.0-only
/* pmcread top: what record and report do, an interval at a time and with no file. */
#include <stdlib.h>

#include "commands.h"
#include "run/backlog.h"
#include "run/notices.h"
#include "run/profile-run.h"
#include "symbol/embed.h"
#include "tui/top-view.h"
#include "util/text.h"

#define USUAL_LIMIT 20
#define USUAL_INTERVAL_MS 2000
#define USUAL_RING_SIZE (512 * 1024)

struct top {
	struct profiler profiler; /* first, so that one leads to the other */
	struct strpool pool;
	struct backlog backlog;
	struct embedder embedder;
	struct top_view view;
	struct hist_printer printer;
	struct notes said;
};

static void take(const struct pmc_record *record, int cpu, void *data)
{
	backlog_pass(&((struct top *)data)->backlog, record, cpu);
}

/* Beside CSV and JSON, what has been said once is not said at each interval. */
static void print_notes(struct top *top, const struct notes *notes)
{
	for (size_t i = 0; i < notes->n; i++) {
		size_t before = top->said.n;
		bool is_loss_line = !i;

		if (!is_loss_line)
			notes_add(&top->said, xstrdup(notes->lines[i]));
		if (top->printer.format == FORMAT_TABLE || top->said.n > before ||
		    (is_loss_line && samples_lost(&top->printer.stats->lost)))
			hist_printer_note(&top->printer, notes->lines[i]);
	}
}

static bool print_interval(struct top *top)
{
	const struct profile *profile = &top->profiler.profile;
	const struct model *model = profile->model;
	struct run *run = &top->profiler.run;
	struct query query = profiler_query(&top->profiler, profile->has_vms);
	uint64_t events = shown_events(model->events, profile->choice->kind);
	struct notes notes = { 0 };
	struct hist hist;
	char time[NUMBER_SIZE];

	notes_add_profile(&notes, profile, shows_names(&query));
	top->printer.notes = &notes;
	top->printer.time = seconds(model->to - model->start_time);
	if (top->printer.format == FORMAT_TABLE)
		fprintf(top->printer.out, "%sAt %s s\n", run->output.printed ? "\n" : "",
			format_decimal(time, top->printer.time, 3));
	run->output.printed = true;
	print_notes(top, &notes);
	for (; events; events &= events - 1) {
		hist_build(&hist, profile, &query, first_event(events));
		hist_printer_put(&top->printer, &hist);
		hist_free(&hist);
	}
	top->printer.notes = NULL;
	notes_free(&notes);
	return run_flush_output(run);
}

static void feed(const struct pmc_record *record, int cpu, void *data)
{
	struct top *top = data;

	embedder_note(&top->embedder, record);
	profile_feed(record, cpu, &top->profiler.profile);
}

static bool show_interval(struct run *run)
{
	struct top *top = (struct top *)run;
	struct profile *profile = &top->profiler.profile;
	struct model *model = &run->dispatch.model;

	profile_clear(profile);
	strpool_free(&top->pool);
	run_pass_interval(run, (struct sink){ feed, top });
	if (maps_sweep_is_due(&profile->maps)) {
		hashmap_for_each(struct addr_location, al, &profile->locations)
			dso_at(&profile->maps.dsos, al->key.dso)->needed = true;
		embedder_sweep(&top->embedder);
		symbolizer_sweep(&profile->symbolizer);
	}
	backlog_begin(&top->backlog);
	embedder_send(&top->embedder, model->to, (struct sink){ profile_feed, profile });
	profile_name(profile);
	backlog_end(&top->backlog);
	if (run->screen) {
		top->view.ready = true;
		screen_update(run->screen);
	} else if (!print_interval(top)) {
		return false;
	}
	return true;
}

static void watch(struct top *top)
{
	struct run *run = &top->profiler.run;
	const struct options *options = run->options;
	const struct vm_filter *vms = top->profiler.selection.vms;

	if (!run_init(run) || !run_start(run) || !backlog_start(&top->backlog))
		return;
	if (vms && !options->command)
		notice_missing_vms(&run->dispatch.model, vms, false);
	top->printer = hist_printer_of(&top->profiler, NULL);
	top->printer.limit = top->printer.limit ?: USUAL_LIMIT;
	top->view = (struct top_view){ .profile = &top->profiler.profile,
				       .query = top->profiler.asked->query,
				       .usual = !top->profiler.asked->sort_given };
	if (run_wants_screen(run)) {
		top->profiler.profile.keys |= TOP_KEYS;
		run->screen = screen_open_panel(top_panel(&top->view));
	}
	if (run_finish(run) && vms && vms->n &&
	    notice_missing_vms(&run->dispatch.model, vms, true) && !options->command)
		run->status = EXIT_FAILURE;
}

static int top_main(struct options *options)
{
	struct top *top autofree = xcalloc(1, sizeof(*top));
	int status;

	profiler_init(&top->profiler, profile_options_of(options), true, &top->pool);
	backlog_init(&top->backlog, &top->profiler.run, profiler_take);
	top->backlog.hurried = top->backlog.inspector.repeats = true;
	embedder_init(&top->embedder, &top->backlog.capture, &top->profiler.profile.maps);
	top->profiler.run.on_record = take;
	top->profiler.run.in_order.fn = NULL; /* the last interval is cleared first */
	top->profiler.run.on_interval = show_interval;
	watch(top);
	status = profiler_free(&top->profiler);
	embedder_free(&top->embedder);
	backlog_free(&top->backlog);
	strpool_free(&top->pool);
	notes_free(&top->said);
	return status;
}

static char *refuse_tracing(struct options *options, const char *text)
{
	return xstrdup(
		"top shows samples and exits alone; for --switches, --raw, --registers and --also-count, use dump");
}

static char *sample_sleeps(struct options *options, const char *text)
{
	return parse_sampled(options, OFF_CPU_EVENT);
}

static char *parse_delay(struct options *options, const char *text)
{
	const uint64_t day = 86400;

	if (!parse_number(text, 1, day, &options->interval_ms))
		return xasprintf("-d takes whole seconds, not '%s'; -I takes milliseconds", text);
	options->interval_ms *= 1000;
	return NULL;
}

static char *hide_kernels(struct options *options, const char *text)
{
	profile_options_of(options)->choice.hidden_modes |= 1U << PMC_SAMPLE_KERNEL |
							    1U << PMC_SAMPLE_GUEST_KERNEL;
	return NULL;
}

static char *hide_programs(struct options *options, const char *text)
{
	profile_options_of(options)->choice.hidden_modes |= 1U << PMC_SAMPLE_USER |
							    1U << PMC_SAMPLE_GUEST_USER;
	return NULL;
}

static char *complete(struct options *options)
{
	struct profile_options *asked = profile_options_of(options);
	char *error;

	options->events.sampling.stacks |= asked->query.relation || asked->query.inclusive;
	error = options_complete_sampling(options) ?:
			profile_options_complete(asked, "vm,comm,dso,symbol");
	if (error)
		return error;
	if (options->events.sampling.off_cpu &&
	    asked->choice.hidden_modes & 1U << PMC_SAMPLE_KERNEL)
		return xstrdup("every sleep is in the kernel; drop -K, and try --inclusive");
	if (asked->choice.kind == PROFILE_MEMORY && !options->events.n)
		return xstrdup(
			"the usual event has no data addresses; add -e mem-loads, or on POWER a marked event with :p");
	options->side_band |= PMC_SIDE_TASKS | PMC_SIDE_CODE;
	if (!options->interval_ms)
		options->interval_ms = USUAL_INTERVAL_MS;
	if (!options->ring_size)
		options->ring_size = USUAL_RING_SIZE;
	return NULL;
}

/* clang-format off */
static const struct option_def top_options[] = {
	OPTION_INTERVAL("a new profile every MS milliseconds; default 2000"),
	OPT_CALLBACK('d', "delay", "SECONDS", parse_delay, "the same, as in perf"),
	OPT_CALLBACK('K', "hide_kernel_symbols", NULL, hide_kernels, "leave out the samples in kernels"),
	OPT_CALLBACK('U', "hide_user_symbols", NULL, hide_programs, "or those in user mode"),
	OPT_CALLBACK('E', "entries", "N", parse_limit, NULL),
	OPTIONS_SAMPLING,
	OPTION_RING_SIZE("512K"),
	OPTIONS_TABLE,
	OPTIONS_VIEWS,
	OPT_CALLBACK(0, "off-cpu", NULL, sample_sleeps, "the time for which tasks are blocked, in place of samples"),
	OPTION_INSPECT,
	OPTIONS_SYMBOLS,
	OPT_CALLBACK(0, "registers", NULL, refuse_tracing, NULL),
	OPT_CALLBACK(0, "raw", NULL, refuse_tracing, NULL),
	OPT_CALLBACK(0, "also-count", "EVENTS", refuse_tracing, NULL),
	OPT_CALLBACK(0, "switches", NULL, refuse_tracing, NULL),
	{ 0 },
};

const struct cmd cmd_top = {
	.name = "top",
	.usage = "[OPTION]... [COMMAND...]",
	.summary = "sample, and show the busiest functions live",
	.description =
		"Sample as record does, by default the whole host with its guests, and show each interval\n"
		"as report would.\n"
		"On a terminal it is a live view, unless there is --format, -o or a COMMAND.\n",
	.needs = NEEDS_MODULE,
	.options = top_options,
	.size = sizeof(struct profile_options),
	.behaviour = { .content = CONTENT_SAMPLES, .streams = true, .keep_vms = KEEP_NONE,
		       .add_events = options_add_sampler },
	.takes_command = true,
	.complete = complete,
	.free = profile_options_free,
	.run = top_main,
};
/* clang-format on */
