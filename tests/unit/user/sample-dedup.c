// SPDX-License-Identifier: GPL-2.0-only
/* Which samples a recorder need not look up again. */
#include "symbol/sample-dedup.h"
#include "tests/unit/support/unit.h"
#include "util/util.h"

static uint64_t times[4];
static unsigned int nr_passed;

static void note(const struct pmc_record *record, int cpu, void *data)
{
	times[nr_passed++ % ARRAY_SIZE(times)] = pmc_time(record);
}

static struct sample_dedup dedup = { .sink.fn = note };

/* Without a @caller, it has no stack. */
static void offer(uint64_t time, uint32_t pid, uint64_t ip, uint64_t caller)
{
	struct {
		struct pmc_record_sample sample;
		uint64_t caller;
	} record = {
		{ { PMC_RECORD_SAMPLE, sizeof(record), 1, 0 }, .time = time, .ip = ip, .pid = pid },
		caller
	};

	if (!caller) {
		record.sample.header.size = sizeof(record.sample);
		record.sample.header.nr_values = 0;
	}
	dedup_take(&dedup, &record.sample.header, 0);
}

static bool passes(uint64_t time, uint32_t pid, uint64_t ip, uint64_t caller)
{
	unsigned int before = nr_passed;

	offer(time, pid, ip, caller);
	return nr_passed > before;
}

TEST(a_run_is_sifted_as_its_samples_would_be)
{
	const struct pmc_record_map map = { .header.type = PMC_RECORD_MAP, .time = 4, .pid = 7 };
	static const uint64_t ips[] = { 0x1000, 0x1000, 0x2000, 0x3000, 0x3000 };
	struct pmc_record_sample run[ARRAY_SIZE(ips)];

	dedup_take(&dedup, &map.header, 0);
	offer(20, 7, 0x2000, 0);
	for (size_t i = 0; i < ARRAY_SIZE(run); i++)
		run[i] = (struct pmc_record_sample){ { PMC_RECORD_SAMPLE, sizeof(*run), 0, 0 },
						     .time = 4 + i,
						     .ip = ips[i],
						     .pid = 7 };
	nr_passed = 0;
	dedup_take_batch(&dedup, run, ARRAY_SIZE(run), 0);
	ck_assert_uint_eq(nr_passed, 3);
	ck_assert(times[0] == 4 && times[1] == 5 && times[2] == 7);
	ck_assert(!passes(30, 7, 0x3000, 0));
}

TEST(each_new_place_passes_once)
{
	unsigned int passed = 0;

	for (uint64_t i = 0; i < 1000000; i++)
		passed += passes(1 + i, 7 + i % 100, 0x1000 + i / 100 % 100, 0x2000 + i / 10000);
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
	const struct pmc_record_map map = { .header.type = PMC_RECORD_MAP, .time = 20, .pid = 7 };
	const struct pmc_record_module module = { .header.type = PMC_RECORD_MODULE, .time = 20 };
	const struct pmc_record *changes[] = { &fork.header, &exec.header, &map.header,
					       &module.header };

	ck_assert(passes(10, 7, 0x1000, 0) && passes(10, 8, 0x1000, 0));
	dedup_take(&dedup, changes[_i], 0);
	ck_assert_uint_eq(nr_passed, 3);
	ck_assert(passes(15, 7, 0x1000, 0));
	ck_assert(passes(25, 7, 0x1000, 0));
	ck_assert(!passes(30, 7, 0x1000, 0));
	ck_assert(passes(25, 7, 0x3000, 0) && passes(15, 7, 0x3000, 0));
	ck_assert(passes(30, 8, 0x1000, 0) == (changes[_i] == &module.header));
}

/* Guests that boot the same kernel have the same addresses. */
LOOP_TEST(an_address_is_new_in_another_vm_or_mode, 3)
{
	struct pmc_record_sample first = { .time = 1, .ip = 0x1000 }, second;

	first.header.type = PMC_RECORD_SAMPLE;
	first.header.size = sizeof(first);
	second = first;
	second.vm_id = _i == 0;
	second.mode = _i == 1;
	second.flags = _i == 2 ? PMC_SAMPLE_MODE_GUESSED : 0;
	for (int round = 0; round < 2; round++) {
		dedup_take(&dedup, &first.header, 0);
		dedup_take(&dedup, &second.header, 0);
	}
	ck_assert_uint_eq(nr_passed, 2);
}
