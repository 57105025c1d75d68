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
struct draft {
	struct draft *next;
	int dir;
	const char *name; /* NULL unless it is pending */
	char hidden[32]; /* its own meanwhile */
	char earlier[NAME_MAX + 1]; /* that of the file which it has displaced */
	bool sets_aside; /* that one is to stay, as NAME.old or NAME.old.N */
	bool shown; /* it has @name */
};

/* Returns a descriptor for the caller to close. @dir and @name must last. */
int draft_create(struct draft *draft, int dir, const char *name, mode_t mode);
/* Before the rest, and before @fd is closed. */
int draft_link(struct draft *draft, int fd);

/* Three ways to take the name. What has it is gone at once, gone at the commit, or kept. */
int draft_replace(struct draft *draft);
int draft_displace(struct draft *draft);
int draft_set_aside(struct draft *draft);
/* In place of those, takes the first free name of NAME.1, NAME.2 and so on. Returns its number. */
int draft_number(struct draft *draft);

void draft_commit(struct draft *draft);
/* Does nothing after a commit. */
void draft_discard(struct draft *draft);

#endif /* PMCREAD_OUTPUT_TEMP_FILE_H */
