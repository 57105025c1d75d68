/* SPDX-License-Identifier: GPL-2.0-only */
/* What the numbers in a single record say. */
#ifndef PMCREAD_COUNT_RAW_VALUES_H
#define PMCREAD_COUNT_RAW_VALUES_H

#include "model.h"

const char *mode_name(unsigned int mode);

/* Newer cores have the load's own latency above that of its whole instruction. */
static inline uint64_t load_latency(uint64_t word)
{
	return word >> 32 & 0xffff ? word >> 32 & 0xffff : word & UINT32_MAX;
}

/*
 * An event's count among @values, as in a record of counts. It is never scaled.
 * @taken: some marker so far has said that the PMU was taken.
 */
struct value raw_count(const struct model *model, const struct event *event, const __u64 *values,
		       enum pmc_domain domain, int cpu, bool taken);

#endif /* PMCREAD_COUNT_RAW_VALUES_H */
