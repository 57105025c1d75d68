/* SPDX-License-Identifier: GPL-2.0-only */
/* A reader that has stopped must not keep pmcread from ending when it is asked to. */
#ifndef PMCREAD_OUTPUT_STALL_H
#define PMCREAD_OUTPUT_STALL_H

/* @output is watched beside standard output and error; it may be -1. */
void stall_init(int output);
/*
 * From now on, an output that takes nothing for a second becomes a broken pipe.
 * Safe in a signal handler.
 */
void stall_watch(void);
/* strerror(), for a write that has failed. */
const char *stall_strerror(int error);

#endif /* PMCREAD_OUTPUT_STALL_H */
