// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>

#include "record-buffer.h"
#include "util/util.h"

/* The rest of the record follows. */
struct spooled {
	int64_t cpu;
	struct pmc_record record;
};

static size_t size_with(const struct pmc_record *record)
{
	return offsetof(struct spooled, record) + record->size;
}

static void resize(struct spool *spool, size_t room)
{
	spool->bytes = xreallocarray(spool->bytes, room, 1);
	spool->room = room;
}

void spool_add(const struct pmc_record *record, int cpu, void *data)
{
	struct spool *spool = data;
	size_t size = spool->size + size_with(record);
	char *at;

	if (size > spool->room)
		resize(spool, MAX(size, 2 * spool->room));
	at = spool->bytes + spool->size;
	((struct spooled *)at)->cpu = cpu;
	memcpy(at + offsetof(struct spooled, record), record, record->size);
	spool->size = size;
}

void spool_play(const struct spool *spool, pmc_record_fn *fn, void *data)
{
	for (size_t at = 0; at < spool->size;) {
		const struct spooled *next = (const void *)(spool->bytes + at);

		fn(&next->record, (int)next->cpu, data);
		at += size_with(&next->record);
	}
}

void spool_trim(struct spool *spool)
{
	if (spool->size)
		resize(spool, spool->size);
}

void spool_free(struct spool *spool)
{
	free(spool->bytes);
	*spool = (struct spool){ 0 };
}
