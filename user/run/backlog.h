/* SPDX-License-Identifier: GPL-2.0-only */
/* Keeps the rings empty while a run waits for the sandbox. Its tap gets the records later. */
#ifndef PMCREAD_RUN_BACKLOG_H
#define PMCREAD_RUN_BACKLOG_H

#include "run.h"
#include "symbol/dso-capture.h"

/* The caller fills in the first part. */
struct backlog {
	struct run *run;
	struct witness *witness;
	bool hurried; /* as for a vigil */

	struct sink tap; /* the run's own */
	pmc_run_fn *run_tap;
	struct spool records;
};

/* Not while a ring is being read. */
void backlog_begin(struct backlog *backlog);
void backlog_end(struct backlog *backlog);

/* Has the witness pass on its mappings to @fn, whose data is the run. */
void backlog_settle(struct backlog *backlog, pmc_record_fn *fn);
/*
 * For the tap: passes a record on to @fn. Mappings come later, with their files' ids,
 * but before the end of their interval, where readers sort the records by time.
 */
void backlog_pass(struct backlog *backlog, const struct pmc_record *record,
		  int cpu, pmc_record_fn *fn);

#endif /* PMCREAD_RUN_BACKLOG_H */
