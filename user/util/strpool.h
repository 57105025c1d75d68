/* SPDX-License-Identifier: GPL-2.0-only */
/* Keeps one copy of each text, so that equal texts are equal pointers. */
#ifndef PMCREAD_UTIL_STRPOOL_H
#define PMCREAD_UTIL_STRPOOL_H

#include "util.h"

struct strpool {
	void *tree; /* for tsearch(), where a tenant cannot make names collide */
};

const char *strpool_add(struct strpool *pool, const char *text);
/* Takes @text over. */
const char *strpool_take(struct strpool *pool, char *text);
/* Leaves it empty, and ready for use. */
void strpool_free(struct strpool *pool);

#endif /* PMCREAD_UTIL_STRPOOL_H */
