// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "progress.h"
#include "util.h"

#define QUIET_NS (500 * NSEC_PER_MSEC)
#define REDRAW_NS (200 * NSEC_PER_MSEC)

/* Spaces wipe the line on any terminal, even one without escape sequences. */
#define WIDTH 40

struct progress progress_begin(const char *doing, uint64_t total)
{
	uint64_t now = clock_ns(CLOCK_MONOTONIC);

	return (struct progress){
		.doing = isatty(STDERR_FILENO) ? doing : NULL,
		.total = total,
		.began = now,
		.due = now + QUIET_NS,
	};
}

/* A job in the background would write over what is being typed. */
static bool is_in_background(void)
{
	pid_t foreground = tcgetpgrp(STDERR_FILENO);

	return foreground > 0 && foreground != getpgrp();
}

void progress_update(struct progress *progress, uint64_t done)
{
	uint64_t now = progress->doing ? clock_ns(CLOCK_MONOTONIC) : 0;
	char line[WIDTH + 1], share[8] = "";

	if (!progress->doing || now < progress->due)
		return;
	progress->due = now + REDRAW_NS;
	if (is_in_background())
		return;
	if (progress->total)
		snprintf(share, sizeof(share), " %d%%",
			 (int)(100.0 * (double)MIN(done, progress->total) /
			       (double)progress->total));
	snprintf(line, sizeof(line), "pmcread: %s%s, %" PRIu64 " s", progress->doing, share,
		 (uint64_t)((now - progress->began) / NSEC_PER_SEC));
	fprintf(stderr, "%-*s\r", WIDTH, line);
	progress->shown = true;
}

void progress_clear(struct progress *progress)
{
	if (progress->shown)
		fprintf(stderr, "%*s\r", WIDTH, "");
	progress->shown = false;
}

void progress_show(const char *doing, uint64_t done, uint64_t total)
{
	static struct progress progress;

	if (!progress.began)
		progress = progress_begin(doing, total);
	if (done < total) {
		progress_update(&progress, done);
		return;
	}
	progress_clear(&progress);
	progress.began = 0;
}
