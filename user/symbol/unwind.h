/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * From a copy of a stack to return addresses, in the sandbox's parser. That keeps the
 * tables of the files that it has been given, for as long as it lives and has room.
 */
#ifndef PMCREAD_SYMBOL_UNWIND_H
#define PMCREAD_SYMBOL_UNWIND_H

#include "lib/recording.h"
#include "util/sandbox.h"

struct unwind_mapping {
	uint64_t start, end, offset;
	uint64_t file; /* a number that no other file ever has; 0 if it has no table */
};

/* A request is a series of these. Each is followed by its mappings, if new, and its sample. */
struct unwind_job {
	uint32_t mappings_at; /* in the request; they are in order */
	uint32_t nr_mappings;
};

/* For each job. Its frames follow, from the task's own address. */
struct unwind_result {
	uint64_t wanted_at; /* unless 0, an address whose file must be given first */
	uint32_t nr_frames;
	uint32_t cut;
};

struct unwind_file {
	uint64_t number;
	struct pmc_file_id id;
};

parse_fn unwind_jobs;
/* It takes a struct unwind_file. Its answer is a byte, which is 0 if the file has no table. */
parse_fn unwind_take_file;

#endif /* PMCREAD_SYMBOL_UNWIND_H */
