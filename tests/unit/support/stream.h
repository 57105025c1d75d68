/* SPDX-License-Identifier: GPL-2.0-only */
/* Plays the module's part for a model of two CPUs, each with a cache of its own. */
#ifndef UNIT_STREAM_H
#define UNIT_STREAM_H

#include "count/report.h"
#include "lists.h"

/* The values of stream_begin(); the last two are implicit. */
enum {
	CYCLES,
	INSTRUCTIONS,
	MISSES,
	CLOCK,
	EXITS,
};

#define MAX_VALUES 24
#define VALUES(...) ((const uint64_t[MAX_VALUES]){ __VA_ARGS__ })

extern struct model model;
extern struct topology topology;
/* For the model to come. */
extern struct vm_needs stream_needs;

/* For VMs, with the default events. */
void stream_begin(void);
/* With the events in the list, once they have been granted. */
void stream_begin_by(enum grouping grouping);
/* Ids 100 apart share a process. No @name: the process is gone. */
void stream_vm(uint64_t id, const char *name);
void stream_vm_end(uint64_t id);
void stream_counts(int cpu, struct pmc_owner owner, const uint64_t *values);
void stream_drop_counts(int cpu, const uint64_t *values);
/* A second passes. The flags are CPU 1's. Returns whether the interval closed. */
bool stream_flush(uint32_t flags);

/* Valid until the next call. */
struct report *stream_report(enum span span, bool per_vcpu);
struct value stream_value(enum span span, size_t row, int event, enum pmc_domain domain);

struct pmc_owner guest_of(uint64_t vm, uint32_t tid, uint32_t vcpu);
struct pmc_owner thread_of(uint64_t vm, uint32_t tid, uint32_t vcpu);

#define assert_guest(span, row, event, number, expected)                    \
	do {                                                                \
		struct value v = stream_value(span, row, event, PMC_GUEST); \
                                                                            \
		ck_assert_int_eq(v.quality.state, expected);                \
		ck_assert_uint_eq(v.n, number);                             \
	} while (0)

#endif /* UNIT_STREAM_H */
