/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What can be learned of a mapping only here and now: which file it is, or who has made
 * its code. A file that no path of ours leads to, since it is a container's or has been
 * deleted, is held by a descriptor. So is a JIT's own /tmp.
 */
#ifndef PMCREAD_SYMBOL_DSO_CAPTURE_H
#define PMCREAD_SYMBOL_DSO_CAPTURE_H

#include "dso-finder.h"
#include "stream/info.h"
#include "stream/record-buffer.h"
#include "util/hashmap.h"
#include "util/range-map.h"

struct witness {
	void (*complain)(const char *subject,
			 const char *why); /* the caller may set it */

	struct spool maps; /* that have yet to be looked into */
	struct index files;
	uint64_t files_swept;
	struct held *held; /* by number; the oldest gives way to a new one */
	uint32_t nr_held, room;
	uint32_t numbers; /* given out so far */
	struct pmc_file_id vdso;
	struct ranges
		changes; /* of the kernel's code; the values are the latest times */
};

void witness_init(struct witness *witness);
void witness_free(struct witness *witness);

/* Takes note of code that comes or goes in the kernel, as soon as that has been read. */
void witness_note(struct witness *witness, const struct pmc_record *record);
/* The same, and true for a mapping, which it keeps. It never waits. */
bool witness_take(struct witness *witness, const struct pmc_record *record,
		  int cpu);
/* Passes on the mappings that it has kept, with their files' ids. It uses the sandbox. */
void witness_settle(struct witness *witness, struct sink sink);

/* The file or directory with that number. Its descriptor is -1 unless it is held. */
struct route witness_file(const struct witness *witness, uint32_t number);
/* It cannot be read, and is not worth another try. */
void witness_drop(struct witness *witness, uint32_t number);
/* A sweep lets go of all that have been neither mapped nor kept since the last. */
void witness_keep(struct witness *witness, uint32_t number);
void witness_sweep(struct witness *witness);

#endif /* PMCREAD_SYMBOL_DSO_CAPTURE_H */
