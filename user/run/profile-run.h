/* SPDX-License-Identifier: GPL-2.0-only */
/* A run that ends in a profile, as report, diff and top share it. */
#ifndef PMCREAD_RUN_PROFILE_RUN_H
#define PMCREAD_RUN_PROFILE_RUN_H

#include "print/hist-table.h"
#include "profile-options.h"
#include "run.h"

struct profiler {
	struct run run; /* first, so that one leads to the other */
	const struct profile_options *asked;
	struct selection selection;
	struct profile profile;
};

/* The caller may then change the run's hooks, and the profile's keys. */
void profiler_init(struct profiler *profiler, struct profile_options *asked, bool stacks,
		   struct strpool *pool);
/* For a run's on_record. */
pmc_record_fn profiler_take;
/* Reads a whole recording. @events gets a bit for each that is to be shown. */
bool profiler_read(struct profiler *profiler, uint64_t *events);
/* Just before the results are printed. */
void profiler_page(struct profiler *profiler);
/* The user's; or the usual one, with a column of VMs only if there @are_vms. */
struct query profiler_query(const struct profiler *profiler, bool are_vms);
/* Says why there is nothing to show. Returns true if a VM that was named is missing. */
bool profiler_explain(struct profiler *profiler);

struct hist_printer hist_printer_of(const struct profiler *profiler, const struct notes *notes);
/* Returns the exit status. */
int profiler_free(struct profiler *profiler);

#endif /* PMCREAD_RUN_PROFILE_RUN_H */
