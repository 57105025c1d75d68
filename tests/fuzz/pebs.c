// SPDX-License-Identifier: GPL-2.0-only
/* A PEBS buffer, walked as the module does it, in each format. */
#include "arch/x86/x86.h"
#include "fuzz.h"

static void walk(unsigned int format, const u64 *words, size_t room)
{
	struct pebs_record record;
	struct pmc_sample_data found;

	while (pmc_pebs_decode(format, words, room, &record, &found)) {
		require(record.size && record.size <= room);
		require(found.raw == words && found.nr_raw * sizeof(*words) == record.size);
		/* The module's samples have room for no more. */
		require(record.size <= pmc_pebs_size(format, ~0ULL));
		words += found.nr_raw;
		room -= record.size;
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	u64 *words = copy_exactly(data, size);

	for (unsigned int format = 1; format <= PEBS_LAST_FORMAT; format++)
		walk(format, words, size);
	free(words);
	return 0;
}
