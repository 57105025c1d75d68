// SPDX-License-Identifier: GPL-2.0-only
/* A VM's samples, to the sandbox and back. Its answer is trusted no more than the guest. */
#include <string.h>

#include "util/util.h"
#include "vm.h"

#define LARGEST_BATCH (512 << 10)
#define MOST_FRAMES (2 * PMC_MAX_FRAMES)

/* With @found in place of all its values, of which the first is the size of any copy of a stack. */
static void pass_on(const struct pmc_record *record, int cpu, const struct found_frames *found,
		    struct sink sink)
{
	size_t fixed = pmc_fixed_size(record);
	size_t n = found ? found->header.nr_values : 0;
	union {
		struct pmc_record_sample sample;
		char bytes[UINT16_MAX + MOST_FRAMES * sizeof(__u64)];
	} draft;

	memcpy(draft.bytes, record, fixed);
	if (n)
		memcpy(draft.bytes + fixed, pmc_values(&found->header), n * sizeof(__u64));
	draft.sample.header = (struct pmc_record){ PMC_RECORD_SAMPLE,
						   (uint16_t)(fixed + n * sizeof(__u64)),
						   (uint16_t)n, 0 };
	draft.sample.nr_kernel_frames = found ? (uint8_t)found->nr_kernel : 0;
	if (found ? record->misc && !*pmc_values(record) : record->nr_values)
		draft.sample.flags |= PMC_SAMPLE_STACK_CUT;
	if (!found)
		((struct pmc_guest_task *)pmc_sample_guest_task(&draft.sample))->process.flags |=
			PMC_GUEST_UNNAMED;
	sink.fn(&draft.sample.header, cpu, sink.data);
}

void batch_pass_unnamed(struct inspected_vm *vm, const struct pmc_record *record, int cpu,
			struct sink sink)
{
	if (vm && !vm->mishap && !vm->given_up)
		inspected_set_mishap(
			vm,
			"naming its samples has failed or fallen behind, so some have no functions; lower -F");
	pass_on(record, cpu, NULL, sink);
}

static struct pmc_record *next_record(struct sandbox_answer *answer)
{
	size_t left = answer->size - answer->taken;
	struct pmc_record *record;

	if (left < sizeof(struct found_frames))
		return NULL;
	record = (void *)(answer->bytes + answer->taken);
	if (record->size > left || record->size < sizeof(struct found_frames) ||
	    record->size % sizeof(__u64))
		return NULL;
	answer->taken += record->size;
	return record->type == PMC_RECORD_SAMPLE || pmc_record_is_sound(record) ? record : NULL;
}

static bool are_sound(const struct found_frames *found)
{
	size_t n = found->header.nr_values;

	return n <= MOST_FRAMES && found->nr_kernel <= n &&
	       found->header.size == sizeof(*found) + n * sizeof(__u64);
}

/* Passes on what comes before a sample's frames, as of @time and of this VM; and returns those. */
static const struct found_frames *take_frames(struct inspector *inspector, struct inspected_vm *vm,
					      struct sandbox_answer *answer, uint64_t time)
{
	struct pmc_record *record;

	while ((record = next_record(answer)) && record->type != PMC_RECORD_SAMPLE) {
		struct pmc_record_guest_map *map = (void *)record;
		struct pmc_record_symbol *symbol = (void *)record;

		if (record->type == PMC_RECORD_GUEST_MAP) {
			map->time = time;
			map->vm_id = vm->key;
		} else if (record->type == PMC_RECORD_SYMBOL) {
			record->misc = PMC_SYMBOL_INSPECTED;
			symbol->time = time;
			symbol->pid = (uint32_t)vm->key;
		} else {
			if (info_is(record, "damage") && info_text(record, "why"))
				inspected_set_mishap(vm, info_text(record, "why"));
			continue;
		}
		inspector->sink.fn(record, -1, inspector->sink.data);
	}
	return record && !record->misc && are_sound((const void *)record) ? (const void *)record :
									    NULL;
}

void batch_add(struct inspector *inspector, struct inspected_vm *vm,
	       const struct pmc_record *sample, int cpu)
{
	if (!vm->batch.size) {
		struct inspect_request request = inspected_request(inspector, vm);

		record_buffer_add(&request.header, -1, &vm->batch);
	}
	record_buffer_add(sample, cpu, &vm->batch);
	if (vm->batch.size >= LARGEST_BATCH)
		batch_pass(inspector, vm);
}

void batch_pass(struct inspector *inspector, struct inspected_vm *vm)
{
	struct sandbox_answer answer;
	size_t at = 0;

	if (!vm->batch.size)
		return;
	inspected_ask(vm, inspect_samples, vm->batch.bytes, vm->batch.size, &answer);
	record_buffer_take(&vm->batch, &at);
	while (at < vm->batch.size) {
		const struct buffered_record *next = record_buffer_take(&vm->batch, &at);
		const struct found_frames *found =
			take_frames(inspector, vm, &answer, pmc_time(&next->record));

		if (found)
			pass_on(&next->record, (int)next->cpu, found, inspector->sink);
		else
			batch_pass_unnamed(vm, &next->record, (int)next->cpu, inspector->sink);
	}
	take_frames(inspector, vm, &answer, 0);
	answer_free(&answer);
	vm->batch.size = 0;
}
