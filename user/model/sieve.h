/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Holds back samples that are in the same places as an earlier one, as most are. It
 * needs no time order and keeps no record, but it forgets, and so lets some repeats pass.
 */
#ifndef PMCREAD_SIEVE_H
#define PMCREAD_SIEVE_H

#include "lib/pmcmod.h"

#define SIEVE_BUCKETS 1024
#define SIEVE_SET_BITS 14
#define SIEVE_WAYS 4

/* All zero at first. */
struct sieve {
	/* When addresses last changed their meaning for the pids with this remainder. */
	uint64_t changed[SIEVE_BUCKETS];
	uint32_t tags[1 << SIEVE_SET_BITS][SIEVE_WAYS]; /* newest first */
};

/* Takes every record, in the order of the rings. All but samples pass. */
bool sieve_passes(struct sieve *sieve, const struct pmc_record *record);

#endif /* PMCREAD_SIEVE_H */
