// SPDX-License-Identifier: GPL-2.0-only
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "subjects.h"
#include "util/util.h"

static int compare_keys(const void *a, const void *b)
{
	return memcmp(a, b, sizeof(struct subject_key));
}

struct subject *subjects_find(const struct subjects *subjects,
			      struct subject_key key)
{
	struct subject **node = tfind(&key, &subjects->tree, compare_keys);

	return node ? *node : NULL;
}

struct subject *subjects_get(struct subjects *subjects, struct subject_key key)
{
	struct subject *subject = subjects_find(subjects, key);

	if (subject)
		return subject;
	subject = xcalloc(1, sizeof(*subject));
	subject->key = key;
	must(tsearch(subject, &subjects->tree, compare_keys));
	subjects->all =
		grow(subjects->all, subjects->n, sizeof(struct subject *));
	subjects->all[subjects->n++] = subject;
	return subject;
}

static void free_subject(void *node)
{
	struct subject *subject = node;

	account_free(&subject->account);
	free(subject->name);
	free(subject);
}

void subjects_free(struct subjects *subjects)
{
	tdestroy(subjects->tree, free_subject);
	free(subjects->all);
}
