// SPDX-License-Identifier: GPL-2.0-only
/* A ring: three u64, its head, its tail and the marker to stop at, and then its bytes. */
#include <errno.h>

#include "fuzz.h"
#include "lib/recording.h"
#include "lib/ring.h"
#include "stream/info.h"

static void check_part(const struct pmc_record *record, const __u64 *part, size_t n)
{
	const __u64 *values = pmc_values(record);

	if (part)
		require(part >= values && part + n <= values + record->nr_values);
}

static void check_sample(const struct pmc_record *record)
{
	struct pmc_sample_values values;

	require(record->size >= sizeof(struct pmc_record_sample));
	pmc_sample_values((const void *)record, &values);
	check_part(record, values.address, 1);
	check_part(record, values.source, 1);
	check_part(record, values.latency, 1);
	check_part(record, values.registers, PMC_NR_REGISTERS);
	check_part(record, values.raw, values.nr_raw);
	check_part(record, values.kernel_frames, values.nr_kernel_frames);
	check_part(record, values.user_frames, values.nr_user_frames);
	require(values.raw || !values.nr_raw);
	require(values.kernel_frames || !values.nr_kernel_frames);
	require(values.user_frames || !values.nr_user_frames);
}

static void check_text(const struct pmc_record *record)
{
	for (const char *at = pmc_text(record); at; at = info_next(record, at))
		touch(at, strlen(at) + 1);
}

static void check_file_id(const struct pmc_record_map *map)
{
	const struct pmc_file_id *id = pmc_map_file_id(map);

	if (id)
		require((const void *)id >= (const void *)(map + 1) &&
			id->size <= sizeof(id->bytes));
}

/* In a copy, since ASan cannot tell a record from its neighbours in the ring. */
static void decode(const struct pmc_record *in_ring, int cpu, void *data)
{
	struct pmc_record *record = copy_exactly(in_ring, in_ring->size);

	*(uint64_t *)data += record->size;
	require(record->size >= sizeof(*record) + sizeof(pmc_time(record)));
	touch(pmc_values(record), record->nr_values * sizeof(__u64));
	if (record->type == PMC_RECORD_SAMPLE)
		check_sample(record);
	if (record->type == PMC_RECORD_MAP)
		check_file_id((const void *)record);
	if (record->type == PMC_RECORD_MAP || record->type == PMC_RECORD_MODULE ||
	    record->type == PMC_RECORD_INFO || record->type == PMC_RECORD_SYMBOL)
		check_text(record);
	free(record);
}

static void decode_run(const struct pmc_record_sample *samples, size_t n, int cpu, void *data)
{
	require(n && n <= PMC_MAX_BATCH);
	for (size_t i = 0; i < n; i++) {
		require(pmc_record_is_sound(&samples[i].header));
		decode(&samples[i].header, cpu, data);
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct {
		__u64 head, tail, sequence;
	} start;
	struct pmc_ring_page page;
	uint64_t passed = 0;
	__u64 tail;
	struct pmc_ring_map ring = { .page = &page, .tail = &tail, .size = 8 };
	char *bytes;
	int ret;

	if (size < sizeof(start))
		return 0;
	memcpy(&start, data, sizeof(start));
	size -= sizeof(start);
	while (ring.size < size)
		ring.size *= 2;
	bytes = memcpy(xcalloc(ring.size, 1), data + sizeof(start), size);
	ring.data = bytes;
	page.head = start.head;
	tail = start.tail;

	ret = pmc_ring_read(&ring, start.sequence, decode, decode_run, &passed);
	require(!ret || ret == -EBADMSG);
	require(tail - start.tail <= MIN(start.head - start.tail, ring.size));
	require(ret || passed <= tail - start.tail);
	free(bytes);
	return 0;
}
