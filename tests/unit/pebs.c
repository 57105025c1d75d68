// SPDX-License-Identifier: GPL-2.0-only
/* PEBS records, at the offsets in Intel's manual. Each word holds its own offset. */
#include "machines.h"
#include "unit.h"

static u64 words[32];
static struct pebs_record record;
static struct pmc_finding found;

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
	ck_assert(found.address == 0x98 && found.source == 0xa0 &&
		  found.latency == 0xa8);
	ck_assert(r[AX] == 0x10 && r[BX] == 0x18 && r[CX] == 0x20 &&
		  r[DX] == 0x28);
	ck_assert(r[SI] == 0x30 && r[DI] == 0x38 && r[BP] == 0x40 &&
		  r[SP] == 0x48);
	ck_assert_uint_eq(r[R15], 0x88);
}

LOOP_TEST(adaptive_formats, 2)
{
	const u64 retire_latency = 7ULL << 32;

	ck_assert(decode(4 + _i, 32ULL << 48, 256));
	ck_assert(record.size == 32 && found.ip == 8 && record.counters == 16 &&
		  record.tsc == 24);
	ck_assert_uint_eq(found.has, PMC_SAMPLE_HAS_RAW);

	ck_assert(decode(4 + _i, 176ULL << 48 | 2, 256));
	ck_assert(found.registers[AX] == 0x30 && found.registers[BX] == 0x48);
	ck_assert(!(found.has & PMC_SAMPLE_HAS_ADDRESS));

	ck_assert(decode(4 + _i, 208ULL << 48 | retire_latency | 3, 208));
	ck_assert(found.address == 0x20 && found.source == 0x28 &&
		  found.latency == 0x30);
	ck_assert(found.registers[AX] == 0x50 && found.nr_raw == 26);
}

TEST(a_garbled_record_is_refused)
{
	ck_assert(!decode(4, 0, 256)); /* no size */
	ck_assert(!decode(4, 64ULL << 48 | 1, 56)); /* cut short */
	ck_assert(!decode(4, 32ULL << 48 | 3,
			  256)); /* too small for its groups */
	ck_assert(!decode(4, 288ULL << 48 | 4, 256)); /* XMM registers */
}
