/* SPDX-License-Identifier: GPL-2.0-only */
/* A line on standard error that says how far long work has come. Only terminals get it. */
#ifndef PMCREAD_UTIL_PROGRESS_H
#define PMCREAD_UTIL_PROGRESS_H

#include <stdbool.h>
#include <stdint.h>

struct progress {
	const char *doing; /* NULL if nothing is to be shown */
	uint64_t total;
	uint64_t began, due;
	bool shown;
};

/* @doing is a word such as "reading", or NULL. A @total of 0 is not known. */
struct progress progress_begin(const char *doing, uint64_t total);
/* Draws a few times a second, however often it is called, and never for short work. */
void progress_update(struct progress *progress, uint64_t done);
/* Before anything else is printed. The next update brings the line back. */
void progress_clear(struct progress *progress);
/* All three, for work that ends before other work begins: when @done is @total. */
void progress_show(const char *doing, uint64_t done, uint64_t total);

#endif /* PMCREAD_UTIL_PROGRESS_H */
