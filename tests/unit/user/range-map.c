// SPDX-License-Identifier: GPL-2.0-only
/* Ranges of addresses, and the forks that share them. */
#include "stream/flight-checkpoint.h"
#include "symbol/maps.h"
#include "tests/unit/support/unit.h"
#include "util/range-map.h"

#define ADDRESSES 256
#define COPIES 4
#define MAPPINGS 2000
#define FORKS 500

/* AddressSanitizer's. gcc has no header for it. */
size_t __sanitizer_get_current_allocated_bytes(void);

struct twin {
	struct range_map ranges;
	uint64_t offsets[ADDRESSES]; /* 0 where there is nothing */
};

static bool agree(const struct twin *twin)
{
	for (uint64_t at = 0; at < ADDRESSES; at++) {
		const struct range *range = range_map_find(&twin->ranges, at);

		if (twin->offsets[at] != (range ? range->offset + at - range->start : 0))
			return false;
	}
	return true;
}

TEST(a_change_to_a_copy_is_its_own)
{
	static struct twin twins[COPIES];

	for (uint64_t step = 1; step < 1000; step++) {
		struct twin *twin = &twins[random() % COPIES];
		struct twin *other = &twins[random() % COPIES];
		struct range range = { .start = (uint64_t)random() % (ADDRESSES - 20),
				       .offset = step << 16 };

		if (step % 10 == 0 && other != twin) {
			range_map_free(&twin->ranges);
			*twin = *other;
			twin->ranges = range_map_copy(&other->ranges);
		}
		range.end = range.start + (uint64_t)random() % 20;
		range_map_put(&twin->ranges, range);
		for (uint64_t at = range.start; at < range.end; at++)
			twin->offsets[at] = range.offset + at - range.start;
		ck_assert(agree(twin) && agree(other));
	}
	for (int i = 0; i < COPIES; i++)
		range_map_free(&twins[i].ranges);
}

static void put_map(struct sink sink, uint32_t pid, uint64_t page)
{
	struct {
		struct pmc_record_map map;
		uint64_t no_path;
	} draft = { .map = { .header = { PMC_RECORD_MAP, sizeof(draft), 1, 0 },
			     .start = page << 13,
			     .size = 4096,
			     .pid = pid } };

	sink.fn(&draft.map.header, 0, sink.data);
}

/* In bytes, for children that each map something too. */
static size_t cost_of_a_fork(struct sink sink)
{
	struct pmc_record_task task = { .header = { PMC_RECORD_FORK, sizeof(task), 0, 0 },
					.parent_pid = 1 };
	size_t before;

	for (uint64_t page = 0; page < MAPPINGS; page++)
		put_map(sink, 1, page);
	before = __sanitizer_get_current_allocated_bytes();
	for (task.pid = 2; task.pid < 2 + FORKS; task.pid++) {
		task.tid = task.pid;
		sink.fn(&task.header, 0, sink.data);
		put_map(sink, task.pid, task.pid);
	}
	return (__sanitizer_get_current_allocated_bytes() - before) / FORKS;
}

static void feed_spaces(const struct pmc_record *record, int cpu, void *data)
{
	maps_feed(data, record);
}

TEST(a_fork_takes_less_than_a_word_for_each_mapping)
{
	struct maps maps;

	maps_init(&maps);
	ck_assert_uint_lt(cost_of_a_fork((struct sink){ feed_spaces, &maps }),
			  MAPPINGS * sizeof(int));
	maps_free(&maps);
}

TEST(and_so_it_does_in_a_flight_recorder)
{
	struct checkpoint checkpoint;

	checkpoint_init(&checkpoint);
	ck_assert_uint_lt(cost_of_a_fork((struct sink){ checkpoint_feed, &checkpoint }),
			  MAPPINGS * sizeof(int));
	checkpoint_free(&checkpoint);
}
