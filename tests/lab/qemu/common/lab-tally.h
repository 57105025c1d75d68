/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What the lab's PMU models count; docs/dev/lab.md defines it.
 *
 * Translated code only adds to free-running tallies. Counters catch up with
 * those lazily: before a register access, and when a counter may be about to
 * overflow. Only the thread of the CPU that owns a model touches it.
 */
#ifndef LAB_TALLY_H
#define LAB_TALLY_H

#include <stdbool.h>
#include <stdint.h>

#include "lab-profile.h"

/* A mode is a combination of these bits; 0 is the host's kernel. */
#define LAB_MODE_USER 1
#define LAB_MODE_GUEST 2
#define LAB_NR_MODES 4

/* Of a floating-point instruction; in the order of Intel's unit masks. */
enum lab_shape {
	LAB_SCALAR_DOUBLE,
	LAB_SCALAR_SINGLE,
	LAB_128_DOUBLE,
	LAB_128_SINGLE,
	LAB_256_DOUBLE,
	LAB_256_SINGLE,
	LAB_NR_SHAPES
};

enum lab_tally {
	LAB_INSTRUCTIONS,
	LAB_BRANCHES,
	LAB_BRANCH_MISSES,
	LAB_LLC_MISSES,
	LAB_LLC_HITS,
	/* Floating point: an enum lab_shape each, plain and then fused. */
	LAB_FP,
	LAB_FMA = LAB_FP + LAB_NR_SHAPES,
	LAB_NR_TALLIES = LAB_FMA + LAB_NR_SHAPES
};

/* An event is a sum of tallies, with these weights. */
/* clang-format off */
#define WEIGH_INSTRUCTIONS	{ [LAB_INSTRUCTIONS] = 1 }
#define WEIGH_CYCLES		{ [LAB_INSTRUCTIONS] = 2, [LAB_LLC_MISSES] = 100 }
#define WEIGH_REF_CYCLES	{ [LAB_INSTRUCTIONS] = 3 }
#define WEIGH_SLOTS		{ [LAB_INSTRUCTIONS] = 8, [LAB_LLC_MISSES] = 400 }
#define WEIGH_ISSUED		{ [LAB_INSTRUCTIONS] = 1, [LAB_BRANCH_MISSES] = 1 }
#define WEIGH_BRANCHES		{ [LAB_BRANCHES] = 1 }
#define WEIGH_BRANCH_MISSES	{ [LAB_BRANCH_MISSES] = 1 }
#define WEIGH_LLC_MISSES	{ [LAB_LLC_MISSES] = 1 }
#define WEIGH_LLC_HITS		{ [LAB_LLC_HITS] = 1 }
#define WEIGH_LLC_REFERENCES	{ [LAB_LLC_MISSES] = 1, [LAB_LLC_HITS] = 1 }
#define WEIGH_FRONTEND_STALLS	{ [LAB_BRANCH_MISSES] = 1 }
#define WEIGH_BACKEND_STALLS	{ [LAB_LLC_MISSES] = 100 }
/* clang-format on */

/* Registers of the lab alone, through which tests see the model's own view. */
#define LAB_REG_FAULTS 0x4c414200 /* LAB_FAULT_*, writable */
#define LAB_REG_READS 0x4c414201 /* PMU register reads so far */
#define LAB_REG_WRITES 0x4c414202 /* PMU register writes so far */
#define LAB_REG_NMI_DELAY 0x4c414203 /* instructions; writable; x86 */
#define LAB_REG_RECORDS 0x4c414204 /* PEBS records written so far */
#define LAB_REG_TALLY 0x4c414280 /* + 32 * mode + enum lab_tally */
#define LAB_REG_RUN 0x4c414240 /* + counter: events since it was enabled; x86 */

/* Ways in which hypervisors break a virtual PMU; x86. */
#define LAB_FAULT_GARBAGE 1 /* 2^32 - 2 instructions a read, and no cycles */
#define LAB_FAULT_DEAF 2 /* registers read as zero and drop writes */
#define LAB_FAULT_NO_FILTER 4 /* GuestOnly and HostOnly have no effect */

struct lab_tallies {
	/* Written by translated code. */
	uint64_t now[LAB_NR_MODES][LAB_NR_TALLIES];
	int64_t budget; /* instructions that cannot cause an overflow */
	int64_t access_budget; /* likewise hits and misses; one more uses up the budget */
	uint64_t access_ip, access_address; /* of the latest hit or miss */

	uint64_t applied[LAB_NR_MODES][LAB_NR_TALLIES];
	uint64_t reads, writes;
	struct lab_profile profile;
};

/* Gives what a mode has tallied since the last call, if anything. */
static inline bool lab_take_fresh(struct lab_tallies *tallies, unsigned int mode, uint64_t *fresh)
{
	/* An access that faults takes back an instruction that was applied. */
	if (tallies->now[mode][LAB_INSTRUCTIONS] <= tallies->applied[mode][LAB_INSTRUCTIONS])
		return false;

	for (int i = 0; i < LAB_NR_TALLIES; i++) {
		fresh[i] = tallies->now[mode][i] - tallies->applied[mode][i];
		tallies->applied[mode][i] = tallies->now[mode][i];
	}
	return true;
}

static inline uint64_t lab_weigh(const unsigned int *weights, const uint64_t *fresh)
{
	uint64_t events = 0;

	for (int i = 0; i < LAB_NR_TALLIES; i++)
		events += weights[i] * fresh[i];
	return events;
}

/* No instruction adds more to a counter than the sum of its weights. */
static inline uint64_t lab_most(const unsigned int *weights)
{
	uint64_t most = 0;

	for (int i = 0; i < LAB_NR_TALLIES; i++)
		most += weights[i];
	return most;
}

/* Whether nothing but hits and misses adds to a counter. */
static inline bool lab_counts_accesses(const unsigned int *weights)
{
	return weights[LAB_LLC_MISSES] + weights[LAB_LLC_HITS] == lab_most(weights);
}

/*
 * For a counter with @room for so many events. One that samples a rare miss is always
 * about to overflow, and a look at every block would make the CPU sixty times as slow.
 */
static inline void lab_limit_budget(struct lab_tallies *tallies, const unsigned int *weights,
				    uint64_t room)
{
	int64_t *budget = lab_counts_accesses(weights) ? &tallies->access_budget : &tallies->budget;
	int64_t safe = (int64_t)(room / lab_most(weights));

	if (safe < *budget)
		*budget = safe;
}

static inline bool lab_read_tallies(struct lab_tallies *tallies, uint32_t reg, uint64_t *val)
{
	uint32_t tally = reg - LAB_REG_TALLY;

	if (reg == LAB_REG_READS)
		*val = tallies->reads;
	else if (reg == LAB_REG_WRITES)
		*val = tallies->writes;
	else if (tally / 32 < LAB_NR_MODES && tally % 32 < LAB_NR_TALLIES)
		*val = tallies->now[tally / 32][tally % 32];
	else
		return lab_read_profile(&tallies->profile, reg, val);
	return true;
}

#endif /* LAB_TALLY_H */
