/* SPDX-License-Identifier: GPL-2.0-only */
/* What ends a run: the end of COMMAND if there is one, else a signal. */
#ifndef PMCREAD_ENDING_H
#define PMCREAD_ENDING_H

#include <signal.h>
#include <stdbool.h>

struct ending {
	int fd; /* readable when ending_check() has something to look at */
	sigset_t original_mask;
	pid_t child;
	int status; /* for pmcread to exit with */
};

int ending_init(struct ending *ending);
bool ending_spawn(struct ending *ending, char **command);
bool ending_check(struct ending *ending);
void ending_abandon(struct ending *ending);

#endif /* PMCREAD_ENDING_H */
