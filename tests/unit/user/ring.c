// SPDX-License-Identifier: GPL-2.0-only
/* The ring's reader, on records that the module would never write too. */
#include <errno.h>

#include "lib/ring.h"
#include "tests/unit/support/unit.h"

#define SIZE 256
#define UNKNOWN 999

static struct pmc_ring_page page;
static __u64 data[SIZE / 8], tail;
static const struct pmc_ring_map ring = { &page, (char *)data, &tail, SIZE, 0 };
static int types[8], nr_read;

static void *write_record(int type, int size, int nr_values)
{
	struct pmc_record *record = (void *)&data[page.head % SIZE / 8];

	*record = (struct pmc_record){ type, size, nr_values, 0 };
	page.head += size ? (size + 7) / 8 * 8 : 8;
	return record;
}

static void note(const struct pmc_record *record, int cpu, void *unused)
{
	types[nr_read++] = record->type;
}

TEST(wraps_skips_padding_and_stops_at_the_marker)
{
	struct pmc_record_marker *marker;

	page.head = tail = -16ULL;
	write_record(PMC_RECORD_PAD, 16, 0);
	write_record(UNKNOWN, 24, 0);
	marker = write_record(PMC_RECORD_MARKER, 104, 2);
	marker->sequence = 7;
	write_record(PMC_RECORD_COUNTS, 88, 1);

	ck_assert_int_eq(pmc_ring_read(&ring, 7, note, NULL, NULL), 0);
	ck_assert_int_eq(nr_read, 2);
	ck_assert_int_eq(types[0], UNKNOWN);
	ck_assert_uint_eq(tail, 128);
	ck_assert_int_eq(pmc_ring_read(&ring, PMC_READ_ALL, note, NULL, NULL), 0);
	ck_assert_int_eq(types[2], PMC_RECORD_COUNTS);
	ck_assert_uint_eq(tail, page.head);
}

static void note_run(const struct pmc_record_sample *samples, size_t n, int cpu, void *unused)
{
	types[nr_read++] = -(int)n;
}

TEST(a_run_ends_at_a_sample_with_values_at_the_rings_end_and_at_the_head)
{
	const int size = sizeof(struct pmc_record_sample);

	page.head = tail = SIZE - 2 * size;
	for (int i = 0; i < 3; i++)
		write_record(PMC_RECORD_SAMPLE, size, 0);
	write_record(PMC_RECORD_SAMPLE, size, 0);
	page.head -= size;
	ck_assert_int_eq(pmc_ring_read(&ring, PMC_READ_ALL, note, note_run, NULL), 0);
	ck_assert(nr_read == 2 && types[0] == -2 && types[1] == -1);

	page.head += size;
	write_record(PMC_RECORD_SAMPLE, size + 8, 1);
	((struct pmc_record_sample *)write_record(PMC_RECORD_SAMPLE, size, 0))->nr_kernel_frames =
		1;
	ck_assert_int_eq(pmc_ring_read(&ring, PMC_READ_ALL, note, note_run, NULL), -EBADMSG);
	ck_assert(nr_read == 4 && types[2] == -1 && types[3] == PMC_RECORD_SAMPLE);
}

static const struct {
	int start, type, size, nr_values;
} malformed[] = {
	{ 0, UNKNOWN, 0, 0 },	     { 0, UNKNOWN, 12, 0 },
	{ 0, PMC_RECORD_VM, 16, 0 }, { 0, PMC_RECORD_COUNTS, 56, 2 },
	{ 0, UNKNOWN, 2 * SIZE, 0 }, { SIZE - 8, UNKNOWN, 16, 0 },
};

LOOP_TEST(refuses_malformed_records, ARRAY_SIZE(malformed))
{
	page.head = tail = (__u64)malformed[_i].start;
	write_record(malformed[_i].type, malformed[_i].size, malformed[_i].nr_values);
	ck_assert_int_eq(pmc_ring_read(&ring, PMC_READ_ALL, note, NULL, NULL), -EBADMSG);
	ck_assert_int_eq(nr_read, 0);
}
