/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Holds back samples that are in the same places as an earlier one, as most are. It
 * needs no time order and keeps no record, but it forgets, and so lets some repeats pass.
 */
#ifndef PMCREAD_SIEVE_H
#define PMCREAD_SIEVE_H

#include "info.h"

#define SIEVE_BUCKETS 1024
#define SIEVE_SET_BITS 14
#define SIEVE_WAYS 4

#define SIEVE_WAITING 16

struct sieve_sample {
	struct pmc_record_sample sample;
	uint64_t fingerprint;
	int cpu;
};

/* All zero at first, but for the sink. */
struct sieve {
	struct sink sink;
	/* Writing the file empties the CPU's caches, so samples wait here for their tags. */
	struct sieve_sample waiting[SIEVE_WAITING];
	unsigned int nr_waiting;
	/* When addresses last changed their meaning for the pids with this remainder. */
	uint64_t changed[SIEVE_BUCKETS];
	uint32_t tags[1 << SIEVE_SET_BITS][SIEVE_WAYS]; /* newest first */
};

/* Takes every record, in the order of the rings, and keeps that. All but samples pass. */
void sieve_take(struct sieve *sieve, const struct pmc_record *record, int cpu);
void sieve_flush(struct sieve *sieve);

#endif /* PMCREAD_SIEVE_H */
