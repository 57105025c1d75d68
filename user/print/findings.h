/* SPDX-License-Identifier: GPL-2.0-only */
/* The output of explain. */
#ifndef PMCREAD_PRINT_FINDINGS_H
#define PMCREAD_PRINT_FINDINGS_H

#include <stdio.h>

#include "explain/causes.h"

/* Unless @all, only a few for each suspect, and only the first suspects. */
void findings_print_table(FILE *out, const struct findings *findings, bool all);
void findings_print_json(FILE *out, const struct findings *findings, const struct usage *usage);

#endif /* PMCREAD_PRINT_FINDINGS_H */
