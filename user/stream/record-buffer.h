/* SPDX-License-Identifier: GPL-2.0-only */
/* Copies of records, in the order in which they came. */
#ifndef PMCREAD_STREAM_RECORD_BUFFER_H
#define PMCREAD_STREAM_RECORD_BUFFER_H

#include <stddef.h>

#include "lib/pmcmod.h"

struct spool {
	char *bytes;
	size_t size, room;
};

/* Its data is a spool. */
pmc_record_fn spool_add;
void spool_play(const struct spool *spool, pmc_record_fn *fn, void *data);
/* Gives back the room that is not used. */
void spool_trim(struct spool *spool);
/* Leaves it empty, and ready for use. */
void spool_free(struct spool *spool);

#endif /* PMCREAD_STREAM_RECORD_BUFFER_H */
