/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * libpmcmod: a session with the module, and the records that it streams.
 * recording.h keeps them in files.
 *
 * Functions that can fail return 0 or a negative errno, and leave a sentence
 * for pmc_error(). Nothing here prints or exits.
 */
#ifndef LIBPMCMOD_H
#define LIBPMCMOD_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "uapi/pmcmod.h"
#include "uapi/pmcmod_stream.h"

#ifdef __cplusplus
extern "C" {
#endif

#define PMC_MAX_CPUS 8192

struct pmc_session;

/* CPU n is bit n % 8 of byte n / 8. */
struct pmc_cpus {
	uint8_t bits[PMC_MAX_CPUS / 8];
};

/*
 * The structures below mirror the attributes in uapi/pmcmod.h. They grow into
 * their reserved fields, which callers leave at zero.
 */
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
	enum pmc_precision precision;
	uint32_t pebs_format;
	char why_imprecise[256];
	uint64_t reserved[16];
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
	uint64_t reserved[4];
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
	uint32_t side_band;
	enum pmc_pmu_mode pmu_mode;
	uint32_t may_wait;
	uint32_t online_rings;
	uint32_t stack_copy;
	uint32_t sample_ring_size;
	uint32_t reserved[29];
};

struct pmc_grant {
	struct {
		uint32_t domains;
		enum pmc_reason reason;
		uint32_t turns[PMC_NR_DOMAINS];
		uint32_t reserved[4];
	} events[PMC_MAX_EVENTS];
	struct pmc_cpus cpus;
	uint32_t ring_size;
	uint32_t lifetime_ring_size;
	uint32_t flags;
	uint32_t nr_turns;
	uint32_t sample_rings;
	uint32_t side_band;
	uint32_t side_rings;
	char why_shared[320];
	uint64_t reserved[16];
};

struct pmc_stats {
	uint64_t accounts;
	uint64_t evictions;
	uint64_t unattributed;
	uint64_t lost;
	uint64_t reserved[12];
};

/* A session that runs, in any process. */
struct pmc_session_info {
	uint32_t pid;
	char comm[16];
	enum pmc_pmu_mode pmu_mode;
	uint32_t marker_flags;
	uint32_t reserved[9];
};

/* The caller fills in the first part. */
struct pmc_inspection {
	uint64_t vm_id;
	struct pmc_guest_layout layout;
	int vmm_memory; /* stays the caller's; -1 ends the inspection */

	int guest_memory; /* is the caller's to close; or -1 */
	uint64_t address_spaces[PMC_MAX_ADDRESS_SPACES]; /* 0 where there is none */
	uint64_t reserved[8];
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
/* Start with *@cursor at 0. Until it is 0 again, read the rings and repeat the call. */
int pmc_read_vms(struct pmc_session *session, uint32_t *cursor);
int pmc_read_memory(struct pmc_session *session, struct pmc_ids pids);
int pmc_inspect(struct pmc_session *session, struct pmc_inspection *inspection);
int pmc_get_stats(struct pmc_session *session, struct pmc_stats *stats);
/* Gives those of all processes, the oldest first, and their number in @n. */
int pmc_get_sessions(struct pmc_session *session,
		     struct pmc_session_info sessions[PMC_MAX_SESSIONS], unsigned int *n);

/* For poll(). */
int pmc_fd(const struct pmc_session *session);

/* @cpu is -1 for the lifetime ring. The record is valid during the call. */
typedef void pmc_record_fn(const struct pmc_record *record, int cpu, void *data);

#define PMC_READ_ALL UINT64_MAX

/*
 * Passes on what the rings hold: the lifetime ring, then each CPU's as far as
 * the marker @sequence, then the sideband and all samples. Every record is sound.
 */
int pmc_read(struct pmc_session *session, uint64_t sequence, pmc_record_fn *fn, void *data);

/* Lifetime records dropped so far. pmc_announce() makes up for them. */
uint64_t pmc_lost(const struct pmc_session *session);

/* Whether it holds all that its type has. Its header and size must be readable. */
bool pmc_record_is_sound(const struct pmc_record *record);

/* A sound sample's values. What it does not have is NULL. */
struct pmc_sample_values {
	const __u64 *address, *source, *latency;
	const __u64 *registers; /* PMC_NR_REGISTERS */
	const __u64 *raw, *kernel_frames, *user_frames;
	unsigned int nr_raw, nr_kernel_frames, nr_user_frames;
	const struct pmc_user_stack *stack; /* its bytes follow it */
	uint64_t stack_size; /* of those */
	const struct pmc_guest_stack *guest_stack; /* likewise */
	uint64_t reserved[5];
};

void pmc_sample_values(const struct pmc_record_sample *sample, struct pmc_sample_values *values);

static inline uint64_t pmc_time(const struct pmc_record *record)
{
	return *(const __u64 *)(record + 1);
}

/* Of all but its values. */
static inline size_t pmc_fixed_size(const struct pmc_record *record)
{
	return record->size - record->nr_values * sizeof(__u64);
}

static inline const __u64 *pmc_values(const struct pmc_record *record)
{
	return (const __u64 *)((const char *)record + record->size) - record->nr_values;
}

/* Of a sound sample. These are NULL unless it is a guest's, and has that part. */
static inline const struct pmc_guest_sample *
pmc_sample_guest(const struct pmc_record_sample *sample)
{
	const struct pmc_guest_sample *guest = (const struct pmc_guest_sample *)(sample + 1);

	return sample->mode >= PMC_SAMPLE_GUEST_USER &&
			       pmc_fixed_size(&sample->header) >= sizeof(*sample) + sizeof(*guest) ?
		       guest :
		       NULL;
}

static inline const struct pmc_guest_task *
pmc_sample_guest_task(const struct pmc_record_sample *sample)
{
	const struct pmc_guest_sample *guest = pmc_sample_guest(sample);

	if (!guest || pmc_fixed_size(&sample->header) <
			      sizeof(*sample) + sizeof(*guest) + sizeof(struct pmc_guest_task))
		return NULL;
	return (const struct pmc_guest_task *)(guest + 1);
}

/* Of a sound record whose values are text. */
static inline const char *pmc_text(const struct pmc_record *record)
{
	return (const char *)pmc_values(record);
}

static inline bool pmc_cpus_has(const struct pmc_cpus *cpus, unsigned int cpu)
{
	return cpus->bits[cpu / 8] >> cpu % 8 & 1;
}

static inline void pmc_cpus_add(struct pmc_cpus *cpus, unsigned int cpu)
{
	cpus->bits[cpu / 8] |= 1U << cpu % 8;
}

#ifdef __cplusplus
}
#endif

#endif /* LIBPMCMOD_H */
