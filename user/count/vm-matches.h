/* SPDX-License-Identifier: GPL-2.0-only */
/* What a filter has found among VMs, which need not be kept to tell of that. */
#ifndef PMCREAD_COUNT_VM_MATCHES_H
#define PMCREAD_COUNT_VM_MATCHES_H

#include <stdbool.h>
#include <stddef.h>

struct filter;
struct vm;

/* A list with commas, of the first few. */
struct roll {
	size_t n;
	char *text;
};

struct matches {
	struct roll all; /* by name */
	struct roll
		undecided; /* by pid: those that it would take a name to judge */
	bool *terms; /* whether each has matched; NULL until there is a VM */
};

void matches_add(struct matches *matches, const struct filter *filter,
		 const struct vm *vm);
struct matches matches_copy(const struct matches *matches,
			    const struct filter *filter);
void matches_free(struct matches *matches);

#endif /* PMCREAD_COUNT_VM_MATCHES_H */
