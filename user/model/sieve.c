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

static uint32_t *set_of(struct sieve *sieve, uint64_t fingerprint)
{
	return sieve->tags[fingerprint >> (64 - SIEVE_SET_BITS)];
}

static bool is_new(struct sieve *sieve, uint64_t fingerprint)
{
	uint32_t tag = (uint32_t)(fingerprint >> (32 - SIEVE_SET_BITS));
	uint32_t *set = set_of(sieve, fingerprint);
	unsigned int matches = 0;

	for (int way = 0; way < SIEVE_WAYS; way++)
		matches += set[way] == tag;
	if (matches)
		return false;
	memmove(set + 1, set, (SIEVE_WAYS - 1) * sizeof(*set));
	*set = tag;
	return true;
}

void sieve_flush(struct sieve *sieve)
{
	const struct sieve_sample *next = sieve->waiting;

	for (; next < sieve->waiting + sieve->nr_waiting; next++)
		if (is_new(sieve, next->fingerprint))
			sieve->sink.fn(&next->sample.header, next->cpu,
				       sieve->sink.data);
	sieve->nr_waiting = 0;
}

static void pass(struct sieve *sieve, const struct pmc_record *record, int cpu)
{
	sieve_flush(sieve);
	sieve->sink.fn(record, cpu, sieve->sink.data);
}

static void take_sample(struct sieve *sieve,
			const struct pmc_record_sample *sample, int cpu)
{
	uint64_t changed = sieve->changed[sample->pid % SIEVE_BUCKETS];
	uint64_t fingerprint = fingerprint_of(sample, changed);
	bool is_late = sample->time <= changed;

	if (!is_late && sample->header.size == sizeof(*sample)) {
		__builtin_prefetch(set_of(sieve, fingerprint));
		sieve->waiting[sieve->nr_waiting++] =
			(struct sieve_sample){ *sample, fingerprint, cpu };
		if (sieve->nr_waiting == SIEVE_WAITING)
			sieve_flush(sieve);
	} else if (is_late || is_new(sieve, fingerprint)) {
		pass(sieve, &sample->header, cpu);
	}
}

void sieve_take(struct sieve *sieve, const struct pmc_record *record, int cpu)
{
	const struct pmc_record_task *task = (const void *)record;
	const struct pmc_record_map *map = (const void *)record;

	switch (record->type) {
	case PMC_RECORD_SAMPLE:
		take_sample(sieve, (const void *)record, cpu);
		return;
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
	pass(sieve, record, cpu);
}
