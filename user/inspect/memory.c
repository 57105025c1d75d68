// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>

#include "memory.h"

#define TABLE_BITS 9
#define TABLE_SIZE (1U << TABLE_BITS)
#define PAGE_BITS 12
#define FRAME_MASK 0x000ffffffffff000
#define PRESENT (1U << 0)
#define WRITABLE (1U << 1)
#define HUGE (1U << 7)
#define LINEAR_SIZE (1ULL << 51)

#define CACHE_BITS 7
/* The call itself costs about as much as reading so many bytes. */
#define LEAST_CHARGE 1024

static struct {
	int fd;
	uint64_t allowance;
	uint64_t tags[1 << CACHE_BITS]; /* a page's address plus 1; or 0 */
	char pages[1 << CACHE_BITS][GUEST_PAGE];
} the;

void memory_begin(int fd, uint64_t allowance)
{
	the.fd = fd;
	the.allowance = allowance;
	memset(the.tags, 0, sizeof(the.tags));
}

bool memory_is_exhausted(void)
{
	return !the.allowance;
}

static bool read_now(void *to, uint64_t from, size_t size)
{
	the.allowance -= MIN(the.allowance, MAX(size, LEAST_CHARGE));
	return the.allowance && pread(the.fd, to, size, (off_t)from) == (ssize_t)size;
}

bool memory_read_physical(void *to, uint64_t from, size_t size)
{
	uint64_t within = from % GUEST_PAGE, page = from - within;
	size_t slot = page / GUEST_PAGE * GOLDEN_RATIO >> (64 - CACHE_BITS);

	if (size >= GUEST_PAGE || within + size > GUEST_PAGE)
		return read_now(to, from, size);
	if (the.tags[slot] != page + 1)
		the.tags[slot] = read_now(the.pages[slot], page, GUEST_PAGE) ? page + 1 : 0;
	if (the.tags[slot])
		memcpy(to, the.pages[slot] + within, size);
	return the.tags[slot];
}

static uint64_t entry_at(uint64_t table, uint64_t index)
{
	uint64_t entry;

	if (!memory_read_physical(&entry, (table & FRAME_MASK) + index * sizeof(entry),
				  sizeof(entry)))
		return 0;
	return entry & PRESENT ? entry : 0;
}

bool memory_translate(const struct guest_memory *memory, uint64_t address, struct guest_span *span)
{
	unsigned int shift = PAGE_BITS + memory->levels * TABLE_BITS;
	uint64_t entry = memory->root;

	if (!memory->levels) {
		*span = (struct guest_span){ POWER_IMAGE, LINEAR_SIZE, 0, true };
		return address - POWER_IMAGE < LINEAR_SIZE;
	}
	do {
		shift -= TABLE_BITS;
		entry = entry_at(entry, (address >> shift) % TABLE_SIZE);
	} while (entry && shift > PAGE_BITS && !(entry & HUGE));

	span->size = 1ULL << shift;
	span->start = address & -span->size;
	span->physical = entry & FRAME_MASK & -span->size;
	span->writable = entry & WRITABLE;
	return entry && (int64_t)address < 0;
}

bool memory_physical(const struct guest_memory *memory, uint64_t address, uint64_t *physical)
{
	struct guest_span span;
	bool mapped = memory_translate(memory, address, &span);

	*physical = span.physical + (address - span.start);
	return mapped;
}

uint64_t memory_image_table(const struct guest_memory *memory)
{
	return memory->levels ? entry_at(memory->root, TABLE_SIZE - 1) & FRAME_MASK : 0;
}

/* Pages that follow one another in both ways take one call. */
bool memory_read(const struct guest_memory *memory, void *to, uint64_t from, size_t size)
{
	uint64_t physical = 0;
	struct guest_span span;
	size_t run = 0;

	while (run < size) {
		uint64_t at = from + run;

		if (!memory_translate(memory, at, &span))
			return false;
		if (run && span.physical != physical + run) {
			if (!memory_read_physical(to, physical, run))
				return false;
			to = (char *)to + run;
			from += run;
			size -= run;
			run = 0;
		}
		if (!run)
			physical = span.physical + (at - span.start);
		run += MIN(size - run, span.size - (at - span.start));
	}
	return !run || memory_read_physical(to, physical, run);
}

uint64_t memory_u64(const struct guest_memory *memory, uint64_t address)
{
	uint64_t value;

	return memory_read(memory, &value, address, sizeof(value)) ? value : 0;
}

uint32_t memory_u32(const struct guest_memory *memory, uint64_t address)
{
	uint32_t value;

	return memory_read(memory, &value, address, sizeof(value)) ? value : 0;
}

uint64_t memory_u64_now(const struct guest_memory *memory, uint64_t address)
{
	uint64_t physical, value;

	return memory_physical(memory, address, &physical) &&
			       read_now(&value, physical, sizeof(value)) ?
		       value :
		       0;
}

void *memory_copy(const struct guest_memory *memory, uint64_t from, uint64_t size, size_t limit)
{
	char *copy;

	if (size > limit || size >= the.allowance)
		return NULL;
	copy = must(malloc(size + 1));
	copy[size] = '\0';
	if (memory_read(memory, copy, from, size))
		return copy;
	free(copy);
	return NULL;
}
