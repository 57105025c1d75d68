/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Runs: samples without values, side by side in a ring. They can come by tens of
 * millions a second, and a call for each would cost more than writing them does.
 * For pmcread alone; the library does not export these.
 */
#ifndef LIBPMCMOD_RUNS_H
#define LIBPMCMOD_RUNS_H

#include "recording.h"

#define PMC_MAX_RUN 128

typedef void pmc_run_fn(const struct pmc_record_sample *samples, size_t n,
			int cpu, void *data);

/* As pmc_read(), but runs go to @run_fn, if there is one. */
int pmc_read_runs(struct pmc_session *session, uint64_t sequence,
		  pmc_record_fn *fn, pmc_run_fn *run_fn, void *data);
/* The same bytes as pmc_write() of each. */
int pmc_write_run(struct pmc_writer *writer,
		  const struct pmc_record_sample *samples, size_t n, int cpu);

#endif /* LIBPMCMOD_RUNS_H */
