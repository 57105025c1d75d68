// SPDX-License-Identifier: GPL-2.0-only
/* Which samples a recorder need not look up again. */
#include "model/sieve.h"
#include "unit.h"

static struct sieve sieve;

static bool passes(uint64_t time, uint32_t pid, uint64_t ip, uint64_t caller)
{
	const struct {
		struct pmc_record_sample sample;
		uint64_t caller;
	} record = { { { PMC_RECORD_SAMPLE, sizeof(record), 1, 0 },
		       .time = time,
		       .ip = ip,
		       .pid = pid },
		     caller };

	return sieve_passes(&sieve, &record.sample.header);
}

TEST(each_new_place_passes_once)
{
	unsigned int passed = 0;

	for (uint64_t i = 0; i < 1000000; i++)
		passed += passes(1 + i, 7 + i % 100, 0x1000 + i / 100 % 100,
				 0x2000 + i / 10000);
	ck_assert_uint_eq(passed, 1000000);

	passed = 0;
	for (uint64_t i = 0; i < 100000; i++)
		passed += passes(1 + i, 7, 0x5000 + i % 1000, 0x2000);
	ck_assert_uint_eq(passed, 1000);
}

LOOP_TEST(a_change_renews_its_places_on_both_sides, 4)
{
	const struct pmc_record_task fork = {
		.header.type = PMC_RECORD_FORK, .time = 20, .pid = 7, .tid = 7
	};
	const struct pmc_record_task exec = {
		.header.type = PMC_RECORD_EXEC, .time = 20, .pid = 7, .tid = 7
	};
	const struct pmc_record_map map = { .header.type = PMC_RECORD_MAP,
					    .time = 20,
					    .pid = 7 };
	const struct pmc_record_module module = {
		.header.type = PMC_RECORD_MODULE, .time = 20
	};
	const struct pmc_record *changes[] = { &fork.header, &exec.header,
					       &map.header, &module.header };

	ck_assert(passes(10, 7, 0x1000, 0) && passes(10, 8, 0x1000, 0));
	ck_assert(sieve_passes(&sieve, changes[_i]));
	ck_assert(passes(15, 7, 0x1000, 0));
	ck_assert(passes(25, 7, 0x1000, 0));
	ck_assert(!passes(30, 7, 0x1000, 0));
	ck_assert(passes(25, 7, 0x3000, 0) && passes(15, 7, 0x3000, 0));
	ck_assert(passes(30, 8, 0x1000, 0) == (changes[_i] == &module.header));
}
