/* SPDX-License-Identifier: GPL-2.0-only */
/* The tasks of a stream and their address spaces, as of its latest record. */
#ifndef PMCREAD_SYMBOL_MAPS_H
#define PMCREAD_SYMBOL_MAPS_H

#include "dso.h"
#include "util/range-map.h"

#define COMM_SIZE 16
/* The sampled address, and its callers. */
#define MAX_DEPTH (1 + PMC_MAX_UNWOUND_FRAMES)
/* In a mapping: whichever process has it, that one's own code. */
#define OWN_JIT HASHMAP_NONE

struct process {
	uint32_t key; /* its pid */
	uint32_t serial; /* from 1; another for each use of a pid */
	uint64_t start_time; /* 0 while it is not known */
	uint64_t born; /* when it got its memory */
	uint64_t ended; /* or was last sampled after that; 0 while it lives */
	uint32_t jit; /* its DSO, or 0 while it has none */
	struct pmc_code_maker maker;
	uint32_t tmp; /* as in a DSO */
	struct range_map mappings; /* their values are DSOs */
};

struct guest_maps {
	struct hashmap unmapped, spaces;
};

struct maps {
	struct dsos dsos;
	uint64_t realtime; /* what CLOCK_REALTIME is ahead of the records' time */
	bool power;

	struct hashmap processes, threads;
	struct guest_maps guests;
	uint32_t serials;
	struct range_map modules;
	uint64_t pruned; /* when those that had ended were last dropped */
	uint64_t swept; /* what that was at the last sweep */
	uint32_t sweeps;
};

void maps_init(struct maps *maps);
void maps_free(struct maps *maps);

/* Takes any record, in time order. */
void maps_feed(struct maps *maps, const struct pmc_record *record);

/*
 * For a stream with no end. When one is due, the caller marks the DSOs that it needs,
 * and the sweep drops all others that nothing maps any more.
 */
static inline bool maps_sweep_is_due(const struct maps *maps)
{
	return maps->swept != maps->pruned;
}

void maps_sweep(struct maps *maps);

/* Valid until the next call. Any record may be the first to mention one. */
struct process *maps_process(struct maps *maps, uint32_t pid);
/* The same, and it keeps one that has ended for as long as it has samples. */
struct process *maps_process_of(struct maps *maps, const struct pmc_record_sample *sample);
/* NULL if it is not known. It has its NUL, and zeros after that. */
const char *maps_comm(const struct maps *maps, uint32_t tid);
/* The DSO that has this address of the host's kernel. */
uint32_t maps_kernel_dso(const struct maps *maps, uint64_t address);
/* Where it was, and with @stack its callers from the innermost. Returns how many. */
unsigned int maps_resolve_stack(struct maps *maps, const struct pmc_record_sample *sample,
				bool stack, struct dso_offset places[MAX_DEPTH]);

static inline bool is_guest_sample(const struct pmc_record_sample *sample)
{
	return sample->mode >= PMC_SAMPLE_GUEST_USER;
}

/* guest-maps.c, for maps.c */
void guest_maps_init(struct guest_maps *guests);
void guest_maps_free(struct guest_maps *guests);
void guest_maps_feed(struct guest_maps *guests, struct dsos *dsos,
		     const struct pmc_record_guest_map *map);
/* Drops the processes that have had no mapping since then. */
void guest_maps_prune(struct guest_maps *guests, uint64_t since);
/* Marks the DSOs that it needs. */
void guest_maps_sweep(struct guest_maps *guests, struct dsos *dsos);
/* Of the sample itself or of a frame, which may be in another @mode. */
struct dso_offset guest_maps_resolve(struct guest_maps *guests, struct dsos *dsos,
				     const struct pmc_record_sample *sample, uint8_t mode,
				     uint64_t address);

#endif /* PMCREAD_SYMBOL_MAPS_H */
