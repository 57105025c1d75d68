// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "util/util.h"
#include "vm-labels.h"

#define PREFIX "label."

bool label_key_is_valid(const char *key)
{
	static const char *const taken[] = { "vm",     "uuid", "incarnation", "id",
					     "cgroup", "job",  "instance" };
	size_t len = 0;

	for (size_t i = 0; i < ARRAY_SIZE(taken); i++)
		if (!strcmp(key, taken[i]))
			return false;
	while (isascii(key[len]) && (isalnum(key[len]) || key[len] == '_'))
		len++;
	return len && len <= LONGEST_LABEL_KEY && !key[len] && isalpha(*key);
}

void vm_labels_set(struct vm_labels *labels, const char *key, const char *value)
{
	size_t at = 0;

	while (at < labels->n && strcmp(labels->of[at].key, key) < 0)
		at++;
	if (at < labels->n && !strcmp(labels->of[at].key, key)) {
		free(labels->of[at].value);
	} else if (labels->n < MAX_LABELS) {
		labels->of = grow(labels->of, labels->n, sizeof(*labels->of));
		memmove(&labels->of[at + 1], &labels->of[at],
			(labels->n++ - at) * sizeof(*labels->of));
		labels->of[at].key = xstrdup(key);
	} else {
		return;
	}
	labels->of[at].value = must(strndup(value, LONGEST_LABEL_VALUE));
}

const char *vm_labels_get(const struct vm_labels *labels, const char *key)
{
	for (size_t i = 0; i < labels->n; i++)
		if (!strcmp(labels->of[i].key, key))
			return labels->of[i].value;
	return NULL;
}

bool vm_labels_equal(const struct vm_labels *a, const struct vm_labels *b)
{
	for (size_t i = 0; a->n == b->n && i < a->n; i++)
		if (strcmp(a->of[i].key, b->of[i].key) != 0 ||
		    strcmp(a->of[i].value, b->of[i].value) != 0)
			return false;
	return a->n == b->n;
}

void vm_labels_send(const struct vm_labels *labels, uint64_t vm_id, uint64_t time, struct sink sink)
{
	struct info *info = info_begin("vm-labels", time);
	char key[sizeof(PREFIX) + LONGEST_LABEL_KEY];

	info_put_number(info, "vm_id", vm_id);
	for (size_t i = 0; i < labels->n; i++) {
		snprintf(key, sizeof(key), PREFIX "%s", labels->of[i].key);
		info_put_text(info, key, labels->of[i].value);
	}
	info_send(info, sink);
}

void vm_labels_feed(struct vm_labels *labels, const struct pmc_record *record)
{
	vm_labels_free(labels);
	for (const char *field = pmc_text(record); (field = info_next(record, field));) {
		const char *value = strchr(field, '=');
		char *key autofree = NULL;

		if (!value || strncmp(field, PREFIX, strlen(PREFIX)) != 0)
			continue;
		key = must(
			strndup(field + strlen(PREFIX), (size_t)(value - field) - strlen(PREFIX)));
		if (label_key_is_valid(key))
			vm_labels_set(labels, key, value + 1);
	}
}

void vm_labels_free(struct vm_labels *labels)
{
	for (size_t i = 0; i < labels->n; i++) {
		free(labels->of[i].key);
		free(labels->of[i].value);
	}
	free(labels->of);
	*labels = (struct vm_labels){ 0 };
}
