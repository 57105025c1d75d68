/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The one way to write a file. It follows and fills nothing that another user has left,
 * and an earlier file stays as it is unless the new one is committed.
 * Text that is returned is a message, to be freed; NULL is success.
 */
#ifndef PMCREAD_OUTPUT_OUTPUT_FILE_H
#define PMCREAD_OUTPUT_OUTPUT_FILE_H

#include <stdio.h>

#include "safe-path.h"
#include "temp-file.h"

/* Samples hold the kernel's addresses, so all that is made of them is private. */
enum content {
	/* These take the place of an earlier file, and its mode. */
	CONTENT_COUNTS,
	CONTENT_SAMPLES,
	/* For these it is set aside, with a notice. */
	CONTENT_EXPORT,
	CONTENT_RECORDING,
	/* For anyone to read, and only in a plain file. */
	CONTENT_METRICS,
};

/* It must not move while it is open. All zeros are one that is not. */
struct output_file {
	char *path;
	enum content content;
	struct safe_path resolved;
	FILE *file;
	struct temp_file temp; /* not for a pipe, a device or the like */
	bool overwrites; /* a file that cannot be replaced */
};

char *output_file_refusal(const char *path, char *cause);
/* Only another recording may take the name of one. */
char *output_file_spare_recording(const char *path);

/* "-" is standard output. For a FIFO it waits for a reader. */
char *output_file_open(struct output_file *to, const char *path, enum content content);
/* For @name in @dir, which must last. @path is for messages. */
char *output_file_open_at(struct output_file *to, int dir, const char *name, const char *path,
			  enum content content);
/* For a file that is read while it grows: it has its name from now on. */
char *output_file_show(struct output_file *to);
/* Optional, before a commit: all that can fail for want of room. */
char *output_file_close(struct output_file *to);
/* There is no way back from here. One that is not closed may go on growing. */
char *output_file_commit(struct output_file *to);
void output_file_free(struct output_file *to);

/* A recording that is to get the first free name of PATH.1, PATH.2 and so on. */
char *output_file_open_numbered(struct output_file *to, const char *path);
/* Closes it too, and makes to->path that name. */
char *output_file_commit_numbered(struct output_file *to);

#endif /* PMCREAD_OUTPUT_OUTPUT_FILE_H */
