// SPDX-License-Identifier: GPL-2.0-only
/* What a flight recorder keeps of the past, and what a snapshot takes from /proc. */
#include <stdio.h>

#include "stream/flight-recorder.h"
#include "stream/synthesize.h"
#include "tests/unit/support/unit.h"

static struct flight_recorder flight;
static char played[1000];

static void note(const struct pmc_record *record, int cpu, void *data)
{
	const struct pmc_record_module *module = (const void *)record;
	const struct pmc_record_task *task = (const void *)record;
	const struct pmc_record_map *map = (const void *)record;
	size_t len = strlen(played), room = sizeof(played) - len;

	if (record->type == PMC_RECORD_MAP)
		snprintf(played + len, room, "[%u %llx+%llx %s] ", map->pid, map->start, map->size,
			 pmc_text(record));
	else if (record->type == PMC_RECORD_MODULE)
		snprintf(played + len, room, "[%llx+%llu %s] ", module->start, module->size,
			 pmc_text(record));
	else if (record->type == PMC_RECORD_TASK)
		snprintf(played + len, room, "%u/%s ", task->tid, task->comm);
	else if (record->type != PMC_RECORD_INFO)
		snprintf(played + len, room, "type%u ", record->type);
}

static const struct sink noting = { note, NULL };

static void task(unsigned int type, uint64_t time, uint32_t pid, uint32_t parent, const char *comm)
{
	struct pmc_record_task record = {
		.header = { type, sizeof(record), 0, type == PMC_RECORD_EXIT ? PMC_TASK_LAST : 0 },
		.time = time,
		.pid = pid,
		.tid = pid,
		.parent_pid = parent,
	};

	snprintf(record.comm, sizeof(record.comm), "%s", comm);
	flight_feed(&record.header, 0, &flight);
}

static void maps(uint64_t time, uint32_t pid, const char *text)
{
	char *copy = xstrdup(text);

	synthesize_maps_from(copy, pid, time, (struct sink){ flight_feed, &flight });
	free(copy);
}

static const char *interval(uint64_t time)
{
	info_send(info_begin("interval", time), (struct sink){ flight_feed, &flight });
	*played = '\0';
	flight_play(&flight, noting);
	return played;
}

/* The records come ring by ring, and so not in time order. */
TEST(the_past_is_kept_as_what_still_exists)
{
	flight_init(&flight, 1);
	task(PMC_RECORD_TASK, 1, 10, 1, "sh");
	maps(1, 10, "1000-3000 r-xp 0 8:1 5 /sh\n5000-6000 r-xp 0 8:1 6 /old");
	task(PMC_RECORD_EXEC, 5, 12, 10, "app");
	maps(6, 12, "1000-2000 r-xp 0 8:1 7 /app");
	task(PMC_RECORD_FORK, 4, 12, 10, "sh");
	task(PMC_RECORD_FORK, 3, 11, 10, "sh");
	maps(7, 10, "4000-7000 r-xp 0 8:1 8 /new");
	task(PMC_RECORD_FORK, 8, 13, 10, "sh");
	task(PMC_RECORD_EXIT, 9, 13, 10, "sh");
	interval(10);
	ck_assert_str_eq(interval(20),
			 "10/sh 11/sh 12/app "
			 "[10 1000+2000 /sh] [10 4000+3000 /new] "
			 "[11 1000+2000 /sh] [11 5000+1000 /old] [12 1000+1000 /app] ");
	ck_assert(flight.full && flight.from == 10 && flight.to == 20);
	flight_free(&flight);
}

TEST(an_exec_that_is_read_before_its_fork_waits_for_it)
{
	flight_init(&flight, 1);
	maps(1, 10, "1000-3000 r-xp 0 8:1 5 /sh");
	task(PMC_RECORD_EXEC, 12, 11, 10, "app");
	interval(10);
	task(PMC_RECORD_FORK, 11, 11, 10, "sh");
	ck_assert_str_eq(interval(20), "[10 1000+2000 /sh] type9 type8 ");
	ck_assert_str_eq(interval(30), "11/app [10 1000+2000 /sh] ");
	flight_free(&flight);
}

/* An interval of so many kilobytes, at least. */
static void busy_interval(uint64_t time, size_t kilobytes)
{
	struct pmc_record_sample sample = {
		.header = { PMC_RECORD_SAMPLE, sizeof(sample) },
		.time = time,
	};

	while (flight.open.size < kilobytes << 10)
		flight_feed(&sample.header, 0, &flight);
	info_send(info_begin("interval", time), (struct sink){ flight_feed, &flight });
}

TEST(a_steady_stream_is_kept_within_the_limit)
{
	flight_init(&flight, 100 << 10);
	for (uint64_t time = 1; time <= 10; time++)
		busy_interval(time, 28);
	ck_assert_uint_eq(flight.to - flight.from, 3);
	flight_free(&flight);
}

TEST(a_burst_is_kept_until_half_the_limit_has_followed_it)
{
	flight_init(&flight, 100 << 10);
	busy_interval(1, 10);
	busy_interval(2, 150);
	busy_interval(3, 0);
	ck_assert_uint_eq(flight.from, 1);
	busy_interval(4, 35);
	ck_assert_uint_eq(flight.from, 1);
	busy_interval(5, 20);
	ck_assert_uint_eq(flight.from, 2);
	flight_free(&flight);
}

TEST(a_snapshot_has_what_can_run)
{
	char text[] = "00400000-00401000 r--p 00000000 fe:01 12     /a\n"
		      "00401000-0048c000 r-xp 00001000 fe:01 12     /a b\\012c (deleted)\n"
		      "7f00-8f00 rwxp 00000000 00:00 0 \n"
		      "9000-a000 r-xp 00000000 00:00 0              [vdso]\n";
	char modules[] = "kvm 1142784 1 kvm_amd, Live 0xffffffffc020b000 (OE)\n"
			 "hidden 16384 0 - Live 0x0000000000000000\n";

	synthesize_maps_from(text, 7, 1, noting);
	synthesize_modules_from(modules, 1, noting);
	ck_assert_str_eq(played, "[7 401000+8b000 /a b\nc (deleted)] [7 7f00+1000 ] "
				 "[7 9000+1000 [vdso]] [ffffffffc020b000+1142784 kvm] ");
}

TEST(a_whole_snapshot_ends_the_tasks_that_it_leaves_out)
{
	struct info *info = info_begin("snapshot", 2);

	flight_init(&flight, 1);
	task(PMC_RECORD_FORK, 1, 10, 1, "gone");
	info_put_number(info, "whole", 1);
	info_send(info, (struct sink){ flight_feed, &flight });
	task(PMC_RECORD_TASK, 2, 11, 1, "there");
	interval(10);
	ck_assert_str_eq(interval(20), "11/there ");
	flight_free(&flight);
}
