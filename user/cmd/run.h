/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A run, as --vm, stat and dump share it. Functions that return false have
 * reported a failure, and have set the status.
 */
#ifndef PMCREAD_RUN_H
#define PMCREAD_RUN_H

#include "ending.h"
#include "live.h"
#include "targets.h"
#include "view/screen.h"

struct run;

typedef bool run_fn(struct run *run);

/* The caller fills in the first part. */
struct run {
	struct options *options;
	view_fn *view;
	run_fn *on_interval; /* with -I, after each that has closed */
	pmc_record_fn
		*tap; /* optional; gets every record, and the run as its data */

	struct catalog catalog;
	struct live live;
	struct ending ending;
	struct targets targets;
	struct output output;
	struct screen *screen;
	unsigned int sessions; /* that have started */
	int timer;
	int status;
};

bool run_init(struct run *run);
/* May be called again after run_finish(), for a new session. */
bool run_start(struct run *run);
/* Lets COMMAND go, counts until the end, and closes the last interval. */
bool run_finish(struct run *run);
bool run_flush_output(struct run *run);
bool run_print(struct run *run, const struct report *report);
/* Returns the exit status. */
int run_free(struct run *run);

#endif /* PMCREAD_RUN_H */
