/* SPDX-License-Identifier: GPL-2.0-only */
/* Finding the names that a typo may have meant. */
#ifndef PMCREAD_UTIL_SUGGEST_H
#define PMCREAD_UTIL_SUGGEST_H

#include <stddef.h>

#define NR_SUGGESTIONS 3

struct suggestions {
	const char *typed; /* the caller sets it, and the rest is zero */
	struct {
		char *name;
		size_t distance;
	} best[NR_SUGGESTIONS];
};

void suggest_consider(struct suggestions *nearest, const char *name);
/* Returns "did you mean A, B? Else " or nothing, for the caller to free. */
char *suggest_finish(struct suggestions *nearest);

#endif /* PMCREAD_UTIL_SUGGEST_H */
