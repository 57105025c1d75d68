/* SPDX-License-Identifier: GPL-2.0-only */
/* Where a run's records come from, and what the sources need of the run. */
#ifndef PMCREAD_RUN_SOURCE_H
#define PMCREAD_RUN_SOURCE_H

#include "run.h"

/* Each is what the function of its name in run.h does. */
struct run_source {
	run_fn *init, *start, *finish;
};

extern const struct run_source live_source, file_source;

/* In this order: before the source is open, once it is, and as the run begins. */
run_fn run_open_output, run_show_output, run_begin;
run_fn run_end_interval;
void run_close_screen(struct run *run);
/* Fails with errno. */
bool run_cannot(struct run *run, const char *verb, const char *what);

#endif /* PMCREAD_RUN_SOURCE_H */
