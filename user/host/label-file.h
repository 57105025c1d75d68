/* SPDX-License-Identifier: GPL-2.0-only */
/* A file with lines of "VM KEY=VALUE", which is read again whenever it changes. */
#ifndef PMCREAD_HOST_LABEL_FILE_H
#define PMCREAD_HOST_LABEL_FILE_H

#include <sys/stat.h>

#include "count/vm-filter.h"

#define USUAL_LABEL_FILE "/run/pmcread/labels"

/* Line i gives the label i to the VMs that the term i matches. */
struct label_rules {
	struct vm_filter vms;
	struct vm_label *labels;
};

/* The caller sets the first. */
struct label_file {
	const char *path; /* NULL for the usual one, which need not be there */
	struct label_rules rules;
	struct stat seen;
};

/* Returns NULL, or a message to be freed. After that, the earlier lines still hold. */
char *label_file_refresh(struct label_file *file, bool even_if_unchanged, bool *changed);
/* Sends @vm's labels, if they are not those that it has. */
void label_file_apply(const struct label_file *file, const struct vm *vm, uint64_t time,
		      struct sink sink);
void label_file_free(struct label_file *file);

#endif /* PMCREAD_HOST_LABEL_FILE_H */
