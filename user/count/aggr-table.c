// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "aggr-table.h"
#include "util/util.h"

/* Rows point to subjects, which therefore must not move. */
struct entry {
	struct subject_key key;
	struct subject *subject;
};

struct pruning {
	uint64_t interval;
	subject_fn *stays;
	const void *data;
};

void subjects_init(struct subjects *subjects)
{
	*subjects = (struct subjects){ .all = INDEX_OF(struct entry) };
}

struct subject *subjects_find(const struct subjects *subjects,
			      struct subject_key key)
{
	const struct entry *entry = index_find(&subjects->all, &key);

	return entry ? entry->subject : NULL;
}

struct subject *subjects_at(const struct subjects *subjects, size_t i)
{
	return ((struct entry *)index_at(&subjects->all, (uint32_t)i))->subject;
}

struct subject *subjects_get(struct subjects *subjects, struct subject_key key)
{
	struct entry *entry = index_get(&subjects->all, &key);
	struct subject_list *open = &subjects->open;

	if (!entry->subject) {
		entry->subject = xcalloc(1, sizeof(struct subject));
		entry->subject->key = key;
	}
	if (!entry->subject->active) {
		entry->subject->active = true;
		open->of = grow(open->of, open->n, sizeof(struct subject *));
		open->of[open->n++] = entry->subject;
	}
	return entry->subject;
}

void subjects_close_interval(struct subjects *subjects,
			     const struct verdict *verdict)
{
	free(subjects->closed.of);
	subjects->closed = subjects->open;
	subjects->open = (struct subject_list){ 0 };
	subjects->intervals++;
	for (size_t i = 0; i < subjects->closed.n; i++) {
		struct subject *subject = subjects->closed.of[i];

		account_close(&subject->account, verdict);
		subject->active = false;
		subject->last_interval = subjects->intervals;
	}
}

static void free_subject(struct subject *subject)
{
	account_free(&subject->account);
	free(subject->name);
	free(subject);
}

static bool survives(void *entry, void *data)
{
	struct subject *subject = ((struct entry *)entry)->subject;
	const struct pruning *pruning = data;

	if (subject->active || subject->last_interval == pruning->interval ||
	    (pruning->stays && pruning->stays(subject, pruning->data)))
		return true;
	free_subject(subject);
	return false;
}

void subjects_prune(struct subjects *subjects, subject_fn *stays,
		    const void *data)
{
	if (subjects->all.n <= 2 * subjects->kept)
		return;
	index_filter(&subjects->all, survives,
		     &(struct pruning){ subjects->intervals, stays, data });
	subjects->kept = subjects->all.n;
}

void subjects_free(struct subjects *subjects)
{
	for (size_t i = 0; i < subjects->all.n; i++)
		free_subject(subjects_at(subjects, i));
	index_free(&subjects->all);
	free(subjects->open.of);
	free(subjects->closed.of);
}
