/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMCREAD_OUTPUT_PAGER_H
#define PMCREAD_OUTPUT_PAGER_H

#include <stdio.h>

/* A pipe to the user's pager, for pclose(). NULL unless standard output is a terminal. */
FILE *pager_open(void);

#endif /* PMCREAD_OUTPUT_PAGER_H */
