/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A run, over the module or a recording alike. Functions that return false have
 * reported a failure, and have set the status.
 */
#ifndef PMCREAD_RUN_RUN_H
#define PMCREAD_RUN_RUN_H

#include "live.h"
#include "output/output-file.h"
#include "replay.h"
#include "stream/off-cpu.h"
#include "stream/ordered-records.h"
#include "targets.h"
#include "tui/screen.h"
#include "util/progress.h"
#include "workload.h"

struct run;

typedef bool run_fn(struct run *run);

/* The caller fills in the first part. */
struct run {
	struct options *options;
	view_fn *view;
	/* The rest is optional. */
	run_fn *on_interval; /* after each that has closed; for rows, only with -I */
	pmc_record_fn *on_record; /* gets every record, and the run as its data */
	struct sink in_order; /* gets those that it gives run_queue(), in time order */
	bool times_sleeps; /* and with those, samples of sleeps get their lengths */
	run_fn *open; /* once the session has started, or the recording is open */
	bool own_output; /* run_init() is not to open one */
	run_fn *on_sigusr2; /* after an interval has been closed for it */
	struct backlog *backlog; /* is flushed after rings that were filling */
	const char *doing; /* with -i: the word on a line of progress */

	const struct run_source *source;
	struct catalog catalog;
	struct dispatch dispatch;
	struct ordered_records queue;
	struct off_cpu off_cpu;
	struct live live;
	struct vm_watch watch;
	struct replay replay; /* with -i, in place of that */
	struct workload workload;
	struct targets targets;
	struct output_file output_file;
	struct output output;
	FILE *pager;
	struct screen *screen;
	struct progress progress;
	unsigned int sessions; /* that have started */
	bool began; /* to count, or to read */
	bool failed;
	bool damaged; /* the recording is, but has been read up to there */
	int timer;
	int status;
};

/* The way to fail: unless @error is NULL, they print and free it, and return false. */
bool run_check(struct run *run, char *error);
bool run_check_usage(struct run *run, char *error);
#define run_fail(run, ...) run_check(run, xasprintf(__VA_ARGS__))

/* Its data is a run. */
pmc_record_fn run_queue;
/* For a command without @in_order: gives @sink all of the interval that has just closed. */
void run_pass_interval(struct run *run, struct sink sink);
bool run_wants_screen(const struct run *run);
bool run_init(struct run *run);
/* May be called again after run_finish(), for a new session. */
bool run_start(struct run *run);
/* Lets COMMAND go, counts until the end, and closes the last interval. */
bool run_finish(struct run *run);
/*
 * For long work within run_finish(), so that the counting does not go on beyond its end.
 * There is something to look at when the workload's descriptor is readable.
 */
bool run_stop_if_due(struct run *run);
/* On a terminal, the output goes through it until the next flush. */
void run_open_pager(struct run *run);
bool run_flush_output(struct run *run);
/* Whether the results are fit for @path, where they may take the place of others. */
bool run_is_worth_keeping(const struct run *run, const char *path, bool replaces);
/* Gives the file of -o its name, if they are. run_free() does so at the latest. */
bool run_close_output(struct run *run);
bool run_print(struct run *run, const struct report *report);
/* Returns the exit status. */
int run_free(struct run *run);

#endif /* PMCREAD_RUN_RUN_H */
