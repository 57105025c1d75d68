/* SPDX-License-Identifier: GPL-2.0-only */
/* The lines of pmcread dump. docs/sampling.md describes each. */
#ifndef PMCREAD_RECORDS_H
#define PMCREAD_RECORDS_H

#include <stdio.h>

#include "model/filter.h"
#include "model/topology.h"

/* A type of line beside the records' own: a marker's news of lost samples. */
#define LINE_LOST (PMC_RECORD_THROTTLE + 1)
#define NR_LINE_TYPES (LINE_LOST + 1)

/* NULL for what has no line. */
extern const char *const line_names[NR_LINE_TYPES];

struct losses {
	uint64_t full, nested;
};

/* The caller fills in the first part. */
struct printer {
	FILE *out;
	bool json;
	uint32_t types; /* a bit for each type of line that is wanted */
	const struct event_list *events;
	const struct topology *topology;
	struct vms *vms;
	const struct filter *filter; /* if only VMs are wanted */
	bool targeted; /* the counts of other tasks are not */

	struct losses losses[PMC_MAX_CPUS];
	struct losses all_losses;
	uint64_t samples; /* that the filter has let through */
	uint64_t throttles;
	uint32_t marker_flags; /* of any so far */
};

/* Its data is a printer. */
pmc_record_fn print_record;

#endif /* PMCREAD_RECORDS_H */
