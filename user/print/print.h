/* SPDX-License-Identifier: GPL-2.0-only */
/* The output formats. docs/reference/output.md describes each. */
#ifndef PMCREAD_PRINT_PRINT_H
#define PMCREAD_PRINT_PRINT_H

#include <stdio.h>

#include "count/report.h"

enum format {
	FORMAT_TABLE,
	FORMAT_CSV,
	FORMAT_JSON
};

struct output {
	FILE *file;
	const char *separator; /* for view_separated() */
	bool printed; /* something has been, before this report */
};

typedef void view_fn(const struct output *output, const struct report *report);

view_fn view_csv, view_json;
view_fn view_table; /* for --vm */
view_fn view_stat, view_separated; /* for stat */

struct json_writer;

/* Its manager's id, its cgroup and its labels, as far as it has those. */
void json_put_identity(struct json_writer *line, const struct vm *vm);

/* Guest first, in every format. A merged report has only the first. */
static const enum pmc_domain view_domains[] = { PMC_GUEST, PMC_HOST };

#endif /* PMCREAD_PRINT_PRINT_H */
