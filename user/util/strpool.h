/* SPDX-License-Identifier: GPL-2.0-only */
/* Keeps one copy of each text, so that equal texts are equal pointers. */
#ifndef PMCREAD_UTIL_STRPOOL_H
#define PMCREAD_UTIL_STRPOOL_H

#include "util.h"

struct pool {
	void *tree; /* for tsearch() */
};

const char *pool_add(struct pool *pool, const char *text);
/* Takes @text over. */
const char *pool_take(struct pool *pool, char *text);
/* Leaves it empty, and ready for use. */
void pool_free(struct pool *pool);

#endif /* PMCREAD_UTIL_STRPOOL_H */
