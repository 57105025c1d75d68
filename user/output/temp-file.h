/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A new file on its way to a name. Until it is committed it leaves no trace, however
 * the program ends. Those that return an int return -1 and set errno if they fail.
 */
#ifndef PMCREAD_OUTPUT_TEMP_FILE_H
#define PMCREAD_OUTPUT_TEMP_FILE_H

#include <limits.h>
#include <stdbool.h>
#include <sys/types.h>

/* A name that is empty is not in use. */
struct temp_file {
	struct temp_file *next;
	int dir;
	const char *name; /* NULL unless it is pending */
	char hidden[32]; /* its own meanwhile */
	char earlier[NAME_MAX + 1]; /* that of the file which it has displaced */
	bool sets_aside; /* that one is to stay, as NAME.old or NAME.old.N */
	bool shown; /* it has @name */
};

/* Returns a descriptor for the caller to close. @dir and @name must last. */
int temp_file_create(struct temp_file *temp, int dir, const char *name, mode_t mode);
/* Before the rest, and before @fd is closed. */
int temp_file_link(struct temp_file *temp, int fd);

/* Three ways to take the name. What has it is gone at once, gone at the commit, or kept. */
int temp_file_replace(struct temp_file *temp);
int temp_file_displace(struct temp_file *temp);
int temp_file_set_aside(struct temp_file *temp);
/* In place of those, takes the first free name of NAME.1, NAME.2 and so on. Returns its number. */
int temp_file_number(struct temp_file *temp);

void temp_file_commit(struct temp_file *temp);
/* Does nothing after a commit. */
void temp_file_discard(struct temp_file *temp);

#endif /* PMCREAD_OUTPUT_TEMP_FILE_H */
