/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * libpmcmod: a session with the module, and the records that it streams.
 *
 * Functions that can fail return 0 or a negative errno, and leave a sentence
 * for pmc_error(). Nothing here prints or exits.
 */
#ifndef LIBPMCMOD_H
#define LIBPMCMOD_H

#include <stdbool.h>
#include <stdint.h>

#include "uapi/pmcmod.h"
#include "uapi/pmcmod_stream.h"

#define PMC_MAX_CPUS 8192

struct pmc_session;

/* CPU n is bit n % 8 of byte n / 8. */
struct pmc_cpus {
	uint8_t bits[PMC_MAX_CPUS / 8];
};

/* The structures below mirror the attributes in uapi/pmcmod.h. */
struct pmc_caps {
	enum pmc_pmu_kind kind;
	char name[128];
	uint32_t flags;
	uint64_t counters;
	uint32_t counter_width;
	uint32_t cpu_family;
	uint32_t cpu_model;
	uint32_t missing_events;
	uint32_t cpu_stepping;
};

/* Where the interface has a default, 0 asks for it. */
struct pmc_event_request {
	enum pmc_event_type type;
	uint64_t config;
	uint64_t counters;
	uint32_t modes;
	uint32_t domains;
	uint32_t group;
	uint32_t flags;
	enum pmc_extra extra;
	uint64_t extra_value;
	uint64_t second_config;
	uint32_t period;
	uint32_t frequency;
};

struct pmc_ids {
	const uint32_t *ids;
	unsigned int n;
};

struct pmc_request {
	struct pmc_event_request events[PMC_MAX_EVENTS];
	unsigned int nr_events;
	enum pmc_key key;
	const struct pmc_cpus *cpus;
	uint32_t ring_size;
	struct pmc_ids pids, tids;
	uint32_t exec_pid;
};

struct pmc_grant {
	struct {
		uint32_t domains;
		enum pmc_reason reason;
		uint32_t turns[PMC_NR_DOMAINS];
	} events[PMC_MAX_EVENTS];
	struct pmc_cpus cpus;
	uint32_t ring_size;
	uint32_t lifetime_ring_size;
	uint32_t flags;
	uint32_t nr_turns;
	uint32_t sample_rings;
};

struct pmc_stats {
	uint64_t accounts;
	uint64_t evictions;
	uint64_t unattributed;
	uint64_t lost;
};

/* Returns NULL if memory is short. */
struct pmc_session *pmc_session_new(void);
void pmc_session_free(struct pmc_session *session);
const char *pmc_error(const struct pmc_session *session);

int pmc_open(struct pmc_session *session, struct pmc_caps *caps);
int pmc_start(struct pmc_session *session, const struct pmc_request *request,
	      struct pmc_grant *grant);
int pmc_stop(struct pmc_session *session);
int pmc_flush(struct pmc_session *session, uint64_t *sequence);
int pmc_announce(struct pmc_session *session);
int pmc_get_stats(struct pmc_session *session, struct pmc_stats *stats);

/* For poll(). */
int pmc_fd(const struct pmc_session *session);

/* @cpu is -1 for the lifetime ring. The record is valid during the call. */
typedef void pmc_record_fn(const struct pmc_record *record, int cpu,
			   void *data);

#define PMC_READ_ALL UINT64_MAX

/*
 * Passes on what the rings hold: the lifetime ring, then each CPU's as far as
 * the marker @sequence, then all samples. Known records have been checked for their size.
 */
int pmc_read(struct pmc_session *session, uint64_t sequence, pmc_record_fn *fn,
	     void *data);

/* Lifetime records dropped so far. pmc_announce() makes up for them. */
uint64_t pmc_lost(const struct pmc_session *session);

static inline const __u64 *pmc_values(const struct pmc_record *record)
{
	return (const __u64 *)((const char *)record + record->size) -
	       record->nr_values;
}

static inline bool pmc_cpus_has(const struct pmc_cpus *cpus, unsigned int cpu)
{
	return cpus->bits[cpu / 8] >> cpu % 8 & 1;
}

static inline void pmc_cpus_add(struct pmc_cpus *cpus, unsigned int cpu)
{
	cpus->bits[cpu / 8] |= 1U << cpu % 8;
}

#endif /* LIBPMCMOD_H */
