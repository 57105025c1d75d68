// SPDX-License-Identifier: GPL-2.0-only
/*
 * The layouts of PEBS records. Pure logic, which the unit tests compile for user
 * space. Places are in words of 8 bytes.
 */
#include <linux/string.h>

#include "x86.h"

/* Formats 1 to 3: each adds to the one before. */
enum {
	FIXED_IP = 1,
	FIXED_COUNTERS = PMC_NR_REGISTERS,
	FIXED_MEMORY,
	FIXED_EVENTING_IP = FIXED_MEMORY + 3,
	FIXED_TSC = FIXED_EVENTING_IP + 2,
};

/* From format 4: these, and then the groups that the first word names. */
enum {
	ADAPTIVE_LAYOUT,
	ADAPTIVE_EVENTING_IP,
	ADAPTIVE_COUNTERS,
	ADAPTIVE_TSC,
	ADAPTIVE_GROUPS,
};

#define GROUP_MEMORY	BIT_ULL(0)
#define GROUP_REGISTERS	BIT_ULL(1)
#define GROUP_BITS	0xffffffULL
#define MEMORY_WORDS	4
#define SIZE_SHIFT	48
#define LAYOUT_BITS	(~0ULL << SIZE_SHIFT | GROUP_BITS)

/* The groups that the batched samplers of @plan need between them. */
u64 pmc_pebs_groups(const struct pmc_plan *plan)
{
	unsigned int flags = 0, i;

	for (i = 0; i < plan->nr_batched; i++)
		flags |= pmc_batched(plan)[i].flags;
	return (flags & PMC_EVENT_F_MEMORY ? GROUP_MEMORY : 0) |
	       (flags & PMC_EVENT_F_REGISTERS ? GROUP_REGISTERS : 0);
}

unsigned int pmc_pebs_size(unsigned int format, u64 groups)
{
	unsigned int words = FIXED_EVENTING_IP;

	if (format >= PEBS_ADAPTIVE)
		words = ADAPTIVE_GROUPS + (groups & GROUP_MEMORY ? MEMORY_WORDS : 0) +
			(groups & GROUP_REGISTERS ? PMC_NR_REGISTERS : 0);
	else if (format >= PEBS_EXACT)
		words = FIXED_TSC + (format >= PEBS_TIMED);
	return words * sizeof(u64);
}

static u8 mode_of(u64 ip)
{
	return (s64)ip < 0 ? PMC_SAMPLE_KERNEL : PMC_SAMPLE_USER;
}

/*
 * From Sapphire Rapids on, the word begins with the whole instruction's latency,
 * and has the load's in bits 47:32. Earlier CPUs leave those clear.
 */
static u32 latency_of(u64 word)
{
	return (u16)(word >> 32) ?: (u32)word;
}

/* An address of 0 means that the event has none. */
static void decode_memory(const u64 *words, struct pmc_sample_data *sdata)
{
	sdata->address = words[0];
	sdata->source = words[1];
	sdata->latency = latency_of(words[2]);
	sdata->has |= PMC_SAMPLE_HAS_SOURCE | PMC_SAMPLE_HAS_LATENCY |
		      (sdata->address ? PMC_SAMPLE_HAS_ADDRESS : 0);
}

/* These have ax, bx, cx, dx, si, di, bp and sp in that order. */
static void decode_fixed(unsigned int format, const u64 *words, struct pebs_record *record,
			 struct pmc_sample_data *sdata)
{
	static const u8 places[PMC_NR_REGISTERS] = {
		0, 1, 2, 4, 5, 3, 9, 8, 6, 7, 10, 11, 12, 13, 14, 15, 16, 17
	};
	unsigned int i;

	sdata->ip = words[format >= PEBS_EXACT ? FIXED_EVENTING_IP : FIXED_IP];
	record->counters = words[FIXED_COUNTERS];
	record->tsc = format >= PEBS_TIMED ? words[FIXED_TSC] : 0;
	decode_memory(&words[FIXED_MEMORY], sdata);
	for (i = 0; i < PMC_NR_REGISTERS; i++)
		sdata->registers[i] = words[places[i]];
	sdata->has |= PMC_SAMPLE_HAS_REGISTERS;
}

static void decode_adaptive(u64 groups, const u64 *words, struct pebs_record *record,
			    struct pmc_sample_data *sdata)
{
	sdata->ip = words[ADAPTIVE_EVENTING_IP];
	record->counters = words[ADAPTIVE_COUNTERS];
	record->tsc = words[ADAPTIVE_TSC];
	words += ADAPTIVE_GROUPS;
	if (groups & GROUP_MEMORY) {
		decode_memory(words, sdata);
		words += MEMORY_WORDS;
	}
	if (groups & GROUP_REGISTERS) {
		memcpy(sdata->registers, words, sizeof(sdata->registers));
		sdata->has |= PMC_SAMPLE_HAS_REGISTERS;
	}
}

/**
 * pmc_pebs_decode() - read one record
 * @format: from 1 to PEBS_LAST_FORMAT
 * @words: the record
 * @room: the bytes from there to the end of what the CPU has written
 * @record: receives its size, counters and time
 * @sdata: receives all else but the age
 *
 * Return: false if it is cut short, or has a layout that was never asked for.
 */
bool pmc_pebs_decode(unsigned int format, const u64 *words, unsigned int room,
		     struct pebs_record *record, struct pmc_sample_data *sdata)
{
	bool adaptive = format >= PEBS_ADAPTIVE;
	u64 groups;

	if (room < pmc_pebs_size(format, 0))
		return false;
	groups = adaptive ? words[ADAPTIVE_LAYOUT] & GROUP_BITS : 0;
	record->size = pmc_pebs_size(format, groups);
	if (record->size > room || groups & ~(GROUP_MEMORY | GROUP_REGISTERS) ||
	    (adaptive && words[ADAPTIVE_LAYOUT] >> SIZE_SHIFT != record->size))
		return false;

	sdata->has = PMC_SAMPLE_HAS_RAW;
	sdata->raw = words;
	sdata->nr_raw = record->size / sizeof(*words);
	if (adaptive)
		decode_adaptive(groups, words, record, sdata);
	else
		decode_fixed(format, words, record, sdata);
	sdata->flags = format >= PEBS_EXACT ? PMC_SAMPLE_EXACT : PMC_SAMPLE_NEXT;
	sdata->mode = mode_of(sdata->ip);
	return true;
}

/* @memory is NULL if the record has no such group. */
static inline void decode_sample(struct pmc_batch_sample *entry, u64 ip, u64 age, const u64 *memory)
{
	entry->age = age;
	entry->ip = ip;
	entry->mode = mode_of(ip);
	entry->address = memory ? memory[0] : 0;
	entry->source = memory ? memory[1] : 0;
	entry->latency = memory ? latency_of(memory[2]) : 0;
}

static inline size_t decode_adaptive_fast(bool memory, const u64 *words,
					  const struct pebs_clock *clock,
					  struct pmc_batch_sample *batch, size_t n)
{
	const u64 stride = ADAPTIVE_GROUPS + (memory ? MEMORY_WORDS : 0);
	const u64 layout = stride * sizeof(*words) << SIZE_SHIFT | (memory ? GROUP_MEMORY : 0);
	struct pmc_batch_sample *entry = batch;

	for (; entry < batch + n && (words[ADAPTIVE_LAYOUT] & LAYOUT_BITS) == layout;
	     words += stride)
		decode_sample(entry++, words[ADAPTIVE_EVENTING_IP],
			      pmc_pebs_age(clock, words[ADAPTIVE_TSC]),
			      memory ? &words[ADAPTIVE_GROUPS] : NULL);
	return entry - batch;
}

/**
 * pmc_pebs_decode_fast() - read many records
 * @format: from PEBS_TIMED on
 * @groups: those that were asked for; not the registers
 * @words: the first record
 * @clock: for their ages
 * @batch: receives them
 * @n: how many whole records of that size there are
 *
 * Return: how many it has read; fewer if one has another layout.
 */
size_t pmc_pebs_decode_fast(unsigned int format, u64 groups, const u64 *words,
			    struct pebs_clock clock, struct pmc_batch_sample *batch, size_t n)
{
	size_t i;

	/* Each gets a loop of its own. */
	if (format >= PEBS_ADAPTIVE)
		return groups ? decode_adaptive_fast(true, words, &clock, batch, n) :
				decode_adaptive_fast(false, words, &clock, batch, n);
	for (i = 0; i < n; i++, words += FIXED_TSC + 1)
		decode_sample(&batch[i], words[FIXED_EVENTING_IP],
			      pmc_pebs_age(&clock, words[FIXED_TSC]), &words[FIXED_MEMORY]);
	return n;
}
