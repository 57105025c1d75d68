/* SPDX-License-Identifier: GPL-2.0-only */
/* Why a VM may be slow. docs/reference/explain.md has each rule's thresholds. */
#ifndef PMCREAD_EXPLAIN_CAUSES_H
#define PMCREAD_EXPLAIN_CAUSES_H

#include "usage.h"

#define MAX_FIGURES 5

enum cause {
	CAUSE_CPU,
	CAUSE_EXITS,
	CAUSE_CACHE,
	CAUSE_CORE,
	CAUSE_REMOTE_MEMORY,
	CAUSE_BANDWIDTH,
	CAUSE_NONE,
};

struct finding {
	const struct vm *vm;
	enum cause cause;
	const struct tenant *suspect; /* may be the VM itself; or NULL */
	bool measured; /* the time that it lost was. If not, this is a coincidence */
	double weight; /* roughly, the share of its time that may be lost to the suspect */
	struct {
		const char *key; /* NULL after the last */
		double value;
	} figures[MAX_FIGURES];
	const char *reason; /* of most exits */
	char *text, *next; /* any bytes */
};

/* In the order of enum cause for each VM. */
struct findings {
	struct finding *of;
	size_t n;
};

/* Adds those of @vm, and returns their number. */
size_t findings_add(struct findings *findings, const struct usage *usage, const struct vm *vm);
/* @vm is NULL for all. */
void findings_add_none(struct findings *findings, const struct usage *usage, const struct vm *vm);
/* Those of one cause and suspect together: the measured first, and then the most harmful. */
void findings_sort(struct findings *findings);
void findings_free(struct findings *findings);
const char *cause_name(enum cause cause);

static inline bool have_same_source(const struct finding *a, const struct finding *b)
{
	return a->cause == b->cause && a->suspect == b->suspect;
}

#endif /* PMCREAD_EXPLAIN_CAUSES_H */
