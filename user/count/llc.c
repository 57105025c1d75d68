// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>

#include "llc.h"
#include "util/util.h"

void llc_add(struct llc_misses *misses, size_t llc, uint64_t n)
{
	if (llc >= misses->n) {
		misses->in = xreallocarray(misses->in, llc + 1, sizeof(*misses->in));
		memset(&misses->in[misses->n], 0, (llc + 1 - misses->n) * sizeof(*misses->in));
		misses->n = llc + 1;
	}
	misses->in[llc].open += n;
}

void llc_close(struct llc_misses *misses)
{
	for (size_t i = 0; i < misses->n; i++)
		span_count_close(&misses->in[i]);
}
