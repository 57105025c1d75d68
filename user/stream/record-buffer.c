// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>

#include "record-buffer.h"
#include "util/util.h"

/* The rest of the record follows. */
struct buffered {
	int64_t cpu;
	struct pmc_record record;
};

static size_t size_with(const struct pmc_record *record)
{
	return offsetof(struct buffered, record) + record->size;
}

static void resize(struct record_buffer *buffer, size_t room)
{
	buffer->bytes = xreallocarray(buffer->bytes, room, 1);
	buffer->room = room;
}

void record_buffer_add(const struct pmc_record *record, int cpu, void *data)
{
	struct record_buffer *buffer = data;
	size_t size = buffer->size + size_with(record);
	char *at;

	if (size > buffer->room)
		resize(buffer, MAX(size, 2 * buffer->room));
	at = buffer->bytes + buffer->size;
	((struct buffered *)at)->cpu = cpu;
	memcpy(at + offsetof(struct buffered, record), record, record->size);
	buffer->size = size;
}

void record_buffer_play(const struct record_buffer *buffer, pmc_record_fn *fn, void *data)
{
	for (size_t at = 0; at < buffer->size;) {
		const struct buffered *next = (const void *)(buffer->bytes + at);

		fn(&next->record, (int)next->cpu, data);
		at += size_with(&next->record);
	}
}

void record_buffer_trim(struct record_buffer *buffer)
{
	if (buffer->size)
		resize(buffer, buffer->size);
}

void record_buffer_free(struct record_buffer *buffer)
{
	free(buffer->bytes);
	*buffer = (struct record_buffer){ 0 };
}
