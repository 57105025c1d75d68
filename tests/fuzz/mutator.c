// SPDX-License-Identifier: GPL-2.0-only
/*
 * Makes recordings from recordings, for libFuzzer. Changed bytes alone would end at
 * the first checksum, so this changes records and writes them anew. Whatever it
 * finds is thus a file that pmcread itself can be given.
 */
#include <inttypes.h>
#include <unistd.h>

#include "fuzz.h"
#include "lib/format.h"
#include "mutator.h"
#include "stream/info.h"

#define MAX_RECORDS 512
#define MAX_SIZE 2048
/* The last record, of a type that no reader knows, has the view in its misc. */
#define RECORD_VIEW 0xfffe

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned int seed);
size_t LLVMFuzzerCustomCrossOver(const uint8_t *data, size_t size, const uint8_t *other,
				 size_t other_size, uint8_t *out, size_t max_size,
				 unsigned int seed);

struct entry {
	int cpu;
	union {
		struct pmc_record header;
		uint8_t bytes[MAX_SIZE];
		__u64 words[MAX_SIZE / sizeof(__u64)];
	};
};

static struct entry pool[MAX_RECORDS], *entries[MAX_RECORDS];
static size_t nr_made, nr_entries;
static struct scratch scratch;
static unsigned int state;

static size_t below(size_t n)
{
	return n ? (size_t)rand_r(&state) % n : 0;
}

static struct entry *any_entry(void)
{
	return entries[below(nr_entries)];
}

static void insert(size_t at, const struct pmc_record *record, int cpu)
{
	if (nr_made == MAX_RECORDS || record->size > MAX_SIZE)
		return;
	memmove(&entries[at + 1], &entries[at], (nr_entries++ - at) * sizeof(*entries));
	entries[at] = &pool[nr_made++];
	entries[at]->cpu = cpu;
	memcpy(entries[at]->bytes, record, record->size);
}

/* A run of samples that differ only in their times makes an input slow, and no better. */
static bool repeats_last(const struct pmc_record *record)
{
	const struct entry *last = nr_entries ? entries[nr_entries - 1] : NULL;

	return last && record->type == PMC_RECORD_SAMPLE && last->header.size == record->size &&
	       !memcmp(&last->words[2], (const __u64 *)record + 2,
		       record->size - 2 * sizeof(__u64));
}

/* Adds the records from the @first to before the @end, at place @at. */
static void load(const uint8_t *data, size_t size, size_t first, size_t end, size_t at)
{
	const struct pmc_record *record;
	struct pmc_reader *reader;
	size_t behind = nr_entries - at;
	int cpu;

	scratch_fill(&scratch, data, size);
	reader = must(pmc_reader_new(scratch.fd));
	for (size_t i = 0; i < end && pmc_reader_next(reader, &record, &cpu) > 0; i++)
		if (i >= first && record->type != RECORD_VIEW && !repeats_last(record))
			insert(nr_entries - behind, record, cpu);
	pmc_reader_free(reader);
}

/* The view gets a block of its own, which is too small to be compressed. */
static size_t store(uint8_t *data, size_t max_size, int view, int level)
{
	const struct pmc_record_info last = {
		{ RECORD_VIEW, sizeof(last), 0, view < 0 ? (int)below(1000) : view }, 0
	};
	struct pmc_writer *writer;
	ssize_t size;

	scratch_fill(&scratch, "", 0);
	writer = must(pmc_writer_new(scratch.fd, level));
	for (size_t i = 0; i < nr_entries; i++)
		pmc_write(writer, &entries[i]->header, entries[i]->cpu);
	pmc_writer_flush(writer);
	pmc_write(writer, &last.header, -1);
	pmc_writer_end(writer);
	pmc_writer_free(writer);
	size = pread(scratch.fd, data, max_size, 0);
	require(size > 0);
	return (size_t)size;
}

int chosen_view(const uint8_t *data, size_t size)
{
	size_t from_end = sizeof(struct pmc_record_info) + sizeof(struct block_header);
	struct pmc_record last;

	if (size < from_end)
		return -1;
	memcpy(&last, data + size - from_end, sizeof(last));
	return last.type == RECORD_VIEW ? last.misc : -1;
}

/* Small, at the edge of some width, near @old, or what another record has. */
static uint64_t any_number(uint64_t old)
{
	const struct entry *other = any_entry();

	switch (below(6)) {
	case 0:
		return below(below(2) ? 4 : 70);
	case 1:
		return (1ULL << below(64)) - below(2);
	case 2:
		return -(uint64_t)below(4096) >> 32 * below(2);
	case 3:
		return old + below(5) - 2;
	case 4:
		return old ^ 1ULL << below(64);
	default:
		return other->words[below(other->header.size / sizeof(__u64))];
	}
}

static void change_field(struct entry *entry)
{
	size_t width = below(3) ? 8 >> below(2) : 1;
	size_t at = 8 + below(entry->header.size - 8) / width * width;
	uint64_t n = 0;

	memcpy(&n, entry->bytes + at, width);
	n = any_number(n);
	memcpy(entry->bytes + at, &n, width);
}

static void change_values(struct entry *entry)
{
	struct pmc_record *header = &entry->header;
	size_t fixed = header->size / sizeof(__u64) - header->nr_values;
	size_t n = below(below(4) ? 12 : 250);

	n = MIN(n, ARRAY_SIZE(entry->words) - fixed);
	for (size_t i = header->nr_values; i < n; i++)
		entry->words[fixed + i] = any_number(entry->words[2]);
	header->nr_values = n;
	header->size = (fixed + n) * sizeof(__u64);
}

/* One of its strings, whose length may change. A number stays one. */
static void change_text(struct entry *entry)
{
	struct pmc_record *header = &entry->header;
	char *text = (char *)pmc_text(header), *end = text, *start;
	size_t size = header->nr_values * sizeof(__u64), rest, len;
	char changed[MAX_SIZE], *sign;

	if (!size || text[size - 1])
		return;
	start = end += below(size);
	while (start > text && start[-1])
		start--;
	end += strlen(end);
	rest = (size_t)(text + size - 1 - end);
	len = (size_t)(end - start);
	memcpy(changed, start, len + 1);
	sign = memchr(changed, '#', MIN(len, 32));
	if (sign && below(8))
		len = (size_t)(sign - changed) +
		      (size_t)sprintf(sign, "#%" PRIu64, any_number(strtoull(sign + 1, NULL, 10)));
	else
		len = LLVMFuzzerMutate((uint8_t *)changed, len, MAX_SIZE);
	if (start + len + rest >= (char *)entry->bytes + MAX_SIZE)
		return;
	memmove(start + len, end, rest);
	memcpy(start, changed, len);
	header->size -= size;
	record_end_with_text(header, text, (size_t)(start - text) + len + rest);
}

static void change_type(struct entry *entry)
{
	struct pmc_record *header = &entry->header;

	header->type = below(8) ? 1 + below(PMC_RECORD_INTERRUPT + 1) :
				  PMC_RECORD_COLLECTOR + below(4);
	while (!pmc_record_is_sound(header) && header->size < 128) {
		entry->words[header->size / sizeof(__u64)] = below(3);
		header->size += sizeof(__u64);
	}
}

/* It stays sound, or nothing after it would be read. */
static void change_record(struct entry *entry)
{
	struct entry before = *entry;
	size_t body = entry->header.size - sizeof(entry->header);

	switch (below(12)) {
	case 0:
		LLVMFuzzerMutate((uint8_t *)&entry->words[1], body, body);
		break;
	case 1:
		entry->header.misc ^= 1 << below(below(2) ? 5 : 16);
		break;
	case 2:
		entry->cpu = (int)below(below(8) ? 5 : PMC_MAX_CPUS) - 1;
		break;
	case 3:
		change_values(entry);
		break;
	case 4:
		change_type(entry);
		break;
	default:
		if (below(8) && (entry->header.type == PMC_RECORD_INFO || !below(4)))
			change_text(entry);
		else
			change_field(entry);
	}
	if (!pmc_record_is_sound(&entry->header))
		*entry = before;
}

/* The same in all records of a type: that is how sums overflow, and means become 0. */
static void change_alike(const struct entry *model)
{
	size_t at = 1 + below(model->header.size / sizeof(__u64) - 1);
	uint64_t n = below(4) ? any_number(model->words[at]) : 1ULL << 63;

	for (size_t i = 0; i < nr_entries; i++) {
		struct entry *entry = entries[i];
		uint64_t before = entry->words[at];

		if (entry->header.type != model->header.type)
			continue;
		entry->words[at] = n;
		if (!pmc_record_is_sound(&entry->header))
			entry->words[at] = before;
	}
}

static void change_records(void)
{
	size_t at = below(nr_entries), n = 1 + below(below(4) ? 2 : 16);
	struct entry *entry = entries[at];

	switch (below(10)) {
	case 0:
		n = MIN(n, nr_entries - at - 1);
		nr_entries -= n;
		memmove(&entries[at], &entries[at + n], (nr_entries - at) * sizeof(*entries));
		break;
	case 1:
		n = below(nr_entries);
		entries[at] = entries[n];
		entries[n] = entry;
		break;
	case 2:
		while (n--) {
			insert(below(2) ? at : below(nr_entries), &entry->header, entry->cpu);
			change_record(&pool[nr_made - 1]);
		}
		break;
	case 3:
		change_alike(entry);
		break;
	default:
		change_record(entry);
	}
}

static void mend_checksums(uint8_t *data, size_t size)
{
	struct block_header header;

	for (size_t at = sizeof(struct file_header); at + sizeof(header) <= size;
	     at += header.stored_size) {
		memcpy(&header, data + at, sizeof(header));
		at += sizeof(header);
		if (header.stored_size > size - at)
			return;
		header.checksum = block_checksum(&header, data + at);
		memcpy(data + at - sizeof(header), &header, sizeof(header));
	}
}

/* One time in eight it changes bytes after all: that is for the frame, and for zstd. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned int seed)
{
	int view = chosen_view(data, size);
	bool bytes;

	state = seed;
	bytes = !below(8);
	nr_made = nr_entries = 0;
	load(data, size, 0, SIZE_MAX, 0);
	for (size_t n = 1 + below(3); nr_entries && n--;)
		change_records();
	size = store(data, max_size, below(8) ? view : -1, bytes && below(2));
	if (bytes) {
		size = LLVMFuzzerMutate(data, size, below(4) ? size : max_size);
		if (below(8))
			mend_checksums(data, size);
	}
	return size;
}

size_t LLVMFuzzerCustomCrossOver(const uint8_t *data, size_t size, const uint8_t *other,
				 size_t other_size, uint8_t *out, size_t max_size,
				 unsigned int seed)
{
	size_t first;

	state = seed;
	nr_made = nr_entries = 0;
	load(data, size, 0, SIZE_MAX, 0);
	first = below(other_size / 80);
	load(other, other_size, first, first + 1 + below(8), below(nr_entries + 1));
	return store(out, max_size, chosen_view(data, size), 0);
}
