/* SPDX-License-Identifier: GPL-2.0-only */
/* The mean of several runs' totals, and how much they differed. */
#ifndef PMCREAD_COUNT_REPEAT_H
#define PMCREAD_COUNT_REPEAT_H

#include "report.h"

/* A count's 64 bits fit in a long double's mantissa, so equal runs stay exact. */
struct moments {
	long double sum, squares;
};

struct repeat {
	struct hashmap series; /* one for each row */
	unsigned int runs;
	struct moments elapsed;
	uint64_t user_ns, system_ns;
};

void repeat_add(struct repeat *repeat, const struct report *report);
/* Replaces the rows of the last run's @report. They last as long as @repeat. */
void repeat_finish(const struct repeat *repeat, struct report *report);
void repeat_free(struct repeat *repeat);

#endif /* PMCREAD_COUNT_REPEAT_H */
