/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The work on a live stream that waits for the sandbox: finding the mapped files,
 * unwinding stacks and inspecting guests. The rings are kept empty meanwhile, and the run's
 * sink gets their records later.
 */
#ifndef PMCREAD_RUN_BACKLOG_H
#define PMCREAD_RUN_BACKLOG_H

#include "inspect/inspector.h"
#include "run.h"
#include "symbol/unwinder.h"

struct backlog {
	bool hurried; /* as for a waiting caller; the caller may set it */

	struct run *run;
	struct dso_capture capture;
	struct unwinder unwinder;
	struct inspector inspector; /* the caller may set its last two options */
	struct sink next; /* the caller's, or those two on the way to that */

	struct sink sink; /* the run's own */
	pmc_batch_fn *on_batch;
	struct record_buffer records;
};

/* @fn gets the records, and the run as its data. The run must have its options. */
void backlog_init(struct backlog *backlog, struct run *run, pmc_record_fn *fn);
void backlog_free(struct backlog *backlog);

/* After run_start(), for a command that names samples. False if that has failed the run. */
bool backlog_start(struct backlog *backlog);

/* Not while a ring is being read. */
void backlog_begin(struct backlog *backlog);
void backlog_end(struct backlog *backlog);

/* Passes on the mappings, and the samples that can be unwound or named by now. */
void backlog_flush(struct backlog *backlog);
/*
 * For the sink: passes a record on. Mappings come later, with their files' ids, and so do
 * unwound samples; but before the end of their interval, where readers sort records by time.
 */
void backlog_pass(struct backlog *backlog, const struct pmc_record *record, int cpu);

#endif /* PMCREAD_RUN_BACKLOG_H */
