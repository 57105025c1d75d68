/* SPDX-License-Identifier: GPL-2.0-only */
/* What ends a run: the end of COMMAND if there is one, else a signal. */
#ifndef PMCREAD_RUN_WORKLOAD_H
#define PMCREAD_RUN_WORKLOAD_H

#include <signal.h>
#include <stdbool.h>
#include <sys/resource.h>

struct workload {
	int fd; /* readable when workload_check() has something to look at */
	sigset_t original_mask;
	bool interrupted; /* a signal has asked for the end */
	bool sigusr2; /* has come, to a recorder */
	bool hung_up; /* SIGHUP has, to one that reloads */
	bool resized; /* the terminal has been */
	bool output_taken; /* the command's standard output is to be our standard error */

	char **command;
	pid_t child;
	int gate; /* a socket to the child while it is held back, else -1 */
	int status; /* for pmcread to exit with */
	struct rusage usage;
};

int workload_init(struct workload *workload, bool recorder, bool reloads);
/* Forks, so that a session can name the child; it waits for the release. */
int workload_prepare(struct workload *workload, char **command);
/* Returns false, after a notice, if the command cannot be run. */
bool workload_release(struct workload *workload);
bool workload_check(struct workload *workload);
void workload_await(struct workload *workload);
void workload_abandon(struct workload *workload);

#endif /* PMCREAD_RUN_WORKLOAD_H */
