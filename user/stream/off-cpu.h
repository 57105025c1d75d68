/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Blocked time. The module samples a task as it goes to sleep. This holds that sample back
 * until the task runs again, and then gives it the nanoseconds in between as its period.
 */
#ifndef PMCREAD_STREAM_OFF_CPU_H
#define PMCREAD_STREAM_OFF_CPU_H

#include "info.h"
#include "util/hashmap.h"

/* The caller fills in the first part. */
struct off_cpu {
	unsigned int event; /* its place in the request */
	struct sink sink; /* gets all other records as they are */

	struct hashmap sleepers;
};

void off_cpu_init(struct off_cpu *off_cpu);
/* Its data is an off_cpu. In time order, and with the switches. */
pmc_record_fn off_cpu_feed;
/* Passes on a sample for each task that still sleeps at @time, for its sleep so far. */
void off_cpu_settle(struct off_cpu *off_cpu, uint64_t time);
void off_cpu_free(struct off_cpu *off_cpu);

#endif /* PMCREAD_STREAM_OFF_CPU_H */
