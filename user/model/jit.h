/* SPDX-License-Identifier: GPL-2.0-only */
/* /tmp/perf-PID.map, in which a program names the code that it makes. */
#ifndef PMCREAD_JIT_H
#define PMCREAD_JIT_H

#include "symtab.h"

/* As the process itself sees them. */
struct jit_home {
	int tmp; /* its /tmp, or -1 if that is ours */
	uint32_t pid;
};

/* False if it is gone, or may not be looked at. */
bool jit_find_home(struct jit_home *home, uint32_t pid);
/*
 * One that is older than a process which began at @start_time is another's. Returns
 * NULL, or why one that is its own is refused; the caller frees that.
 */
char *jit_read_map(struct symtab *table, struct jit_home home,
		   uint64_t start_time);

#endif /* PMCREAD_JIT_H */
