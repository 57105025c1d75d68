/* SPDX-License-Identifier: GPL-2.0-only */
/* Finding the names that a typo may have meant. */
#ifndef PMCREAD_UTIL_SUGGEST_H
#define PMCREAD_UTIL_SUGGEST_H

#include <stddef.h>

#define NR_NEAREST 3

struct nearest {
	const char *typed;
	struct {
		char *name;
		size_t distance;
	} best[NR_NEAREST];
};

void nearest_init(struct nearest *nearest, const char *typed);
void nearest_consider(struct nearest *nearest, const char *name);
/* Returns "did you mean A, B? Else " or nothing, for the caller to free. */
char *nearest_finish(struct nearest *nearest);

#endif /* PMCREAD_UTIL_SUGGEST_H */
