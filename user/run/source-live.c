// SPDX-License-Identifier: GPL-2.0-only
/* A run over a session of the module: its start, its event loop and its end. */
#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "backlog.h"
#include "doctor/doctor.h"
#include "notices.h"
#include "output/stall.h"
#include "source.h"
#include "util/text.h"

/* With only totals to print, this bounds what a stolen PMU can spoil. */
#define SILENT_INTERVAL_MS 1000
/* Multiplexed events are looked at more often, to see if their rates change. */
#define SCALING_INTERVAL_MS 250
#define FIRST_SCREEN_MS 250
#define TARGETS_MS 50

static bool succeeded(struct run *run, int ret)
{
	return !ret || run_check(run, xstrdup(pmc_error(run->live.session)));
}

/*
 * The wait for a FIFO's reader comes before the PMU is taken, while signals still kill.
 * SIGINT ends a live run even where a shell has it ignored, so it does here too.
 */
static bool open_output(struct run *run)
{
	sighandler_t before = signal(SIGINT, SIG_DFL);
	bool opened = run_open_output(run);

	signal(SIGINT, before);
	return opened;
}

static bool init(struct run *run)
{
	bool records = run->options->behaviour.content == CONTENT_RECORDING;

	if (run->options->behaviour.reads_vms &&
	    !run_check(run, vm_watch_start(&run->watch, run->options)))
		return false;
	if (!open_output(run))
		return false;
	stall_init(fileno(run->output.file));
	targets_watch(&run->targets, run->options);
	run->timer = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK);
	if (workload_init(&run->workload, records, run->options->behaviour.reloads) ||
	    run->timer < 0)
		return run_cannot(run, "watch for", "signals and the time");
	return true;
}

static bool resolve_events(struct run *run)
{
	struct options *options = run->options;
	struct stream_header *header = &run->dispatch.header;
	struct cpu cpu;

	cpu_from_caps(&cpu, &header->caps);
	cpu.cores_untold = cpu_is_hybrid(&cpu) && access("/sys/devices/cpu_core", F_OK);
	if ((options->behaviour.add_events &&
	     !run_check_usage(run, options->behaviour.add_events(options, &header->caps))) ||
	    !run_check_usage(run, catalog_open(&run->catalog, &cpu, options->events_dir)))
		return false;
	if (events_may_need_tables(&options->events))
		catalog_add_installed(&run->catalog);
	return run_check_usage(run, events_resolve(&options->events, &run->catalog)) &&
	       run_check_usage(run, samplers_settle(&options->events, &run->catalog));
}

/* Other sessions may have left the PMU no room for the default sampler. */
static bool falls_back(struct run *run, int ret)
{
	struct event *sampler = samplers_unasked(&run->options->events);
	const char *why = pmc_error(run->live.session);

	if (!sampler || (ret != -EBUSY && ret != -ENOSPC) || run->options->pmu_mode != PMC_PMU_AUTO)
		return false;
	if (!run->options->quiet)
		notice("sampling by cpu-clock, since %.*s", (int)strcspn(why, ";"), why);
	sampler_fall_back(sampler, &run->catalog);
	return true;
}

/* In small groups even if all fit, since another session may come for the counters. */
static bool start_session(struct run *run)
{
	struct event_list *events = &run->options->events;
	struct pmc_request request = { .may_wait = true };
	int ret;

	if (!events->multiplexed)
		events_multiplex(events);
	run->dispatch.header.smt = run->catalog.cpu.smt;
	if (counts_command(run->options))
		request.exec_pid = (uint32_t)run->workload.child;
	for (;;) {
		if (!run_check_usage(run, events_request(events, &run->catalog, &request)))
			return false;
		ret = live_start(&run->live, run->options, &request);
		if (ret && samplers_shed_distribution(events))
			continue;
		if ((ret == -ENOSPC && samplers_shed_counts(events)) || falls_back(run, ret))
			continue;
		if (ret == -EBUSY)
			return run_check(run, with_perf_users(pmc_error(run->live.session)));
		return succeeded(run, ret);
	}
}

static bool open_session(struct run *run)
{
	live_free(&run->live);
	dispatch_free(&run->dispatch);
	return !live_open(&run->live, &run->dispatch) ||
	       run_check(run, why_not_loaded() ?: xstrdup(pmc_error(run->live.session)));
}

/* A broken PMU shows only at the start, and a session starts only once. */
static bool secure_sampler(struct run *run)
{
	struct event *sampler = samplers_unasked(&run->options->events);

	if (sampler && event_never_counted(sampler)) {
		sampler_fall_back(sampler, &run->catalog);
		if (!open_session(run) || !start_session(run))
			return false;
	}
	return run_check(run, samplers_check(&run->options->events));
}

/* The child comes first, so that it never holds the session's descriptor. */
static bool start(struct run *run)
{
	char **command = run->options->command;
	bool first = !run->sessions++;

	live_free(&run->live);
	if (command && workload_prepare(&run->workload, command))
		return run_cannot(run, "start", *command);
	if (!open_session(run) || (first && !resolve_events(run)) || !start_session(run) ||
	    !secure_sampler(run) || (first && !run_show_output(run)))
		return false;
	if (first && !run->options->quiet)
		notice_grant(&run->live, run->options);
	return succeeded(run, live_begin(&run->live, run->options, &run->watch));
}

static struct timespec timespec_of(uint64_t ms)
{
	return (struct timespec){ (time_t)(ms / 1000), (long)(ms % 1000 * NSEC_PER_MSEC) };
}

static bool start_timer(struct run *run)
{
	uint64_t ms = run->options->interval_ms;
	struct itimerspec timer;

	if (!ms)
		ms = run->dispatch.header.grant.nr_turns ? SCALING_INTERVAL_MS : SILENT_INTERVAL_MS;
	timer.it_interval = timespec_of(ms);
	timer.it_value = timespec_of(run->screen ? MIN(ms, FIRST_SCREEN_MS) : ms);
	return !timerfd_settime(run->timer, 0, &timer, NULL) || run_cannot(run, "start", "a timer");
}

static bool end_interval(struct run *run, bool *closed)
{
	if (!succeeded(run, live_close_interval(&run->live, closed)))
		return false;
	if (!run->screen)
		notice_mode(&run->dispatch);
	return !*closed || !run->options->interval_ms || run_end_interval(run);
}

/* A command's time starts at its release, not with the session; and so does an inspection's. */
static bool release_command(struct run *run)
{
	struct model *model = &run->dispatch.model;
	bool closed;

	if (counts_command(run->options) || run->options->inspect) {
		run->live.held_back = true;
		if (!succeeded(run, live_close_interval(&run->live, &closed)))
			return false;
		run->live.held_back = false;
		model->start_time = model->to;
	}
	if (!run->options->command || workload_release(&run->workload))
		return run_begin(run);
	if (run->options->bare_option)
		notice("if that is the value of an option, write --%s=%s",
		       run->options->bare_option, *run->options->command);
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
	if (!workload_check(&run->workload) && !targets_have_ended(&run->targets))
		return true;
	return !live_stop(&run->live);
}

static bool time_is_up(const struct run *run)
{
	const struct model *model = &run->dispatch.model;
	uint64_t ms = run->options->duration_ms;

	return ms && model->to - model->start_time >= ms * NSEC_PER_MSEC;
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

	while (!run->live.stopped && !targets_have_ended(&run->targets) && !time_is_up(run)) {
		/* run_stop_if_due() may have taken a signal. */
		bool owed = (run->workload.sigusr2 && run->on_sigusr2) || run->workload.resized;
		int ready = poll(fds, ARRAY_SIZE(fds),
				 owed		       ? 0 :
				 run->targets.watched  ? TARGETS_MS :
				 run->options->inspect ? INSPECT_MS :
							 -1);
		bool drains = fds[RINGS].revents ||
			      (run->options->inspect &&
			       clock_ns(CLOCK_MONOTONIC) - run->live.drained_at >=
				       INSPECT_MS * NSEC_PER_MSEC);

		if (ready < 0 && errno != EINTR)
			return run_cannot(run, "wait for", "the module");
		if (drains && !succeeded(run, live_drain(&run->live)))
			return false;
		if (drains && run->backlog)
			backlog_flush(run->backlog);
		if (run->live.stopped || (fds[SIGNALS].revents && workload_check(&run->workload)))
			break;
		if (!answer_sigusr2(run))
			return false;
		if (run->workload.hung_up)
			vm_watch_reload(&run->watch, &run->dispatch);
		run->workload.hung_up = false;
		if (run->screen && run->workload.resized)
			screen_resize(run->screen);
		run->workload.resized = false;
		/* After a suspension, ncurses may have a key of its own. */
		if (run->screen && (ready < 0 || fds[KEYS].revents) &&
		    (fds[KEYS].revents & ~POLLIN || !screen_take_keys(run->screen)))
			break;
		if (fds[TIMER].revents && !run->live.stopped &&
		    read(run->timer, &ticks, sizeof(ticks)) > 0 && !end_interval(run, &closed))
			return false;
	}
	return answer_sigusr2(run);
}

static uint64_t ns_of(struct timeval time)
{
	return (uint64_t)time.tv_sec * NSEC_PER_SEC + (uint64_t)time.tv_usec * 1000;
}

static void send_usage(struct run *run)
{
	const struct workload *workload = &run->workload;
	struct info *info;

	if (!counts_command(run->options))
		return;
	info = info_begin("usage", clock_ns(CLOCK_MONOTONIC));
	info_put_number(info, "user_ns", ns_of(workload->usage.ru_utime));
	info_put_number(info, "system_ns", ns_of(workload->usage.ru_stime));
	info_put_number(info, "status", (uint64_t)workload->status);
	info_send(info, sink_of(&run->dispatch));
}

static bool finish(struct run *run)
{
	bool closed;

	if (!release_command(run) || !start_timer(run) || !count_until_end(run))
		return false;
	send_usage(run);
	if (!succeeded(run, live_stop(&run->live)) || !end_interval(run, &closed))
		return false;
	if (!closed)
		return run_fail(run,
				"the module's last flush was incomplete, so there are no totals");
	run_close_screen(run);
	notice_mode(&run->dispatch);
	model_settle(&run->dispatch.model);
	run->status = run->workload.status;
	return true;
}

const struct run_source live_source = { init, start, finish };
