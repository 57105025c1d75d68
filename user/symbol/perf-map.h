/* SPDX-License-Identifier: GPL-2.0-only */
/* /tmp/perf-PID.map, in which a program names the code that it makes. */
#ifndef PMCREAD_SYMBOL_PERF_MAP_H
#define PMCREAD_SYMBOL_PERF_MAP_H

#include "symtab.h"
#include "util/sandbox.h"

#define NO_USER UINT32_MAX

/* The process whose map it is. */
struct jit {
	uint32_t pid;
	uint32_t own_pid; /* in its namespace, and so in the map's name */
	uint32_t uid; /* that its files get, or NO_USER */
	uint64_t start_time; /* or 0 */
};

/*
 * For the finder. Sets what the process knows itself by, if it is still there. Returns
 * its /tmp, or -1 if that is ours or cannot be told.
 */
int jit_find_tmp(struct jit *jit);

/*
 * From the directory that @tmp holds; or without a descriptor there from our own /tmp,
 * or that under @symfs. Returns NULL, or why one that is there is not read; the caller
 * frees that.
 */
char *jit_read_map(struct symtab *table, struct jit jit, struct sandbox_route tmp,
		   const char *symfs);

#endif /* PMCREAD_SYMBOL_PERF_MAP_H */
