// SPDX-License-Identifier: GPL-2.0-only
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "strpool.h"

static int compare(const void *a, const void *b)
{
	return strcmp(a, b);
}

const char *strpool_add(struct strpool *pool, const char *text)
{
	const char **node = tfind(text, &pool->tree, compare);

	return node ? *node : strpool_take(pool, xstrdup(text));
}

const char *strpool_take(struct strpool *pool, char *text)
{
	const char **node = must(tsearch(text, &pool->tree, compare));

	if (*node != text)
		free(text);
	return *node;
}

void strpool_free(struct strpool *pool)
{
	tdestroy(pool->tree, free);
	pool->tree = NULL;
}
