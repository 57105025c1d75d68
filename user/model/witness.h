/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What can be learned of a mapping only here and now: which file it is. One that no
 * path of ours leads to, since it is a container's or has been deleted, is kept open.
 */
#ifndef PMCREAD_WITNESS_H
#define PMCREAD_WITNESS_H

#include <limits.h>

#include "identity.h"
#include "jit.h"
#include "util/index.h"

struct witness {
	struct index files, homes;
	int *held; /* by number; the oldest gives way to a new one */
	uint32_t room; /* for so many */
	uint32_t numbers; /* given out so far */
	struct pmc_file_id vdso;

	uint32_t *roots; /* a pid for each other root directory */
	size_t nr_roots;
	uint64_t roots_time;

	struct {
		struct pmc_record_map map;
		struct pmc_file_id id;
		char path[PATH_MAX + sizeof(__u64)];
	} draft;
};

void witness_init(struct witness *witness);
void witness_free(struct witness *witness);

/* Returns the record, or for a mapping a copy with its file's id, until the next call. */
const struct pmc_record *witness_take(struct witness *witness,
				      const struct pmc_record *record);
/* The file with that number, which stays the witness's; or -1. */
int witness_file(const struct witness *witness, uint32_t number);
/* False if it had a /tmp of its own, and that is no longer held. */
bool witness_home(const struct witness *witness, uint32_t pid,
		  struct jit_home *home);

#endif /* PMCREAD_WITNESS_H */
