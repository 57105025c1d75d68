/* SPDX-License-Identifier: GPL-2.0-only */
/* The lines of pmcread dump. docs/reference/output.md describes each. */
#ifndef PMCREAD_DUMP_DUMP_H
#define PMCREAD_DUMP_DUMP_H

#include <stdio.h>

#include "count/record-filter.h"
#include "stream/loss-stats.h"
#include "stream/vm-exits.h"

/* The module's records have their own numbers. */
enum line_type {
	LINE_LOST = PMC_RECORD_INTERRUPT + 1, /* a marker's news */
	LINE_TASK,
	LINE_INFO,
	LINE_GUEST_MAP,
	NR_LINE_TYPES
};

#define LINE(type) (1U << (type))
#define ALL_LINES (LINE(NR_LINE_TYPES) - 1)

/* NULL for what has no line. */
extern const char *const line_names[NR_LINE_TYPES];

/* The caller fills in the first part. */
struct printer {
	FILE *out;
	bool json;
	bool raw;
	uint32_t types; /* the LINE() of each that is wanted */
	const struct selection *selection;
	struct model *model;

	struct loss_stats stats; /* of what has been selected */
	uint64_t time; /* of the latest record */
	struct vm_exits exits;
};

void printer_init(struct printer *printer);
/* Its data is a printer. */
pmc_record_fn print_record;
/* Prints what it has held back. */
void printer_finish(struct printer *printer);

#endif /* PMCREAD_DUMP_DUMP_H */
