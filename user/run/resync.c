// SPDX-License-Identifier: GPL-2.0-only
#include <search.h>
#include <stdlib.h>

#include "resync.h"
#include "util/procfs.h"
#include "util/util.h"

/* Reading all of /proc is slow, and would itself make a busy reader lose more. */
#define LEAST_GAP_NS NSEC_PER_SEC

static int compare(const void *a, const void *b)
{
	uint32_t x = *(const uint32_t *)a, y = *(const uint32_t *)b;

	return (x > y) - (x < y);
}

void resync_add(struct resync *resync, uint32_t id)
{
	uint32_t **node = must(tsearch(&id, &resync->seen, compare));

	if (*node != &id)
		return;
	*node = xcalloc(1, sizeof(id));
	**node = id;
	resync->ids = grow(resync->ids, resync->n, sizeof(id));
	resync->ids[resync->n++] = id;
}

/* Only the module knows what the targets have started, but all of that has counts. */
void resync_watch(struct resync *resync, const struct pmc_record *record)
{
	const struct pmc_record_counts *counts = (const void *)record;
	const struct pmc_record_marker *marker = (const void *)record;

	if (record->type == PMC_RECORD_COUNTS && resync->targeted &&
	    counts->owner.pid)
		resync_add(resync, counts->owner.pid);
	if (record->type != PMC_RECORD_MARKER)
		return;
	if (marker->sequence > resync->sequence) {
		resync->sequence = marker->sequence;
		resync->lost[0] = MAX(resync->lost[0], resync->lost[1]);
		resync->lost[1] = 0;
	}
	resync->lost[1] += marker->tasks_lost;
	resync->due |= resync->lost[1] > resync->lost[0];
}

uint32_t *resync_take(struct resync *resync, uint64_t now, bool last_chance,
		      size_t *n)
{
	uint32_t *ids = NULL;

	*n = 0;
	if (resync->due) {
		if (resync->last && now - resync->last < LEAST_GAP_NS &&
		    !last_chance)
			return NULL;
		resync->due = false;
		resync->last = now;
		if (!resync->targeted)
			return proc_list(0, n);
		ids = resync->ids;
		*n = resync->n;
		resync->ids = NULL;
	}
	resync_free(resync);
	return ids;
}

void resync_free(struct resync *resync)
{
	tdestroy(resync->seen, free);
	free(resync->ids);
	resync->seen = NULL;
	resync->ids = NULL;
	resync->n = 0;
}
