/* SPDX-License-Identifier: GPL-2.0-only */
/* Keeps the rings empty while a run waits for the sandbox. Its sink gets the records later. */
#ifndef PMCREAD_RUN_BACKLOG_H
#define PMCREAD_RUN_BACKLOG_H

#include "run.h"
#include "symbol/dso-capture.h"

/* The caller fills in the first part. */
struct backlog {
	struct run *run;
	struct dso_capture *capture;
	pmc_record_fn *fn; /* gets the records, and the run as its data */
	bool hurried; /* as for a waiting caller */

	struct sink sink; /* the run's own */
	pmc_batch_fn *on_batch;
	struct record_buffer records;
};

/* Not while a ring is being read. */
void backlog_begin(struct backlog *backlog);
void backlog_end(struct backlog *backlog);

/* Has the capture pass on its mappings. */
void backlog_flush(struct backlog *backlog);
/*
 * For the sink: passes a record on. Mappings come later, with their files' ids,
 * but before the end of their interval, where readers sort the records by time.
 */
void backlog_pass(struct backlog *backlog, const struct pmc_record *record, int cpu);

#endif /* PMCREAD_RUN_BACKLOG_H */
