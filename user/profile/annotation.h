/* SPDX-License-Identifier: GPL-2.0-only */
/* A function's instructions and source lines, with the samples of each. */
#ifndef PMCREAD_PROFILE_ANNOTATION_H
#define PMCREAD_PROFILE_ANNOTATION_H

#include "profile.h"
#include "symbol/disassembly.h"

struct hot_function {
	struct dso_offset key; /* its start */
	const struct addr_location *al; /* any in it */
	uint64_t samples, events;
};

/* The texts are from the pool. */
struct annotated_instruction {
	uint64_t address; /* as it was linked */
	const char *text;
	const char *line, *source; /* NULL if they are not known */
	uint64_t samples, events;
};

struct annotation {
	const struct hot_function *function;
	struct annotated_instruction *instructions;
	size_t n;
	const char *warning; /* from the pool; or NULL */
};

/* Of struct hot_function, the heaviest first: those of the chosen name, or else all. */
struct hashmap hot_functions(const struct profile *profile, unsigned int event);

/* Returns NULL, or a message to be freed. The caller frees the instructions. */
char *annotation_build(struct annotation *annotation, struct profile *profile, unsigned int event,
		       const struct hot_function *function, const struct disassembler *tool);

#endif /* PMCREAD_PROFILE_ANNOTATION_H */
