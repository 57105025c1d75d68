// SPDX-License-Identifier: GPL-2.0-only
/*
 * The side band is read before the samples, so a change is known before the samples
 * that follow it, but for those that come while one drain lasts. A function that is
 * sampled only then, where its process had another before, may go without a name.
 */
#include <string.h>

#include "lib/recording.h"
#include "sieve.h"
#include "util/util.h"

static void change(struct sieve *sieve, uint32_t pid, uint64_t time)
{
	uint64_t *changed = &sieve->changed[pid % SIEVE_BUCKETS];

	*changed = MAX(*changed, time);
}

static uint64_t mix(uint64_t sum, uint64_t word)
{
	return ((sum << 23 | sum >> 41) ^ word) * GOLDEN_RATIO;
}

static uint64_t mix_all(uint64_t sum, const __u64 *words, unsigned int n)
{
	while (n--)
		sum = mix(sum, *words++);
	return sum;
}

static uint64_t fingerprint_of(const struct pmc_record_sample *sample,
			       uint64_t changed)
{
	uint64_t sum = mix(changed, (uint64_t)sample->pid << 32 |
					    sample->flags << 8 | sample->mode);
	struct pmc_sample_values values;

	sum = mix(mix(sum, sample->vm_id), sample->ip);
	if (!sample->header.nr_values)
		return sum;
	pmc_sample_values(sample, &values);
	sum = mix_all(sum, values.kernel_frames, values.nr_kernel_frames);
	return mix_all(sum, values.user_frames, values.nr_user_frames);
}

static bool is_new(struct sieve *sieve, const struct pmc_record_sample *sample)
{
	uint64_t changed = sieve->changed[sample->pid % SIEVE_BUCKETS];
	uint64_t fingerprint = fingerprint_of(sample, changed);
	uint32_t *set = sieve->tags[fingerprint >> (64 - SIEVE_SET_BITS)];
	uint32_t tag = (uint32_t)(fingerprint >> (32 - SIEVE_SET_BITS));
	bool seen = false;

	if (sample->time <= changed)
		return true;
	for (int way = 0; way < SIEVE_WAYS; way++)
		seen |= set[way] == tag;
	if (seen)
		return false;
	memmove(set + 1, set, (SIEVE_WAYS - 1) * sizeof(*set));
	*set = tag;
	return true;
}

bool sieve_passes(struct sieve *sieve, const struct pmc_record *record)
{
	const struct pmc_record_task *task = (const void *)record;
	const struct pmc_record_map *map = (const void *)record;

	switch (record->type) {
	case PMC_RECORD_SAMPLE:
		return is_new(sieve, (const void *)record);
	case PMC_RECORD_FORK:
	case PMC_RECORD_EXEC:
	case PMC_RECORD_TASK:
		if (task->pid == task->tid)
			change(sieve, task->pid, task->time);
		break;
	case PMC_RECORD_MAP:
		change(sieve, map->pid, map->time);
		break;
	case PMC_RECORD_MODULE:
		for (uint32_t pid = 0; pid < SIEVE_BUCKETS; pid++)
			change(sieve, pid, pmc_time(record));
		break;
	}
	return true;
}
