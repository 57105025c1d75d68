/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A directory of exported files. They get their names only once all are whole.
 * Text that is returned is a message, to be freed; NULL is success.
 */
#ifndef PMCREAD_OUTPUT_OUTPUT_DIR_H
#define PMCREAD_OUTPUT_OUTPUT_DIR_H

#include "output-file.h"

struct output_dir {
	char *path;
	struct safe_path resolved;
	int fd; /* -1 before the first file */
	bool created; /* by us, and not committed */
	struct output_file **files;
	size_t n;
};

char *output_dir_open(struct output_dir *dir_out, const char *path);
/* @file is open until the next call, which checks it for errors. */
char *output_dir_add(struct output_dir *dir_out, const char *name, FILE **file);
char *output_dir_commit(struct output_dir *dir_out);
void output_dir_free(struct output_dir *dir_out);

#endif /* PMCREAD_OUTPUT_OUTPUT_DIR_H */
