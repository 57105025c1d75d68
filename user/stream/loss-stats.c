// SPDX-License-Identifier: GPL-2.0-only
#include "loss-stats.h"

struct losses tally_marker(struct tally *tally,
			   const struct pmc_record_marker *marker, int cpu)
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

	for (int i = 0; pmc_cpus_has(&tally->begun, cpu) && i < NR_LOSSES;
	     i++) {
		news.of[i] = now.of[i] - tally->known[cpu].of[i];
		tally->lost.of[i] += news.of[i];
	}
	pmc_cpus_add(&tally->begun, cpu);
	tally->known[cpu] = now;
	tally->marker_flags |= marker->flags;
	tally->taken.bits[cpu / 8] &= ~(1U << cpu % 8);
	if (marker->flags & PMC_MARKER_PMU_TAKEN)
		pmc_cpus_add(&tally->taken, cpu);
	return news;
}

void tally_record(struct tally *tally, const struct pmc_record *record, int cpu)
{
	tally->samples += record->type == PMC_RECORD_SAMPLE;
	if (record->type == PMC_RECORD_THROTTLE)
		tally_throttle(tally, (const void *)record);
	if (record->type == PMC_RECORD_MARKER)
		tally_marker(tally, (const void *)record, cpu);
}
