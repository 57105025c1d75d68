/* SPDX-License-Identifier: GPL-2.0-only */
/* Where a sample's data came from, in perf's words. */
#ifndef PMCREAD_STREAM_DATA_SOURCE_H
#define PMCREAD_STREAM_DATA_SOURCE_H

#include "events/cpu.h"

/* A union perf_mem_data_src. @source is the sample's, or NULL if it has none. */
uint64_t perf_data_source(const struct cpu *cpu, const __u64 *source);

#endif /* PMCREAD_STREAM_DATA_SOURCE_H */
