/* SPDX-License-Identifier: GPL-2.0-only */
/* What an operator has to say of a VM, such as its project. Any bytes but NUL. */
#ifndef PMCREAD_COUNT_VM_LABELS_H
#define PMCREAD_COUNT_VM_LABELS_H

#include "stream/info.h"

#define MAX_LABELS 32
#define LONGEST_LABEL_KEY 63
#define LONGEST_LABEL_VALUE 255

struct vm_label {
	char *key, *value;
};

/* By rising key. */
struct vm_labels {
	struct vm_label *of;
	size_t n;
};

/* Whether Prometheus would take it, beside the labels that every VM has. */
bool label_key_is_valid(const char *key);
/* Replaces an earlier value. Beyond MAX_LABELS, a new key is left out. */
void vm_labels_set(struct vm_labels *labels, const char *key, const char *value);
/* Or NULL. */
const char *vm_labels_get(const struct vm_labels *labels, const char *key);
bool vm_labels_equal(const struct vm_labels *a, const struct vm_labels *b);
void vm_labels_send(const struct vm_labels *labels, uint64_t vm_id, uint64_t time,
		    struct sink sink);
/* Replaces them with those of such a record. */
void vm_labels_feed(struct vm_labels *labels, const struct pmc_record *record);
void vm_labels_free(struct vm_labels *labels);

#endif /* PMCREAD_COUNT_VM_LABELS_H */
