// SPDX-License-Identifier: GPL-2.0-only
/*
 * The sideband is read before the samples, so a change is known before the samples
 * that follow it, but for those that come while one drain lasts. A function that is
 * sampled only then, where its process had another before, may go without a name.
 */
#include <string.h>

#include "lib/recording.h"
#include "sample-dedup.h"
#include "util/util.h"

static void change(struct sample_dedup *dedup, uint32_t pid, uint64_t time)
{
	uint64_t *changed = &dedup->changed[pid % DEDUP_BUCKETS];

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

static uint64_t last_change(const struct sample_dedup *dedup,
			    const struct pmc_record_sample *sample)
{
	return dedup->changed[sample->pid % DEDUP_BUCKETS];
}

static uint64_t bare_fingerprint(const struct sample_dedup *dedup,
				 const struct pmc_record_sample *sample)
{
	uint64_t sum = mix(last_change(dedup, sample),
			   (uint64_t)sample->pid << 32 | sample->flags << 8 | sample->mode);

	return mix(mix(sum, sample->vm_id), sample->ip);
}

static uint64_t fingerprint_of(const struct sample_dedup *dedup,
			       const struct pmc_record_sample *sample)
{
	uint64_t sum = bare_fingerprint(dedup, sample);
	struct pmc_sample_values values;

	pmc_sample_values(sample, &values);
	sum = mix_all(sum, values.kernel_frames, values.nr_kernel_frames);
	return mix_all(sum, values.user_frames, values.nr_user_frames);
}

static uint32_t *set_of(struct sample_dedup *dedup, uint64_t fingerprint)
{
	return dedup->tags[fingerprint >> (64 - DEDUP_SET_BITS)];
}

static inline bool is_new(struct sample_dedup *dedup, uint64_t fingerprint)
{
	uint32_t tag = (uint32_t)(fingerprint >> (32 - DEDUP_SET_BITS));
	uint32_t *set = set_of(dedup, fingerprint);
	unsigned int matches = 0;

	for (int way = 0; way < DEDUP_WAYS; way++)
		matches += set[way] == tag;
	if (matches)
		return false;
	memmove(set + 1, set, (DEDUP_WAYS - 1) * sizeof(*set));
	*set = tag;
	return true;
}

static inline void sift(struct sample_dedup *dedup, const struct pmc_record_sample *sample,
			uint64_t fingerprint, int cpu)
{
	if (sample->time <= last_change(dedup, sample) || is_new(dedup, fingerprint))
		dedup->sink.fn(&sample->header, cpu, dedup->sink.data);
}

/* Writing the file empties the CPU's caches, so all the tags are sent for first. */
void dedup_take_batch(struct sample_dedup *dedup, const struct pmc_record_sample *samples, size_t n,
		      int cpu)
{
	uint64_t fingerprints[PMC_MAX_BATCH];

	for (size_t i = 0; i < n; i++) {
		fingerprints[i] = bare_fingerprint(dedup, &samples[i]);
		__builtin_prefetch(set_of(dedup, fingerprints[i]));
	}
	for (size_t i = 0; i < n; i++)
		sift(dedup, &samples[i], fingerprints[i], cpu);
}

void dedup_expect(struct sample_dedup *dedup, const struct pmc_record_map *map)
{
	change(dedup, map->pid, map->time);
}

/* The inspector has sent them. */
static bool has_own_names(const struct pmc_record_sample *sample)
{
	const struct pmc_guest_task *task = pmc_sample_guest_task(sample);

	return task && task->process.kernel && !(task->process.flags & PMC_GUEST_UNNAMED);
}

void dedup_take(struct sample_dedup *dedup, const struct pmc_record *record, int cpu)
{
	const struct pmc_record_sample *sample = (const void *)record;
	const struct pmc_record_task *task = (const void *)record;
	const struct pmc_record_map *map = (const void *)record;

	switch (record->type) {
	case PMC_RECORD_SAMPLE:
		if (!has_own_names(sample))
			sift(dedup, sample, fingerprint_of(dedup, sample), cpu);
		return;
	case PMC_RECORD_FORK:
	case PMC_RECORD_EXEC:
	case PMC_RECORD_TASK:
		if (task->pid == task->tid)
			change(dedup, task->pid, task->time);
		break;
	case PMC_RECORD_MAP:
		change(dedup, map->pid, map->time);
		break;
	case PMC_RECORD_MODULE:
		for (uint32_t pid = 0; pid < DEDUP_BUCKETS; pid++)
			change(dedup, pid, pmc_time(record));
		break;
	}
	dedup->sink.fn(record, cpu, dedup->sink.data);
}
