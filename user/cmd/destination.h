/* SPDX-License-Identifier: GPL-2.0-only */
/* Where a recording goes. No earlier one is ever lost to it. */
#ifndef PMCREAD_DESTINATION_H
#define PMCREAD_DESTINATION_H

#include <stdbool.h>

bool holds_recording(const char *path);

/* These return NULL, or a message that the caller frees. */

/* "-" is standard output. A file that is there gets another name, with a notice. */
char *destination_open(const char *path, int *fd);
/* A file beside @path, under a name that nobody waits for. */
char *destination_open_draft(const char *path, int *fd, char **draft);
/* Gives that file the first free name of PATH.1, PATH.2 and so on. */
char *destination_publish(const char *path, const char *draft, char **name);

#endif /* PMCREAD_DESTINATION_H */
