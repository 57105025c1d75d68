/* SPDX-License-Identifier: GPL-2.0-only */
/* The output formats. docs/pmcread.md describes each. */
#ifndef PMCREAD_VIEW_H
#define PMCREAD_VIEW_H

#include <stdio.h>

#include "model/report.h"

/* @first: nothing has been printed yet. */
typedef void view_fn(FILE *out, const struct report *report, bool first);

view_fn view_table, view_csv, view_json;

/* Guest first, in every format. */
static const enum pmc_domain view_domains[] = { PMC_GUEST, PMC_HOST };

#endif /* PMCREAD_VIEW_H */
