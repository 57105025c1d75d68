// SPDX-License-Identifier: GPL-2.0-only

#include "resync.h"
#include "util/procfs.h"
#include "util/util.h"

/* Reading all of /proc is slow, and would itself make a busy reader lose more. */
#define LEAST_GAP_NS NSEC_PER_SEC

void resync_add(struct resync *resync, uint32_t id)
{
	resync->seen.item_size = resync->seen.key_size = sizeof(id);
	hashmap_add(&resync->seen, &id);
}

/* Only the module knows what the targets have started, but all of that has counts. */
void resync_watch(struct resync *resync, const struct pmc_record *record)
{
	const struct pmc_record_counts *counts = (const void *)record;
	const struct pmc_record_marker *marker = (const void *)record;

	if (record->type == PMC_RECORD_COUNTS && resync->targeted && counts->owner.pid)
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

uint32_t *resync_take(struct resync *resync, uint64_t now, bool last_chance, size_t *n)
{
	uint32_t *ids = NULL;

	*n = 0;
	if (resync->due) {
		if (resync->last && now - resync->last < LEAST_GAP_NS && !last_chance)
			return NULL;
		resync->due = false;
		resync->last = now;
		if (!resync->targeted)
			return proc_list(0, n);
		*n = resync->seen.n;
		ids = xcalloc(*n + 1, sizeof(*ids));
		for (uint32_t i = 0; i < *n; i++)
			ids[i] = *(uint32_t *)hashmap_at(&resync->seen, i);
	}
	resync_free(resync);
	return ids;
}

void resync_free(struct resync *resync)
{
	hashmap_free(&resync->seen);
}
