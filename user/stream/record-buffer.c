// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>

#include "record-buffer.h"
#include "util/util.h"

static void resize(struct record_buffer *buffer, size_t room)
{
	buffer->bytes = xreallocarray(buffer->bytes, room, 1);
	buffer->room = room;
}

void record_buffer_add(const struct pmc_record *record, int cpu, void *data)
{
	struct record_buffer *buffer = data;
	size_t size = buffer->size + buffered_size(record);
	char *at;

	if (size > buffer->room)
		resize(buffer, MAX(size, 2 * buffer->room));
	at = buffer->bytes + buffer->size;
	((struct buffered_record *)at)->cpu = cpu;
	memcpy(at + offsetof(struct buffered_record, record), record, record->size);
	buffer->size = size;
}

void record_buffer_play(const struct record_buffer *buffer, pmc_record_fn *fn, void *data)
{
	for (size_t at = 0; at < buffer->size;) {
		const struct buffered_record *next = record_buffer_take(buffer, &at);

		fn(&next->record, (int)next->cpu, data);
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
