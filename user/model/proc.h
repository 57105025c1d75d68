/* SPDX-License-Identifier: GPL-2.0-only */
/* Reading /proc, with care for pids that have been reused. */
#ifndef PMCREAD_PROC_H
#define PMCREAD_PROC_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Returns its directory, or -1 unless that very process is still there. */
int proc_open(uint32_t pid, uint64_t start_time);
/* NULL likewise. */
char *proc_read_cmdline(uint32_t pid, uint64_t start_time, size_t *len);

/* Of a thread, in nanoseconds by CLOCK_BOOTTIME. False if there is none. */
bool proc_start_time(uint32_t tid, uint64_t *start_time);
/* For a @whole process, whether any thread of it does. */
bool proc_lives(uint32_t tid, uint64_t start_time, bool whole);

#endif /* PMCREAD_PROC_H */
