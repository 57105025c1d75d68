// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "snapshot.h"
#include "util/procfs.h"
#include "util/util.h"

struct owner_totals *totals_new(const struct event_list *events, size_t nr_rows)
{
	size_t n = nr_rows * PMC_NR_DOMAINS * events->n;
	struct owner_totals *totals = xcalloc(1, sizeof(*totals) + n * sizeof(*totals->figures));

	atomic_init(&totals->refs, 1);
	totals->nr_rows = nr_rows;
	return totals;
}

void totals_release(struct owner_totals *totals)
{
	if (!totals || atomic_fetch_sub(&totals->refs, 1) > 1)
		return;
	free(totals->labels);
	free(totals->llc_misses);
	free(totals->vcpus);
	free(totals->signals.identity);
	free(totals->signals.node_ns);
	free(totals);
}

struct snapshot *snapshot_new(size_t room)
{
	struct snapshot *snapshot =
		xcalloc(1, sizeof(*snapshot) + room * sizeof(struct owner_totals *));

	atomic_init(&snapshot->refs, 1);
	snapshot->realtime_ns = clock_ns(CLOCK_REALTIME);
	snapshot->cpu_ns = clock_ns(CLOCK_PROCESS_CPUTIME_ID);
	snapshot->resident = proc_own_resident();
	return snapshot;
}

void snapshot_add(struct snapshot *snapshot, struct owner_totals *totals)
{
	atomic_fetch_add(&totals->refs, 1);
	snapshot->owners[snapshot->nr_owners++] = totals;
}

struct snapshot *snapshot_hold(struct snapshot *snapshot)
{
	atomic_fetch_add(&snapshot->refs, 1);
	return snapshot;
}

void snapshot_release(struct snapshot *snapshot)
{
	if (!snapshot || atomic_fetch_sub(&snapshot->refs, 1) > 1)
		return;
	for (size_t i = 0; i < snapshot->nr_owners; i++)
		totals_release(snapshot->owners[i]);
	free(snapshot);
}
