/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Whose tasks and mappings to take from /proc: at the start, and again whenever
 * records of them have been lost.
 */
#ifndef PMCREAD_RUN_RESYNC_H
#define PMCREAD_RUN_RESYNC_H

#include <stddef.h>

#include "lib/pmcmod.h"
#include "util/hashmap.h"

struct resync {
	bool targeted; /* the caller sets it */
	bool due;
	uint64_t last;
	uint64_t lost[2]; /* by the latest two flushes' markers */
	uint64_t sequence;
	/* With targets: those that have run since all was last in order. */
	struct hashmap seen; /* of their ids */
};

void resync_add(struct resync *resync, uint32_t id);
void resync_watch(struct resync *resync, const struct pmc_record *record);
/* Returns the threads whose processes to read now, to be freed. */
uint32_t *resync_take(struct resync *resync, uint64_t now, bool last_chance, size_t *n);
void resync_free(struct resync *resync);

#endif /* PMCREAD_RUN_RESYNC_H */
