/* SPDX-License-Identifier: GPL-2.0-only */
/* What a filter has found among VMs, which need not be kept to tell of that. */
#ifndef PMCREAD_COUNT_VM_MATCHES_H
#define PMCREAD_COUNT_VM_MATCHES_H

#include <stdbool.h>
#include <stddef.h>

struct vm_filter;
struct vm;

/* A list with commas, of the first few. */
struct name_list {
	size_t n;
	char *text;
};

struct vm_matches {
	struct name_list all; /* by name */
	struct name_list undecided; /* by pid: those that it would take a name to judge */
	bool *terms; /* whether each has matched; NULL until there is a VM */
};

void matches_add(struct vm_matches *matches, const struct vm_filter *filter, const struct vm *vm);
struct vm_matches matches_copy(const struct vm_matches *matches, const struct vm_filter *filter);
void matches_free(struct vm_matches *matches);

#endif /* PMCREAD_COUNT_VM_MATCHES_H */
