// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>

#include "parser.h"
#include "unwind.h"
#include "unwinder.h"

/* It stays in the cache on its way. */
#define BATCH_SIZE (512 << 10)
/* With the mappings, of which a process may have thousands. */
#define LARGEST_REQUEST (4 << 20)
/* Each gives the parser one more file of every stack. */
#define MOST_ROUNDS 32

struct unwound_file {
	uint32_t key; /* its DSO */
	uint32_t given_in; /* that round; or 0 */
	uint64_t number; /* 0 once it is known to have no table */
};

struct pending {
	struct pmc_record_sample *sample;
	int cpu;
	struct range_map mappings;
};

/* Processes that have not changed since a fork have the very same. */
struct sent_mappings {
	const void *key; /* their root */
	struct unwind_job job;
};

void unwinder_init(struct unwinder *unwinder, struct dso_capture *capture, struct sink sink)
{
	*unwinder = (struct unwinder){ capture, sink, .files = HASHMAP_OF(struct unwound_file) };
	maps_init(&unwinder->maps);
}

void unwinder_free(struct unwinder *unwinder)
{
	ordered_free(&unwinder->queue);
	maps_free(&unwinder->maps);
	hashmap_free(&unwinder->files);
	free(unwinder->batch);
	free(unwinder->request);
}

/* With @frames in place of its copy, and of what the module took for the task's frames. */
static void pass_on(const struct pmc_record_sample *sample, int cpu, uint8_t flags,
		    const void *frames, size_t n, struct sink sink)
{
	const __u64 *parts = pmc_values(&sample->header);
	const char *end = (const char *)sample + sample->header.size, *copy;
	struct pmc_sample_values values;
	union {
		struct pmc_record_sample sample;
		char bytes[UINT16_MAX];
	} draft;
	char *at;

	pmc_sample_values(sample, &values);
	end -= (values.nr_kernel_frames + values.nr_user_frames) * sizeof(*parts);
	copy = (values.stack ? (const char *)values.stack : end) - sizeof(*parts);
	at = mempcpy(draft.bytes, sample, (size_t)(copy - (const char *)sample));
	at = mempcpy(at, end, values.nr_kernel_frames * sizeof(*parts));
	at = n ? mempcpy(at, frames, n * sizeof(*parts)) : at;

	draft.sample.flags |= flags;
	draft.sample.header.misc &= ~PMC_SAMPLE_HAS_STACK;
	draft.sample.header.size = (uint16_t)(at - draft.bytes);
	draft.sample.header.nr_values = (uint16_t)((draft.sample.header.size -
						    ((const char *)parts - (const char *)sample)) /
						   sizeof(*parts));
	sink.fn(&draft.sample.header, cpu, sink.data);
}

/* Under a kernel's stack, the first of the task's frames is its own address. */
void drop_stack_copy(const struct pmc_record *record, int cpu, struct sink sink)
{
	const struct pmc_record_sample *sample = (const void *)record;
	struct pmc_sample_values values;

	pmc_sample_values(sample, &values);
	pass_on(sample, cpu, PMC_SAMPLE_STACK_CUT, values.user_frames,
		sample->mode == PMC_SAMPLE_KERNEL && values.nr_user_frames, sink);
}

static bool changes_maps(const struct pmc_record *record)
{
	return (record->type >= PMC_RECORD_FORK && record->type <= PMC_RECORD_MAP) ||
	       record->type == PMC_RECORD_TASK || info_is(record, "interval") ||
	       info_is(record, "snapshot");
}

void unwinder_take(const struct pmc_record *record, int cpu, void *data)
{
	struct unwinder *unwinder = data;
	struct pmc_sample_values values;

	if (!has_stack_copy(record)) {
		if (changes_maps(record))
			ordered_add(&unwinder->queue, record, cpu);
		unwinder->sink.fn(record, cpu, unwinder->sink.data);
		return;
	}
	pmc_sample_values((const void *)record, &values);
	if (!values.stack || unwinder->waiting >= MOST_WAITING_COPIES) {
		drop_stack_copy(record, cpu, unwinder->sink);
		return;
	}
	ordered_add(&unwinder->queue, record, cpu);
	unwinder->waiting += record->size;
}

static struct unwound_file *file_of(struct unwinder *unwinder, const struct range *mapping)
{
	uint32_t dso = (uint32_t)mapping->value, known = unwinder->files.n;
	struct unwound_file *file = hashmap_get(&unwinder->files, &dso);

	if (unwinder->files.n != known && dso != OWN_JIT &&
	    dso_at(&unwinder->maps.dsos, dso)->key.id.size)
		file->number = ++unwinder->nr_files;
	return file;
}

static void *put(struct unwinder *unwinder, const void *bytes, size_t size)
{
	size_t at = unwinder->request_size;

	unwinder->request_size += size;
	if (unwinder->request_size > unwinder->request_room) {
		unwinder->request_room = 2 * unwinder->request_size;
		unwinder->request = xreallocarray(unwinder->request, unwinder->request_room, 1);
	}
	return memcpy(unwinder->request + at, bytes, size);
}

static void put_job(struct unwinder *unwinder, const struct pending *pending, struct hashmap *sent)
{
	struct unwind_job *job =
		&((struct sent_mappings *)hashmap_get(sent, &pending->mappings.root))->job;
	size_t at = unwinder->request_size;

	put(unwinder, job, sizeof(*job));
	if (!job->mappings_at) {
		job->mappings_at = (uint32_t)unwinder->request_size;
		for_each_range(range, &pending->mappings) {
			struct unwind_mapping mapping = { range->start, range->end, range->offset,
							  file_of(unwinder, range)->number };

			put(unwinder, &mapping, sizeof(mapping));
			job->nr_mappings++;
		}
		memcpy(unwinder->request + at, job, sizeof(*job));
	}
	put(unwinder, pending->sample, pending->sample->header.size);
}

/* One that cannot be read is not tried again, unless there was no time for it. */
static void give_file(struct unwinder *unwinder, const struct range *mapping)
{
	struct unwound_file *file = file_of(unwinder, mapping);
	struct sandbox_answer answer;
	struct sandbox_route route;
	const struct dso_key *key;
	const char *why;

	if (!file->number || file->given_in == unwinder->round)
		return;
	file->given_in = unwinder->round;
	key = &dso_at(&unwinder->maps.dsos, file->key)->key;
	route = key->id.number ? dso_capture_file(unwinder->capture, key->id.number) :
				 route_to(key->path);
	why = sandbox_parse(&route, unwind_take_file,
			    &(struct unwind_file){ file->number, key->id },
			    sizeof(struct unwind_file), &answer);
	if (why != sandbox_postponed && (!answer.found || !answer.size || !*answer.bytes))
		file->number = 0;
	answer_free(&answer);
}

static void forget(struct pending *pending)
{
	free(pending->sample);
	range_map_free(&pending->mappings);
}

/* Returns false if it has to be asked for again. */
static bool take_result(struct unwinder *unwinder, const struct pending *pending,
			struct sandbox_answer *answer)
{
	size_t own = pending->sample->mode == PMC_SAMPLE_USER;
	uint64_t frames[PMC_MAX_UNWOUND_FRAMES];
	const struct range *wanted;
	struct unwind_result result;

	if (!answer_take(answer, &result, sizeof(result)) || result.nr_frames < own ||
	    result.nr_frames > ARRAY_SIZE(frames) ||
	    !answer_take(answer, frames, result.nr_frames * sizeof(*frames)))
		return false;
	wanted = result.wanted_at ? range_map_find(&pending->mappings, result.wanted_at) : NULL;
	if (wanted) {
		give_file(unwinder, wanted);
		return false;
	}
	pass_on(pending->sample, pending->cpu,
		PMC_SAMPLE_UNWOUND | (result.cut ? PMC_SAMPLE_STACK_CUT : 0), frames + own,
		result.nr_frames - own, unwinder->sink);
	return true;
}

/* Leaves those in the batch that need another round. */
static bool unwind_round(struct unwinder *unwinder)
{
	struct hashmap sent = HASHMAP_OF(struct sent_mappings);
	struct sandbox_answer answer;
	size_t n = 0, left = 0;

	unwinder->round++;
	unwinder->request_size = 0;
	while (n < unwinder->nr_pending && unwinder->request_size < LARGEST_REQUEST)
		put_job(unwinder, &unwinder->batch[n++], &sent);
	hashmap_free(&sent);
	if (sandbox_parse(&(struct sandbox_route){ .fd = -1 }, unwind_jobs, unwinder->request,
			  unwinder->request_size, &answer))
		return false;
	for (size_t i = 0; i < unwinder->nr_pending; i++) {
		if (i < n && take_result(unwinder, &unwinder->batch[i], &answer))
			forget(&unwinder->batch[i]);
		else
			unwinder->batch[left++] = unwinder->batch[i];
	}
	unwinder->nr_pending = left;
	answer_free(&answer);
	return true;
}

static void unwind_batch(struct unwinder *unwinder)
{
	for (int i = 0; i < MOST_ROUNDS && unwinder->nr_pending && unwind_round(unwinder);)
		i++;
	for (size_t i = 0; i < unwinder->nr_pending; i++) {
		drop_stack_copy(&unwinder->batch[i].sample->header, unwinder->batch[i].cpu,
				unwinder->sink);
		forget(&unwinder->batch[i]);
	}
	unwinder->nr_pending = unwinder->batch_size = 0;
}

static void follow(const struct pmc_record *record, int cpu, void *data)
{
	const struct pmc_record_sample *sample = (const void *)record;
	struct unwinder *unwinder = data;

	if (record->type != PMC_RECORD_SAMPLE) {
		maps_feed(&unwinder->maps, record);
		return;
	}
	unwinder->waiting -= record->size;
	unwinder->batch = grow(unwinder->batch, unwinder->nr_pending, sizeof(*unwinder->batch));
	unwinder->batch[unwinder->nr_pending++] = (struct pending){
		.sample = memcpy(must(malloc(record->size)), record, record->size),
		.cpu = cpu,
		.mappings = range_map_copy(&maps_process_of(&unwinder->maps, sample)->mappings),
	};
	unwinder->batch_size += record->size;
	if (unwinder->batch_size >= BATCH_SIZE)
		unwind_batch(unwinder);
}

static bool file_stays(void *item, void *dsos)
{
	const struct unwound_file *file = item;

	return file->key == OWN_JIT || dso_at(dsos, file->key)->key.path;
}

void unwinder_flush(struct unwinder *unwinder, uint64_t time)
{
	ordered_flush(&unwinder->queue, time, follow, unwinder);
	unwind_batch(unwinder);
	if (!maps_sweep_is_due(&unwinder->maps))
		return;
	maps_sweep(&unwinder->maps);
	hashmap_filter(&unwinder->files, file_stays, &unwinder->maps.dsos);
}

void unwinder_release_files(struct unwinder *unwinder)
{
	const struct dsos *dsos = &unwinder->maps.dsos;

	if (unwinder->sweeps == unwinder->maps.sweeps)
		return;
	unwinder->sweeps = unwinder->maps.sweeps;
	for (uint32_t i = 0; i < dsos->n; i++)
		dso_capture_keep(unwinder->capture, dso_at(dsos, i)->key.id.number);
	dso_capture_sweep(unwinder->capture);
}
