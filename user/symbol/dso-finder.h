/* SPDX-License-Identifier: GPL-2.0-only */
/* Has the sandbox's finder look for the file of a mapping, wherever its task lives. */
#ifndef PMCREAD_SYMBOL_DSO_FINDER_H
#define PMCREAD_SYMBOL_DSO_FINDER_H

#include "perf-map.h"
#include "stream/elf-id.h"

struct file_key {
	uint64_t device, inode;
	uint64_t changed; /* 0 for a directory */
};

struct location {
	int handle; /* O_PATH, and the caller's; or -1 if it was not found */
	struct file_key key;
	bool foreign; /* no path of ours leads to it */
	uint32_t pid; /* a process that has it under its root, or had */
};

/* These return NULL, or why the search has failed. */
const char *locate_file(const struct pmc_record_map *map, struct location *location);
/* An O_PATH descriptor of what is at the first of @paths under the root of @pid; or -1. */
int locate_under_root(uint32_t pid, char *const *paths, size_t n);
/* The /tmp of the process, unless that is ours. @jit is as for jit_find_tmp(). */
const char *locate_tmp(struct jit *jit, struct location *location);

#endif /* PMCREAD_SYMBOL_DSO_FINDER_H */
