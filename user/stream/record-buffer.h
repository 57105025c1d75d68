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

/* Its data is a record buffer. */
pmc_record_fn record_buffer_add;
void record_buffer_play(const struct record_buffer *buffer, pmc_record_fn *fn, void *data);
/* Gives back the room that is not used. */
void record_buffer_trim(struct record_buffer *buffer);
/* Leaves it empty, and ready for use. */
void record_buffer_free(struct record_buffer *buffer);

#endif /* PMCREAD_STREAM_RECORD_BUFFER_H */
