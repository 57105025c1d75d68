// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "cmd/commands.h"
#include "doctor/doctor.h"
#include "notices.h"
#include "output/stall.h"
#include "run.h"
#include "util/text.h"

/* With only totals to print, this bounds what a stolen PMU can spoil. */
#define SILENT_INTERVAL_MS 1000
/* Events that take turns are looked at more often, to see if their rates change. */
#define SCALING_INTERVAL_MS 250
#define FIRST_SCREEN_MS 250
#define TARGETS_MS 50

static void close_screen(struct run *run)
{
	screen_close(run->screen);
	run->screen = NULL;
}

bool run_fail(struct run *run, int status, char *message)
{
	close_screen(run);
	progress_clear(&run->progress);
	notice("%s", message);
	free(message);
	run->status = status;
	run->failed = true;
	return false;
}

static bool is_sound(struct run *run, char *usage_error)
{
	return !usage_error || run_fail(run, EXIT_USAGE, usage_error);
}

bool run_unless(struct run *run, char *error)
{
	return !error || run_fail(run, EXIT_FAILURE, error);
}

static bool succeeded(struct run *run, int ret)
{
	return !ret || run_fail(run, EXIT_FAILURE,
				xstrdup(pmc_error(run->live.session)));
}

static bool cannot(struct run *run, const char *verb, const char *what)
{
	return run_fail(run, EXIT_FAILURE,
			xasprintf("cannot %s %s: %s", verb, what,
				  stall_strerror(errno)));
}

static bool cannot_write(struct run *run)
{
	const char *path = run->options->output;

	if (leaves_stdout(run->options))
		path = "standard error";
	else if (!path || !strcmp(path, "-"))
		path = "standard output";
	return cannot(run, "write to", path);
}

bool run_flush_output(struct run *run)
{
	FILE *file = run->output.file;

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

static enum content content_of(const struct options *options)
{
	return options->id == COMMAND_RECORD   ? CONTENT_RECORDING :
	       options->id == COMMAND_EXPORT   ? CONTENT_EXPORT :
	       options->id & COMMANDS_COUNTING ? CONTENT_COUNTS :
						 CONTENT_SAMPLES;
}

static bool open_output(struct run *run)
{
	enum content content = content_of(run->options);
	const char *path = run->options->output;

	run->output.file = stdout;
	if (leaves_stdout(run->options)) {
		run->output.file = stderr;
		setvbuf(stderr, NULL, _IOLBF, 0);
	}
	if (!path || run->own_output ||
	    (content != CONTENT_RECORDING && !strcmp(path, "-")))
		return true;
	if ((content != CONTENT_RECORDING &&
	     !is_sound(run, output_file_spare_recording(path))) ||
	    !run_unless(run,
			output_file_open(&run->output_file, path, content)))
		return false;
	run->output.file = run->output_file.file;
	return true;
}

/*
 * The wait for a FIFO's reader comes before the PMU is taken, while signals still kill.
 * SIGINT ends a live run even where a shell has it ignored, so it does here too.
 */
static bool open_live_output(struct run *run)
{
	sighandler_t before = signal(SIGINT, SIG_DFL);
	bool opened = open_output(run);

	signal(SIGINT, before);
	return opened;
}

bool run_init(struct run *run)
{
	if (run->options->format != FORMAT_TABLE)
		run->view = run->options->format == FORMAT_CSV ? view_csv :
								 view_json;
	run->output.separator = run->options->separator;
	run->dispatch.tap = (struct sink){ run->tap, run };
	run->timer = -1;
	run->workload = (struct workload){ .fd = -1, .gate = -1 };
	if (run->options->input)
		return open_output(run);
	if (!open_live_output(run))
		return false;

	stall_init(fileno(run->output.file));
	targets_watch(&run->targets, run->options);
	run->timer =
		timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK);
	if (workload_init(&run->workload, run->options->id == COMMAND_RECORD) ||
	    run->timer < 0)
		return cannot(run, "watch for", "signals and the time");
	return true;
}

static bool resolve_events(struct run *run)
{
	struct options *options = run->options;
	struct stream_header *header = &run->dispatch.header;
	struct cpu cpu;

	cpu_from_caps(&cpu, &header->caps);
	return is_sound(run, options_complete_for(options, &header->caps)) &&
	       is_sound(run, catalog_open(&run->catalog, &cpu,
					  options->events_dir)) &&
	       is_sound(run, events_resolve(&options->events, &run->catalog)) &&
	       is_sound(run, samplers_settle(&options->events, &run->catalog));
}

static bool can_sample(struct run *run)
{
	return run_unless(run, samplers_check(&run->options->events));
}

/* In small groups even if all fit, since another session may come for the counters. */
static bool start_session(struct run *run)
{
	struct event_list *events = &run->options->events;
	struct pmc_request request = { .may_wait = true };
	int ret;

	if (!events->takes_turns)
		events_take_turns(events);
	run->dispatch.header.smt = run->catalog.cpu.smt;
	if (counts_command(run->options))
		request.exec_pid = (uint32_t)run->workload.child;
	for (;;) {
		if (!is_sound(run,
			      events_request(events, &run->catalog, &request)))
			return false;
		ret = live_start(&run->live, run->options, &request);
		if (ret && samplers_shed_distribution(events))
			continue;
		if (ret == -EBUSY)
			return run_fail(
				run, EXIT_FAILURE,
				with_perf_users(pmc_error(run->live.session)));
		if (ret != -ENOSPC || !samplers_shed_counts(events))
			return succeeded(run, ret);
	}
}

/*
 * Whether the output comes bit by bit, from a source that may go on for days. It is then
 * there for "tail -f", and for whoever looks after a crash.
 */
static bool is_stream(const struct run *run)
{
	const struct options *options = run->options;

	return options->interval_ms && !options->flight_size &&
	       options->id & (COMMANDS_COUNTING | COMMANDS_SAMPLING) &&
	       (!options->input || !replay_size(&run->replay));
}

/* COMMAND may look for the file, so it is there first, and goes if that cannot be run. */
static bool show_output(struct run *run)
{
	return (!is_stream(run) ||
		run_unless(run, output_file_show(&run->output_file))) &&
	       (!run->open || run->open(run));
}

static bool begin(struct run *run)
{
	run->began = true;
	return !is_stream(run) ||
	       run_unless(run, output_file_commit(&run->output_file));
}

static bool start_replay(struct run *run)
{
	char *error = replay_open(&run->replay, &run->dispatch, run->options);

	if (error)
		return run_fail(run, EXIT_FAILURE, error);
	notice_replay(&run->dispatch, run->options);
	return show_output(run);
}

static bool open_session(struct run *run)
{
	char *why;
	int ret;

	live_free(&run->live);
	dispatch_free(&run->dispatch);
	ret = live_open(&run->live, &run->dispatch);
	why = ret ? why_not_loaded() : NULL;
	return why ? run_fail(run, EXIT_FAILURE, why) : succeeded(run, ret);
}

/* A broken PMU shows only at the start, and a session starts only once. */
static bool secure_sampler(struct run *run)
{
	if (samplers_fall_back(&run->options->events, &run->catalog) &&
	    (!open_session(run) || !start_session(run)))
		return false;
	return can_sample(run);
}

/* The child comes first, so that it never holds the session's descriptor. */
bool run_start(struct run *run)
{
	char **command = run->options->command;
	bool first = !run->sessions++;

	if (run->options->input)
		return start_replay(run);
	live_free(&run->live);
	if (command && workload_prepare(&run->workload, command))
		return cannot(run, "start", *command);
	if (!open_session(run) || (first && !resolve_events(run)) ||
	    !start_session(run) || !secure_sampler(run) ||
	    (first && !show_output(run)))
		return false;
	if (first)
		notice_grant(&run->live, run->options);
	return succeeded(run, live_begin(&run->live, run->options));
}

static struct timespec timespec_of(uint64_t ms)
{
	return (struct timespec){ (time_t)(ms / 1000),
				  (long)(ms % 1000 * NSEC_PER_MSEC) };
}

static bool start_timer(struct run *run)
{
	uint64_t ms = run->options->interval_ms;
	struct itimerspec timer;

	if (!ms)
		ms = run->dispatch.header.grant.nr_turns ? SCALING_INTERVAL_MS :
							   SILENT_INTERVAL_MS;
	timer.it_interval = timespec_of(ms);
	timer.it_value =
		timespec_of(run->screen ? MIN(ms, FIRST_SCREEN_MS) : ms);
	return !timerfd_settime(run->timer, 0, &timer, NULL) ||
	       cannot(run, "start", "a timer");
}

static bool end_interval(struct run *run, bool *closed)
{
	if (!succeeded(run, live_close_interval(&run->live, closed)))
		return false;
	if (!run->screen)
		notice_mode(&run->dispatch);
	return !*closed || !run->options->interval_ms || run->on_interval(run);
}

/* A command's time starts at its release, not with the session. */
static bool release_command(struct run *run)
{
	struct model *model = &run->dispatch.model;
	bool closed;

	if (counts_command(run->options)) {
		run->live.held_back = true;
		if (!succeeded(run, live_close_interval(&run->live, &closed)))
			return false;
		run->live.held_back = false;
		model->start_time = model->to;
	}
	if (!run->options->command || workload_release(&run->workload))
		return begin(run);
	run->status = run->workload.status;
	run->failed = true;
	return false;
}

static bool answer_sigusr2(struct run *run)
{
	bool closed;

	if (!run->workload.sigusr2 || !run->on_sigusr2)
		return true;
	run->workload.sigusr2 = false;
	return end_interval(run, &closed) && run->on_sigusr2(run);
}

bool run_stop_if_due(struct run *run)
{
	if (!run->began)
		return true;
	if (!workload_check(&run->workload) &&
	    !targets_have_ended(&run->targets))
		return true;
	return !live_stop(&run->live);
}

static bool count_until_end(struct run *run)
{
	enum {
		RINGS,
		TIMER,
		SIGNALS,
		KEYS
	};
	struct pollfd fds[] = {
		[RINGS] = { pmc_fd(run->live.session), POLLIN, 0 },
		[TIMER] = { run->timer, POLLIN, 0 },
		[SIGNALS] = { run->workload.fd, POLLIN, 0 },
		[KEYS] = { run->screen ? STDIN_FILENO : -1, POLLIN, 0 },
	};
	uint64_t ticks;
	bool closed;

	while (!run->live.stopped && !targets_have_ended(&run->targets)) {
		/* run_stop_if_due() may have taken a signal. */
		bool owed = (run->workload.sigusr2 && run->on_sigusr2) ||
			    run->workload.resized;
		int ready = poll(fds, ARRAY_SIZE(fds),
				 owed		      ? 0 :
				 run->targets.watched ? TARGETS_MS :
							-1);

		if (ready < 0 && errno != EINTR)
			return cannot(run, "wait for", "the module");
		if (fds[RINGS].revents &&
		    !succeeded(run, live_drain(&run->live)))
			return false;
		if (fds[RINGS].revents && run->after_drain)
			run->after_drain(run);
		if (run->live.stopped ||
		    (fds[SIGNALS].revents && workload_check(&run->workload)))
			break;
		if (!answer_sigusr2(run))
			return false;
		if (run->screen && run->workload.resized)
			screen_resize(run->screen);
		run->workload.resized = false;
		/* After a suspension, ncurses may have a key of its own. */
		if (run->screen && (ready < 0 || fds[KEYS].revents) &&
		    (fds[KEYS].revents & ~POLLIN ||
		     !screen_take_keys(run->screen)))
			break;
		if (fds[TIMER].revents && !run->live.stopped &&
		    read(run->timer, &ticks, sizeof(ticks)) > 0 &&
		    !end_interval(run, &closed))
			return false;
	}
	return answer_sigusr2(run);
}

static uint64_t ns_of(struct timeval time)
{
	return (uint64_t)time.tv_sec * NSEC_PER_SEC +
	       (uint64_t)time.tv_usec * 1000;
}

static bool send_usage(struct run *run)
{
	const struct workload *workload = &run->workload;
	struct info *info;

	if (!counts_command(run->options))
		return true;
	info = info_begin("usage", clock_ns(CLOCK_MONOTONIC));
	info_put_number(info, "user_ns", ns_of(workload->usage.ru_utime));
	info_put_number(info, "system_ns", ns_of(workload->usage.ru_stime));
	info_put_number(info, "status", (uint64_t)workload->status);
	info_send(info, sink_of(&run->dispatch));
	return true;
}

static bool finish_replay(struct run *run)
{
	const struct options *options = run->options;
	const struct model *model = &run->dispatch.model;
	bool counts = options->id & COMMANDS_COUNTING;
	uint64_t ms = counts ? options->interval_ms : 0;
	bool harmless;
	char *trouble;

	run->progress = progress_begin(run->doing, replay_size(&run->replay));
	while (replay_interval(&run->replay, ms)) {
		if (options->interval_ms && !run->on_interval(run))
			return false;
		progress_update(&run->progress, replay_position(&run->replay));
	}
	progress_clear(&run->progress);
	notice_mode(&run->dispatch);
	trouble = replay_trouble(&run->replay, &harmless);
	if (trouble)
		notice("%s", trouble);
	run->damaged = trouble && !harmless;
	run->status = run->damaged ? EXIT_FAILURE : EXIT_SUCCESS;
	free(trouble);
	if (model->to == model->start_time && counts)
		return run_fail(
			run, EXIT_FAILURE,
			xstrdup("no interval of it is whole, so there are no counts; pmcread dump -i shows what there is"));
	model_settle(&run->dispatch.model);
	return true;
}

bool run_finish(struct run *run)
{
	bool closed;

	if (run->options->input)
		return begin(run) && finish_replay(run);
	if (!release_command(run) || !start_timer(run) ||
	    !count_until_end(run) || !send_usage(run))
		return false;
	if (run->before_stop)
		run->before_stop(run);
	if (!succeeded(run, live_stop(&run->live)) ||
	    !end_interval(run, &closed))
		return false;
	if (!closed)
		return run_fail(
			run, EXIT_FAILURE,
			xstrdup("the module's last flush was incomplete, so there are no totals"));
	close_screen(run);
	notice_mode(&run->dispatch);
	model_settle(&run->dispatch.model);
	run->status = run->workload.status;
	return true;
}

/* Part of a result is better than none, but not better than an earlier one. */
bool run_is_worth_keeping(const struct run *run, const char *path,
			  bool replaces)
{
	if (!run->began || run->failed)
		return false;
	/* With a COMMAND, the status is its own. */
	if (!run->damaged)
		return !run->status || run->options->command;
	if (replaces)
		notice("%s stays as it was; for what could be read, give -o a new name",
		       path);
	return !replaces;
}

/* A recording can be read up to a failure, and takes the place of nothing. */
static bool keeps_output(const struct run *run)
{
	const struct output_file *to = &run->output_file;

	if (to->content == CONTENT_RECORDING)
		return run->began;
	return run_is_worth_keeping(
		run, to->path, to->temp.name && to->resolved.found.st_mode);
}

bool run_close_output(struct run *run)
{
	struct output_file *to = &run->output_file;
	bool keeps = to->file && keeps_output(run);
	char *error = keeps ? output_file_close(to) ?: output_file_commit(to) :
			      NULL;

	output_file_free(to);
	if (run->failed) {
		free(error);
		return false;
	}
	return run_unless(run, error) && keeps;
}

int run_free(struct run *run)
{
	close_screen(run);
	workload_abandon(&run->workload);
	run_close_output(run);
	if (run->timer >= 0)
		close(run->timer);
	live_free(&run->live);
	replay_free(&run->replay);
	dispatch_free(&run->dispatch);
	targets_free(&run->targets);
	catalog_close(&run->catalog);
	return run->status;
}
