// SPDX-License-Identifier: GPL-2.0-only
/* pmcread --vm */
#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "commands.h"
#include "ending.h"
#include "notices.h"
#include "view/text.h"

/* With only totals to print, this bounds what a stolen PMU can spoil. */
#define SILENT_INTERVAL_MS 1000

/* Its functions return false after they have reported a failure. */
struct run {
	struct options options;
	struct live live;
	struct ending ending;
	FILE *out;
	bool printed;
	int timer;
};

static bool succeeded(const struct run *run, int ret)
{
	if (ret)
		notice("%s", pmc_error(run->live.session));
	return !ret;
}

static bool cannot(const char *verb, const char *what)
{
	notice("cannot %s %s: %s", verb, what, strerror(errno));
	return false;
}

static bool cannot_write(const struct run *run)
{
	return cannot("write to", run->options.output ? run->options.output :
							"standard output");
}

static bool print(struct run *run, enum span span)
{
	struct report report;

	report_build(&report, &run->live.model, span, &run->options.filter,
		     run->options.per_vcpu);
	run->options.view(run->out, &report, !run->printed);
	run->printed = true;
	report_free(&report);
	return (!fflush(run->out) && !ferror(run->out)) || cannot_write(run);
}

static bool end_interval(struct run *run, bool *closed)
{
	if (!succeeded(run, live_close_interval(&run->live, closed)))
		return false;
	return !*closed || !run->options.interval_ms ||
	       print(run, SPAN_INTERVAL);
}

static bool start_timer(struct run *run)
{
	uint64_t ms = run->options.interval_ms ? run->options.interval_ms :
						 SILENT_INTERVAL_MS;
	struct timespec period = { (time_t)(ms / 1000),
				   (long)(ms % 1000 * NSEC_PER_MSEC) };

	run->timer =
		timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK);
	if (run->timer < 0 ||
	    timerfd_settime(run->timer, 0,
			    &(struct itimerspec){ period, period }, NULL))
		return cannot("start", "a timer");
	return true;
}

/* An earlier result is overwritten only once there is going to be a new one. */
static bool open_output(struct run *run)
{
	const char *path = run->options.output;

	run->out = path ? fopen(path, "we") : stdout;
	return run->out || cannot_write(run);
}

static bool count_until_end(struct run *run)
{
	struct pollfd fds[] = {
		{ .fd = pmc_fd(run->live.session), .events = POLLIN },
		{ .fd = run->timer, .events = POLLIN },
		{ .fd = run->ending.fd, .events = POLLIN },
	};
	uint64_t ticks;
	bool closed;

	for (;;) {
		if (poll(fds, ARRAY_SIZE(fds), -1) < 0 && errno != EINTR)
			return cannot("wait for", "the module");
		if (fds[0].revents && !succeeded(run, live_drain(&run->live)))
			return false;
		if (fds[2].revents && ending_check(&run->ending))
			return true;
		if (fds[1].revents &&
		    read(run->timer, &ticks, sizeof(ticks)) > 0 &&
		    !end_interval(run, &closed))
			return false;
	}
}

static bool print_totals(struct run *run)
{
	bool closed;

	if (!succeeded(run, live_stop(&run->live)) ||
	    !end_interval(run, &closed))
		return false;
	if (!closed) {
		notice("the module's last flush was incomplete, so there are no totals");
		return false;
	}
	return print(run, SPAN_TOTAL);
}

static int count(struct run *run)
{
	const struct filter *filter = &run->options.filter;
	const struct vms *vms = &run->live.model.vms;
	char **command = run->options.command;

	if (!succeeded(run, live_start(&run->live, &run->options)) ||
	    !open_output(run) || !start_timer(run))
		return EXIT_FAILURE;
	notice_grant(&run->live);

	if (!command)
		notice_missing_vms(vms, filter, false);
	else if (!ending_spawn(&run->ending, command))
		return run->ending.status;

	if (!count_until_end(run) || !print_totals(run))
		return EXIT_FAILURE;
	if ((command || filter->n) && notice_missing_vms(vms, filter, true) &&
	    !command)
		return EXIT_FAILURE;
	return run->ending.status;
}

int cmd_vm(int argc, char **argv)
{
	struct run run = { .timer = -1 };
	char *error = options_parse(&run.options, argc, argv);
	int status = EXIT_USAGE;

	if (error) {
		notice("%s", error);
	} else if (ending_init(&run.ending)) {
		cannot("watch for", "signals");
		status = EXIT_FAILURE;
	} else {
		status = count(&run);
		ending_abandon(&run.ending);
	}

	if (run.out && run.out != stdout && fclose(run.out) && !status) {
		cannot_write(&run);
		status = EXIT_FAILURE;
	}
	if (run.timer >= 0)
		close(run.timer);
	live_free(&run.live);
	options_free(&run.options);
	free(error);
	return status;
}
