/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A stand-in for the module, so that the collector can be timed natively on any machine.
 * It takes the place of libpmcmod's session and netlink calls, and fills rings in memory.
 * All else in the program is pmcread. Its own time is left out of what it prints.
 */
#ifndef BENCH_STAND_IN_H
#define BENCH_STAND_IN_H

#include "lib/pmcmod.h"

enum ring_id {
	RING_LIFETIMES,
	RING_COUNTS,
	RING_SAMPLES,
	NR_RINGS
};

/* What the made-up host does. */
struct scenario {
	const char *unit;
	void (*start)(const struct pmc_request *request);
	/* Each returns the units of work that it has put in the rings. */
	uint64_t (*before_drain)(void);
	uint64_t (*before_flush)(void);
	uint64_t (*read_vms)(void);
	uint64_t warm_up, length; /* in those units */
};

extern const struct scenario sampled_host, host_of_vms;

void post(enum ring_id id, const struct pmc_record *record);
/* The same count for each event. */
void post_counts(const struct pmc_owner *owner, uint64_t count);

#endif /* BENCH_STAND_IN_H */
