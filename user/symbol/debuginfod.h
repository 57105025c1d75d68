/* SPDX-License-Identifier: GPL-2.0-only */
/* Files by their build ids, from the servers that $DEBUGINFOD_URLS names. */
#ifndef PMCREAD_SYMBOL_DEBUGINFOD_H
#define PMCREAD_SYMBOL_DEBUGINFOD_H

#include "lib/recording.h"

enum download {
	DOWNLOAD_DEBUGINFO,
	DOWNLOAD_EXECUTABLE,
};

/* Returns its path in the user's cache, to be freed; or NULL. @name is for a notice. */
char *debuginfod_fetch(enum download kind, const struct pmc_file_id *id, const char *name);

#endif /* PMCREAD_SYMBOL_DEBUGINFOD_H */
