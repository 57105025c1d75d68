// SPDX-License-Identifier: GPL-2.0-only
/* The module's matching of events to counters, against brute force. */
#include "module/place.h"
#include "unit.h"

#define COUNTERS 6

static bool exists(const u64 *allowed, unsigned int n, u64 used)
{
	for (unsigned int c = 0; n && c < 64; c++)
		if ((*allowed & ~used) >> c & 1 &&
		    exists(allowed + 1, n - 1, used | 1ULL << c))
			return true;
	return !n;
}

TEST(finds_an_assignment_whenever_there_is_one)
{
	unsigned int seed = 1, placed = 0, refused = 0;

	for (int round = 0; round < 5000; round++) {
		unsigned int n = 1 + (unsigned int)rand_r(&seed) % COUNTERS;
		u64 allowed[COUNTERS], used = 0;
		u8 counter[COUNTERS];
		bool found;

		for (unsigned int i = 0; i < n; i++) {
			u64 bits = (u64)rand_r(&seed);

			bits &= bits >> 8;
			allowed[i] = (bits & 0xf) | (bits & 0x30) << 28;
		}
		found = pmc_place(allowed, n, counter);
		ck_assert_int_eq(found, exists(allowed, n, 0));
		for (unsigned int i = 0; found && i < n; i++) {
			ck_assert((allowed[i] & ~used) >> counter[i] & 1);
			used |= 1ULL << counter[i];
		}
		found ? placed++ : refused++;
	}
	ck_assert_uint_gt(placed, 1000);
	ck_assert_uint_gt(refused, 1000);
}
