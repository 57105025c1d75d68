/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A counting run, as --vm and stat share it. Functions that return false have
 * reported a failure, and have set the status.
 */
#ifndef PMCREAD_RUN_H
#define PMCREAD_RUN_H

#include "ending.h"
#include "live.h"
#include "view/screen.h"

struct run;

typedef bool run_fn(struct run *run);

/* The caller fills in the first part. */
struct run {
	struct options *options;
	view_fn *view;
	run_fn *on_interval; /* with -I, after each that has closed */
	run_fn *goes_on; /* optional; asked often, and false ends the run */

	struct catalog catalog;
	struct live live;
	struct ending ending;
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
bool run_print(struct run *run, const struct report *report);
/* Returns the exit status. */
int run_free(struct run *run);

#endif /* PMCREAD_RUN_H */
