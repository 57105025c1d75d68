// SPDX-License-Identifier: GPL-2.0-only
/*
 * A guest's memory, and its samples. The input's first byte chooses a made-up guest, and the
 * rest are changes to it. So every structure is reached, however many pointers lead to it.
 */
#include "fuzz.h"
#include "tests/unit/support/linux-guest.h"

#define NR_STYLES 8
#define POWER 8

enum change_flag {
	ADDS = 1, /* to the word that is there */
	COPIES = 2, /* another word */
	IN_SAMPLE = 4,
	LATER = 8, /* between two batches */
};

struct change {
	uint16_t word; /* of those that are not 0, and their neighbours */
	uint8_t flags, size;
	uint32_t value[2];
};

struct original {
	struct linux_guest guest;
	uint32_t words[GUEST_SIZE / sizeof(uint64_t)];
	size_t nr_words;
};

static const struct original *original_of(uint8_t style)
{
	static struct original all[NR_STYLES];
	struct original *one = &all[style];
	const uint64_t *words = (const void *)one->guest.memory;

	if (one->nr_words)
		return one;
	linux_guest_make(&one->guest, (struct guest_style){ style & 1, style & 2, style & 4 });
	for (uint32_t i = 1; i < ARRAY_SIZE(one->words); i++)
		if (words[i] || words[i - 1])
			one->words[one->nr_words++] = i;
	return one;
}

static void apply(struct change change, const struct original *original, uint64_t *memory,
		  struct pmc_record *sample)
{
	uint64_t *word = memory + original->words[change.word % original->nr_words], value;

	if (change.flags & IN_SAMPLE)
		word = (uint64_t *)(sample + 1) + change.word % (sample->size / sizeof(*word) - 1);
	memcpy(&value, change.value, sizeof(value));
	if (change.flags & COPIES)
		value = memory[original->words[value % original->nr_words]];
	if (change.flags & ADDS)
		value += *word;
	memcpy(word, &value, sizeof(value) >> change.size % 4);
}

static void check_batch(const struct record_buffer *batch, const struct linux_guest *guest)
{
	const struct pmc_record *record;
	size_t size;
	char *answer autofree =
		linux_guest_ask(guest, inspect_samples, batch->bytes, batch->size, &size);

	for (size_t at = 0; at < size; at += record->size) {
		record = (const void *)(answer + at);
		require(record->size && record->size <= size - at);
		require(record->type == PMC_RECORD_SAMPLE || pmc_record_is_sound(record));
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static struct linux_guest guest;
	const struct original *original = original_of(size ? *data % NR_STYLES : 0);
	struct inspect_request head = { .header.size = sizeof(head), .vm_id = 1, .stacks = true },
			       *request;
	struct record_buffer batch = { 0 };
	struct pmc_record *sample;
	struct change change;
	size_t answered;

	guest = original->guest;
	head.power = size && *data & POWER;
	*head.spaces = guest.root;
	record_buffer_add(&head.header, -1, &batch);
	linux_guest_add_sample(&guest, &batch);
	request = (void *)&record_buffer_at(&batch, 0)->record;
	sample = (void *)&record_buffer_at(&batch, buffered_size(&head.header))->record;

	for (int later = 0; later < 2; later++) {
		for (size_t at = 1; at + sizeof(change) <= size; at += sizeof(change)) {
			memcpy(&change, data + at, sizeof(change));
			if (!!(change.flags & LATER) == later)
				apply(change, original, (void *)guest.memory, sample);
		}
		if (!later) {
			struct found_kernel *found autofree = linux_guest_ask(
				&guest, inspect_find_kernel, &head, sizeof(head), &answered);

			request->root = found->root;
			request->fingerprint = found->fingerprint;
		}
		if (pmc_record_is_sound(sample) && pmc_sample_guest_task((const void *)sample))
			check_batch(&batch, &guest);
	}
	inspect_forget(&head, sizeof(head), -1, NULL);
	record_buffer_free(&batch);
	return 0;
}
