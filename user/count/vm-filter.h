/* SPDX-License-Identifier: GPL-2.0-only */
/* Choosing VMs: NAME, a glob, a UUID, pid:N, uuid:U, id:N or label:KEY=VALUE. An empty filter chooses all. */
#ifndef PMCREAD_COUNT_VM_FILTER_H
#define PMCREAD_COUNT_VM_FILTER_H

#include "vms.h"

struct vm_filter_term {
	char *text;
	enum {
		TERM_NAME,
		TERM_PID,
		TERM_UUID,
		TERM_ID,
		TERM_LABEL
	} kind;
	char *key, *value; /* of a label; the second also of an id */
	uint32_t pid;
	char uuid[UUID_LENGTH + 1]; /* with TERM_NAME too, if that looks like one */
};

struct vm_filter {
	struct vm_filter_term *terms;
	size_t n;
};

enum match {
	MATCH_NO,
	MATCH_UNDECIDED, /* it would take the VM's command line, which was not read */
	MATCH_YES,
};

/* Returns NULL, or a message that the caller frees. */
char *vm_filter_add(struct vm_filter *filter, const char *text);
bool vm_filter_term_matches(const struct vm_filter_term *term, const struct vm *vm);
bool vm_filter_matches(const struct vm_filter *filter, const struct vm *vm);
enum match vm_filter_test(const struct vm_filter *filter, const struct vm *vm);
void vm_filter_free(struct vm_filter *filter);

#endif /* PMCREAD_COUNT_VM_FILTER_H */
