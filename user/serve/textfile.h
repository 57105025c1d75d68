/* SPDX-License-Identifier: GPL-2.0-only */
/* A file for node_exporter. Text that is returned is a message, to be freed. */
#ifndef PMCREAD_TEXTFILE_H
#define PMCREAD_TEXTFILE_H

#include <sys/stat.h>

#include "page.h"

struct textfile {
	const char *path; /* NULL unless it is open */
	const char *name; /* in its directory */
	char *draft;
	int dir;
	struct stat dir_status;
};

/* Holds the directory, so that those above it need not be open to a later user. */
char *textfile_open(struct textfile *file, const char *path);
/* A reader sees all of the old page or all of the new. */
char *textfile_write(const struct textfile *file, struct page *page);
void textfile_close(struct textfile *file);

#endif /* PMCREAD_TEXTFILE_H */
