/* SPDX-License-Identifier: GPL-2.0-only */
/* Plays the module's part for a model: two CPUs, and the default events. */
#ifndef UNIT_STREAM_H
#define UNIT_STREAM_H

#include "model/report.h"

/* The last two are implicit. */
enum {
	CYCLES,
	INSTRUCTIONS,
	MISSES,
	CLOCK,
	EXITS,
	NR_VALUES
};

#define VALUES(...) ((const uint64_t[NR_VALUES]){ __VA_ARGS__ })

extern struct model model;

void stream_begin(void);
/* Ids 100 apart share a process. No @name: the process is gone. */
void stream_vm(uint64_t id, const char *name);
void stream_vm_end(uint64_t id);
void stream_counts(int cpu, struct pmc_owner owner, const uint64_t *values);
void stream_drop_counts(int cpu, const uint64_t *values);
/* A second passes. The flags are CPU 1's. Returns whether the interval closed. */
bool stream_flush(uint32_t flags);

/* Valid until the next call. */
const struct report *stream_report(enum span span, bool per_vcpu);

struct pmc_owner guest_of(uint64_t vm, uint32_t tid, uint32_t vcpu);
struct pmc_owner thread_of(uint64_t vm, uint32_t tid, uint32_t vcpu);

#endif /* UNIT_STREAM_H */
