/* SPDX-License-Identifier: GPL-2.0-only */
/* How sampling went: what came, and what was lost on the way. */
#ifndef PMCREAD_STREAM_LOSS_STATS_H
#define PMCREAD_STREAM_LOSS_STATS_H

#include "lib/recording.h"

enum loss {
	LOST_RING_FULL, /* these three are samples */
	LOST_NESTED,
	LOST_GARBLED,
	LOST_TASKS,
	LOST_SWITCHES,
	LOST_EXITS,
	NR_LOSSES
};

struct losses {
	uint64_t of[NR_LOSSES];
};

struct loss_stats {
	uint64_t samples; /* the caller counts these */
	uint64_t stacks_cut, stacks_dropped; /* among those */
	uint64_t throttles, pauses;
	struct losses lost;
	uint32_t marker_flags; /* of any so far */
	struct pmc_cpus taken; /* by their latest markers */

	struct pmc_cpus begun;
	struct losses known[PMC_MAX_CPUS];
};

/* Returns the news. What was lost before a CPU's first marker is none. */
struct losses loss_stats_marker(struct loss_stats *stats, const struct pmc_record_marker *marker,
				int cpu);

/* For those who need no news: takes any record, and counts samples too. */
void loss_stats_record(struct loss_stats *stats, const struct pmc_record *record, int cpu);

static inline void loss_stats_stack(struct loss_stats *stats,
				    const struct pmc_record_sample *sample)
{
	if (sample->flags & PMC_SAMPLE_STACK_CUT)
		++*(sample->flags & PMC_SAMPLE_UNWOUND ? &stats->stacks_cut :
							 &stats->stacks_dropped);
}

static inline bool loss_stats_is_taken(const struct loss_stats *stats, int cpu)
{
	return pmc_cpus_has(&stats->taken, (unsigned int)cpu);
}

bool loss_stats_any(const struct loss_stats *stats);

static inline uint64_t samples_lost(const struct losses *lost)
{
	return lost->of[LOST_RING_FULL] + lost->of[LOST_NESTED] + lost->of[LOST_GARBLED];
}

#endif /* PMCREAD_STREAM_LOSS_STATS_H */
