/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A directory of exported files. They get their names only once all are whole.
 * Text that is returned is a message, to be freed; NULL is success.
 */
#ifndef PMCREAD_OUTPUT_OUTPUT_DIR_H
#define PMCREAD_OUTPUT_OUTPUT_DIR_H

#include "output-file.h"

struct folder {
	char *path;
	struct walk walk;
	int fd; /* -1 before the first file */
	bool created; /* by us, and not committed */
	struct destination **files;
	size_t n;
};

char *folder_open(struct folder *folder, const char *path);
/* @file is open until the next call, which checks it for errors. */
char *folder_add(struct folder *folder, const char *name, FILE **file);
char *folder_commit(struct folder *folder);
void folder_free(struct folder *folder);

#endif /* PMCREAD_OUTPUT_OUTPUT_DIR_H */
