// SPDX-License-Identifier: GPL-2.0-only
#include "loss-stats.h"

struct losses loss_stats_marker(struct loss_stats *stats, const struct pmc_record_marker *marker,
				int cpu)
{
	const struct losses now = { {
		[LOST_RING_FULL] = marker->samples_lost_full,
		[LOST_NESTED] = marker->samples_lost_nested,
		[LOST_GARBLED] = marker->samples_lost_garbled,
		[LOST_TASKS] = marker->tasks_lost,
		[LOST_SWITCHES] = marker->switches_lost,
		[LOST_EXITS] = marker->exits_lost,
	} };
	struct losses news = { 0 };

	for (int i = 0; pmc_cpus_has(&stats->begun, cpu) && i < NR_LOSSES; i++) {
		news.of[i] = now.of[i] - stats->known[cpu].of[i];
		stats->lost.of[i] += news.of[i];
	}
	pmc_cpus_add(&stats->begun, cpu);
	stats->known[cpu] = now;
	stats->marker_flags |= marker->flags;
	stats->taken.bits[cpu / 8] &= ~(1U << cpu % 8);
	if (marker->flags & PMC_MARKER_PMU_TAKEN)
		pmc_cpus_add(&stats->taken, cpu);
	return news;
}

void loss_stats_record(struct loss_stats *stats, const struct pmc_record *record, int cpu)
{
	const struct pmc_record_throttle *throttle = (const void *)record;

	stats->samples += record->type == PMC_RECORD_SAMPLE;
	if (record->type == PMC_RECORD_SAMPLE)
		loss_stats_stack(stats, (const void *)record);
	if (record->type == PMC_RECORD_THROTTLE)
		++*(throttle->factor ? &stats->throttles : &stats->pauses);
	if (record->type == PMC_RECORD_MARKER)
		loss_stats_marker(stats, (const void *)record, cpu);
}

bool loss_stats_any(const struct loss_stats *stats)
{
	const uint32_t harmless = PMC_MARKER_INCOMPLETE | PMC_MARKER_DIRECT | PMC_MARKER_SHARED;
	bool any = stats->stacks_dropped || stats->pauses || stats->marker_flags & ~harmless;

	for (int i = 0; i < NR_LOSSES; i++)
		any |= stats->lost.of[i] != 0;
	return any;
}
