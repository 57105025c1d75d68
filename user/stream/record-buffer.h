/* SPDX-License-Identifier: GPL-2.0-only */
/* Copies of records, in the order in which they came. */
#ifndef PMCREAD_STREAM_RECORD_BUFFER_H
#define PMCREAD_STREAM_RECORD_BUFFER_H

#include <stddef.h>

#include "lib/pmcmod.h"

struct record_buffer {
	char *bytes;
	size_t size, room;
};

/* The rest of the record follows. */
struct buffered_record {
	int64_t cpu;
	struct pmc_record record;
};

static inline size_t buffered_size(const struct pmc_record *record)
{
	return offsetof(struct buffered_record, record) + record->size;
}

static inline const struct buffered_record *record_buffer_at(const struct record_buffer *buffer,
							     size_t at)
{
	return (const void *)(buffer->bytes + at);
}

/* The same, and moves @at on to the next. */
static inline const struct buffered_record *record_buffer_take(const struct record_buffer *buffer,
							       size_t *at)
{
	const struct buffered_record *next = record_buffer_at(buffer, *at);

	*at += buffered_size(&next->record);
	return next;
}

/* Its data is a record buffer. */
pmc_record_fn record_buffer_add;
void record_buffer_play(const struct record_buffer *buffer, pmc_record_fn *fn, void *data);
/* Gives back the room that is not used. */
void record_buffer_trim(struct record_buffer *buffer);
/* Leaves it empty, and ready for use. */
void record_buffer_free(struct record_buffer *buffer);

#endif /* PMCREAD_STREAM_RECORD_BUFFER_H */
