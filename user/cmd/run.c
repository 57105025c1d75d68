// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "commands.h"
#include "destination.h"
#include "doctor/doctor.h"
#include "notices.h"
#include "run.h"
#include "view/text.h"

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
	return false;
}

static bool is_sound(struct run *run, char *usage_error)
{
	return !usage_error || run_fail(run, EXIT_USAGE, usage_error);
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
				  strerror(errno)));
}

static bool cannot_write(struct run *run)
{
	const char *path = run->options->output;

	return cannot(run, "write to", path ? path : "standard output");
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

bool run_init(struct run *run)
{
	if (run->options->format != FORMAT_TABLE)
		run->view = run->options->format == FORMAT_CSV ? view_csv :
								 view_json;
	run->output.separator = run->options->separator;
	run->feed.tap = (struct sink){ run->tap, run };
	run->timer = -1;
	if (run->options->input)
		return true;

	targets_watch(&run->targets, run->options);
	run->timer =
		timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK);
	if (ending_init(&run->ending, run->options->id == COMMAND_RECORD) ||
	    run->timer < 0)
		return cannot(run, "watch for", "signals and the time");
	return true;
}

static bool resolve_events(struct run *run)
{
	struct options *options = run->options;
	struct description *description = &run->feed.description;
	struct cpu cpu;

	cpu_from_caps(&cpu, &description->caps);
	return is_sound(run,
			options_complete_for(options, &description->caps)) &&
	       is_sound(run, catalog_open(&run->catalog, &cpu,
					  options->events_dir)) &&
	       is_sound(run, events_resolve(&options->events, &run->catalog)) &&
	       is_sound(run, samplers_settle(&options->events, &run->catalog));
}

static bool can_sample(struct run *run)
{
	char *error = samplers_check(&run->options->events);

	return !error || run_fail(run, EXIT_FAILURE, error);
}

/* In small groups even if all fit, since another session may come for the counters. */
static bool start_session(struct run *run)
{
	struct event_list *events = &run->options->events;
	struct pmc_request request = { .may_wait = true };
	int ret;

	if (!events->takes_turns)
		events_take_turns(events);
	run->feed.description.smt = run->catalog.cpu.smt;
	if (counts_command(run->options))
		request.exec_pid = (uint32_t)run->ending.child;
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

/* An earlier result is overwritten only once there is going to be a new one. */
static bool open_output(struct run *run)
{
	/* Samples hold the kernel's addresses. */
	mode_t mode = run->options->id & COMMANDS_COUNTING ? 0666 : 0600;
	const char *path = run->options->output;
	int fd;

	if (run->open)
		return run->open(run);
	if (!path) {
		run->output.file =
			leaves_stdout(run->options) ? stderr : stdout;
		return true;
	}
	if (holds_recording(path))
		return run_fail(
			run, EXIT_USAGE,
			xasprintf(
				"-o would replace the recording in %s; choose another file, or read it with -i",
				path));
	fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, mode);
	if (fd < 0)
		return cannot_write(run);
	run->output.file = must(fdopen(fd, "w"));
	return true;
}

static bool start_replay(struct run *run)
{
	char *error = replay_open(&run->replay, &run->feed, run->options);

	if (error)
		return run_fail(run, EXIT_FAILURE, error);
	notice_replay(&run->feed, run->options);
	return open_output(run);
}

static bool open_session(struct run *run)
{
	char *why;
	int ret;

	live_free(&run->live);
	feed_free(&run->feed);
	ret = live_open(&run->live, &run->feed);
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
	if (command && ending_prepare(&run->ending, command))
		return cannot(run, "start", *command);
	if (!open_session(run) || (first && !resolve_events(run)) ||
	    !start_session(run) || !secure_sampler(run) ||
	    (first && !open_output(run)))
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
		ms = run->feed.description.grant.nr_turns ?
			     SCALING_INTERVAL_MS :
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
		notice_mode(&run->feed);
	return !*closed || !run->options->interval_ms || run->on_interval(run);
}

/* A command's time starts at its release, not with the session. */
static bool release_command(struct run *run)
{
	struct model *model = &run->feed.model;
	bool closed;

	if (counts_command(run->options)) {
		run->live.held_back = true;
		if (!succeeded(run, live_close_interval(&run->live, &closed)))
			return false;
		run->live.held_back = false;
		model->start_time = model->to;
	}
	if (!run->options->command || ending_release(&run->ending))
		return true;
	run->status = run->ending.status;
	return false;
}

static bool answer_sigusr2(struct run *run)
{
	bool closed;

	if (!run->ending.sigusr2 || !run->on_sigusr2)
		return true;
	run->ending.sigusr2 = false;
	return end_interval(run, &closed) && run->on_sigusr2(run);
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
		[SIGNALS] = { run->ending.fd, POLLIN, 0 },
		[KEYS] = { run->screen ? STDIN_FILENO : -1, POLLIN, 0 },
	};
	uint64_t ticks;
	bool closed;

	while (!targets_have_ended(&run->targets)) {
		int ready = poll(fds, ARRAY_SIZE(fds),
				 run->targets.watched ? TARGETS_MS : -1);

		if (ready < 0 && errno != EINTR)
			return cannot(run, "wait for", "the module");
		if (fds[RINGS].revents &&
		    !succeeded(run, live_drain(&run->live)))
			return false;
		if (fds[SIGNALS].revents && ending_check(&run->ending))
			break;
		if (!answer_sigusr2(run))
			return false;
		if (run->screen && run->ending.resized)
			screen_resize(run->screen);
		run->ending.resized = false;
		/* After a suspension, ncurses may have a key of its own. */
		if (run->screen && (ready < 0 || fds[KEYS].revents) &&
		    (fds[KEYS].revents & ~POLLIN ||
		     !screen_take_keys(run->screen)))
			break;
		if (fds[TIMER].revents &&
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
	const struct ending *ending = &run->ending;
	struct info *info;

	if (!counts_command(run->options))
		return true;
	info = info_begin("usage", clock_ns(CLOCK_MONOTONIC));
	info_put_number(info, "user_ns", ns_of(ending->usage.ru_utime));
	info_put_number(info, "system_ns", ns_of(ending->usage.ru_stime));
	info_put_number(info, "status", (uint64_t)ending->status);
	info_send(info, sink_of(&run->feed));
	return true;
}

static bool finish_replay(struct run *run)
{
	const struct options *options = run->options;
	const struct model *model = &run->feed.model;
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
	notice_mode(&run->feed);
	trouble = replay_trouble(&run->replay, &harmless);
	if (trouble)
		notice("%s", trouble);
	run->status = trouble && !harmless ? EXIT_FAILURE : EXIT_SUCCESS;
	free(trouble);
	if (model->to == model->start_time && counts)
		return run_fail(
			run, EXIT_FAILURE,
			xstrdup("no interval of it is whole, so there are no counts; pmcread dump -i shows what there is"));
	model_settle(&run->feed.model);
	return true;
}

bool run_finish(struct run *run)
{
	bool closed;

	if (run->options->input)
		return finish_replay(run);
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
	notice_mode(&run->feed);
	model_settle(&run->feed.model);
	run->status = run->ending.status;
	return true;
}

int run_free(struct run *run)
{
	FILE *file = run->output.file;

	close_screen(run);
	if (!run->options->input)
		ending_abandon(&run->ending);
	if (file && file != stdout && file != stderr && fclose(file) && !run->status)
		cannot_write(run);
	if (run->timer >= 0)
		close(run->timer);
	live_free(&run->live);
	replay_free(&run->replay);
	feed_free(&run->feed);
	targets_free(&run->targets);
	catalog_close(&run->catalog);
	return run->status;
}
