// SPDX-License-Identifier: GPL-2.0-only
/* PEBS records, at the offsets in Intel's manual. Each word holds its own offset. */
#include "tests/unit/support/machines.h"
#include "tests/unit/support/unit.h"

static u64 words[32];
static struct pebs_record record;
static struct pmc_sample_data found;

static bool decode(unsigned int format, u64 first, unsigned int room)
{
	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		words[i] = 8 * i;
	words[0] = first;
	return pmc_pebs_decode(format, words, room, &record, &found);
}

enum {
	AX = 2,
	CX,
	DX,
	BX,
	SP,
	BP,
	SI,
	DI,
	R15 = 17
};

LOOP_TEST(formats_1_to_3, 3)
{
	static const unsigned int sizes[] = { 0xb0, 0xc0, 0xc8 };
	const u64 *r = found.registers;

	ck_assert(!decode(_i + 1, 0, sizes[_i] - 8));
	ck_assert(decode(_i + 1, 0, sizes[_i]));
	ck_assert_uint_eq(record.size, sizes[_i]);
	ck_assert_uint_eq(found.ip, _i ? 0xb0 : 0x08);
	ck_assert_uint_eq(found.flags, _i ? PMC_SAMPLE_EXACT : PMC_SAMPLE_NEXT);
	ck_assert_uint_eq(record.tsc, _i == 2 ? 0xc0 : 0);
	ck_assert(found.address == 0x98 && found.source == 0xa0 && found.latency == 0xa8);
	ck_assert(r[AX] == 0x10 && r[BX] == 0x18 && r[CX] == 0x20 && r[DX] == 0x28);
	ck_assert(r[SI] == 0x30 && r[DI] == 0x38 && r[BP] == 0x40 && r[SP] == 0x48);
	ck_assert_uint_eq(r[R15], 0x88);
}

LOOP_TEST(adaptive_formats, 2)
{
	const u64 retire_latency = 7ULL << 32;

	ck_assert(decode(4 + _i, 32ULL << 48, 256));
	ck_assert(record.size == 32 && found.ip == 8 && record.counters == 16 && record.tsc == 24);
	ck_assert_uint_eq(found.has, PMC_SAMPLE_HAS_RAW);

	ck_assert(decode(4 + _i, 176ULL << 48 | 2, 256));
	ck_assert(found.registers[AX] == 0x30 && found.registers[BX] == 0x48);
	ck_assert(!(found.has & PMC_SAMPLE_HAS_ADDRESS));

	ck_assert(decode(4 + _i, 208ULL << 48 | retire_latency | 3, 208));
	ck_assert(found.address == 0x20 && found.source == 0x28 && found.latency == 0x30);
	ck_assert(found.registers[AX] == 0x50 && found.nr_raw == 26);
}

TEST(of_two_latencies_the_loads_is_taken)
{
	const u64 memory[8] = { 64ULL << 48 | 1, [6] = 100ULL << 32 | 102 };
	const struct pebs_clock clock = { 0 };
	struct pmc_batch_sample hit;

	ck_assert(pmc_pebs_decode(4, memory, sizeof(memory), &record, &found));
	ck_assert_uint_eq(found.latency, 100);
	ck_assert_uint_eq(pmc_pebs_decode_fast(4, 1, memory, clock, &hit, 1), 1);
	ck_assert_uint_eq(hit.latency, 100);
}

TEST(a_garbled_record_is_refused)
{
	ck_assert(!decode(4, 0, 256)); /* no size */
	ck_assert(!decode(4, 64ULL << 48 | 1, 56)); /* cut short */
	ck_assert(!decode(4, 32ULL << 48 | 3, 256)); /* too small for its groups */
	ck_assert(!decode(4, 288ULL << 48 | 4, 256)); /* XMM registers */
}

/* Format 3, and format 4 without and with the group for memory. */
LOOP_TEST(many_at_a_time, 3)
{
	static const struct {
		unsigned int stride, ip, tsc, memory;
	} layouts[] = { { 25, 22, 24, 19 }, { 4, 1, 3, 0 }, { 8, 1, 3, 4 } };
	const struct pebs_clock clock = { 1000, 700, 2 << PEBS_NS_SHIFT };
	static const u64 stamps[] = { 1, 900, 2000 }, ages[] = { 700, 200, 0 };
	unsigned int stride = layouts[_i].stride, memory = layouts[_i].memory;
	u64 records[4 * 25] = { 0 }, groups = _i == 2;
	struct pmc_batch_sample hits[4];

	for (u64 n = 0; n < 3; n++) {
		u64 *at = &records[n * stride];

		at[0] = 8ULL * stride << 48 | n << 32 | groups;
		at[layouts[_i].ip] = n == 1 ? -n : 0x400000 + n;
		at[layouts[_i].tsc] = stamps[n];
		for (u64 word = 0; memory && word < 3; word++)
			at[memory + word] = 10 * n + word + 1;
	}
	/* An adaptive record says what it is, and the fourth is none. */
	ck_assert_uint_eq(
		pmc_pebs_decode_fast(_i ? 4 : 3, groups, records, clock, hits, _i ? 4 : 3), 3);
	for (u64 n = 0; n < 3; n++) {
		ck_assert_uint_eq(hits[n].ip, n == 1 ? -n : 0x400000 + n);
		ck_assert_uint_eq(hits[n].mode, n == 1 ? PMC_SAMPLE_KERNEL : PMC_SAMPLE_USER);
		ck_assert_uint_eq(hits[n].age, ages[n]);
		ck_assert_uint_eq(hits[n].address, memory ? 10 * n + 1 : 0);
		ck_assert_uint_eq(hits[n].source, memory ? 10 * n + 2 : 0);
		ck_assert_uint_eq(hits[n].latency, memory ? 10 * n + 3 : 0);
	}
}
