// SPDX-License-Identifier: GPL-2.0-only
/* What is forgotten once it has ended, and what must not be lost with it. */
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/unit/support/stream.h"
#include "tests/unit/support/unit.h"

struct item {
	uint32_t key, value;
};

TEST(an_index_that_is_emptied_again_and_again_stays_small)
{
	struct hashmap index = HASHMAP_OF(struct item);

	for (uint32_t key = 0; key < 10; key++)
		hashmap_remove(&index, hashmap_get(&index, &key));
	ck_assert_uint_le(index.nr_slots, 16);
	hashmap_free(&index);
}

TEST(an_index_finds_all_that_was_not_removed)
{
	struct hashmap index = HASHMAP_OF(struct item);
	bool there[500] = { false };

	for (int step = 0; step < 20000; step++) {
		uint32_t key = (uint32_t)lrand48() % ARRAY_SIZE(there);
		struct item *item = hashmap_find(&index, &key);

		if (there[key] != !!item || (item && item->value != ~key))
			ck_abort_msg("%u is wrong at step %d", key, step);
		if (item)
			hashmap_remove(&index, item);
		else
			((struct item *)hashmap_get(&index, &key))->value = ~key;
		there[key] = !there[key];
	}
	hashmap_free(&index);
}

static void pass(int intervals)
{
	while (intervals--)
		ck_assert(stream_flush(0));
}

static void live_briefly(uint64_t id, const char *name, uint64_t misses)
{
	stream_vm(id, name);
	stream_counts(0, guest_of(id, 10 + (uint32_t)id, 0), VALUES([MISSES] = misses));
	stream_vm_end(id);
	pass(1);
}

static struct vm_filter filter;

static void begin_choosing(const char *term)
{
	ck_assert_ptr_null(vm_filter_add(&filter, term));
	stream_needs =
		(struct vm_needs){ .filter = &filter, .keep = KEEP_CHOSEN, .fold_retired = true };
	stream_begin();
}

TEST(only_chosen_vms_outlast_their_end)
{
	struct vm_matches matches;

	begin_choosing("web");
	for (uint64_t id = 1; id <= 30; id++)
		live_briefly(id, id % 10 ? "db" : "web", id);
	pass(3);

	ck_assert_uint_eq(model.vms.n, 3);
	ck_assert_uint_eq(model.vms.nr_current + model.vms.vcpu_threads.n, 0);
	for (size_t row = 0; row < 3; row++)
		assert_guest(SPAN_TOTAL, row, MISSES, 10 * (row + 1), STATE_EXACT);
	matches = vms_matches(&model.vms, &filter);
	ck_assert_uint_eq(matches.all.n, 30);
	ck_assert(matches.terms[0]);
	matches_free(&matches);
}

TEST(a_vm_that_ended_unnamed_may_be_a_chosen_one)
{
	struct report report;
	const struct value *unnamed, *named;

	begin_choosing("web");
	live_briefly(1, "web", 5);
	live_briefly(2, NULL, 7);
	live_briefly(3, "db", 9);
	pass(5);

	report_build(&report, &model, SPAN_TOTAL, &filter, false);
	ck_assert_uint_eq(report.nr_rows, 2);
	unnamed = &report.rows[0].values[PMC_GUEST][MISSES];
	named = &report.rows[1].values[PMC_GUEST][MISSES];
	ck_assert_uint_eq(unnamed->n, 7);
	ck_assert_int_eq(unnamed->quality.state, STATE_UPPER_BOUND);
	ck_assert_uint_eq(named->n, 5);
	ck_assert_int_eq(named->quality.state, STATE_EXACT);
	report_free(&report);
}

TEST(a_pid_needs_no_name_to_rule_a_vm_out)
{
	begin_choosing("pid:4001");
	live_briefly(1, NULL, 5);
	live_briefly(2, NULL, 7);
	pass(3);
	ck_assert_uint_eq(model.vms.n, 1);
}

TEST(a_vm_takes_the_name_of_a_predecessor_that_ended_long_ago)
{
	stream_begin();
	live_briefly(1, "web", 1);
	pass(10);
	live_briefly(101, NULL, 1);
	pass(10);
	live_briefly(201, NULL, 1);
	ck_assert_str_eq(vms_find(&model.vms, 201)->label.name, "web");
	ck_assert(vms_find(&model.vms, 201)->named);
}

TEST(the_threads_that_a_vcpu_once_had_are_forgotten)
{
	stream_begin();
	stream_vm(1, "web");
	for (uint32_t tid = 1; tid <= 300; tid++) {
		stream_counts(0, guest_of(1, tid, 0), VALUES([MISSES] = 1));
		pass(1);
	}
	ck_assert_uint_lt(model.vms.vcpu_threads.n, 30);
	assert_guest(SPAN_TOTAL, 0, MISSES, 300, STATE_EXACT);
}

static void begin_by(enum grouping grouping)
{
	choose_cpu("skx", 0);
	list.layout.merged = true;
	ck_assert_ptr_null(resolve("cycles", NULL));
	grant();
	stream_begin_by(grouping);
}

TEST(a_thread_without_records_may_have_lost_counts)
{
	const struct pmc_owner nobody = { .kind = PMC_OWNER_UNATTRIBUTED };

	begin_by(BY_THREAD);
	stream_counts(0, thread_of(0, 10, PMC_NO_VCPU), VALUES(5, 1));
	pass(3);
	stream_counts(0, nobody, VALUES(100, 1));
	pass(1);
	model_settle(&model);
	assert_guest(SPAN_TOTAL, 0, CYCLES, 5, STATE_PARTIAL);
}

TEST(a_taken_pmu_spares_a_thread_that_did_not_run)
{
	begin_by(BY_THREAD);
	stream_counts(0, thread_of(0, 10, PMC_NO_VCPU), VALUES(5, 1));
	pass(1);
	stream_flush(PMC_MARKER_PMU_TAKEN);
	model_settle(&model);
	ck_assert_uint_eq(stream_report(SPAN_INTERVAL, false)->nr_rows, 0);
	assert_guest(SPAN_TOTAL, 0, CYCLES, 5, STATE_EXACT);
}

static char mount[] = "/tmp/cgroups-XXXXXX";

static void run_in(uint64_t cgroup)
{
	stream_counts(0, (struct pmc_owner){ .kind = PMC_OWNER_TASK, .cgroup_id = cgroup },
		      VALUES(1, 1));
	pass(1);
	cgroups_name(&model.aggrs, mount);
	aggr_table_prune(&model.aggrs, cgroup_exists, mount);
}

TEST(a_cgroup_is_forgotten_only_once_it_is_gone)
{
	char *path = joined(mkdtemp(mount), "/job", "");
	struct stat dir;

	ck_assert(!mkdir(path, 0700) && !stat(path, &dir));
	begin_by(BY_CGROUP);
	run_in(dir.st_ino);
	for (uint64_t gone = 1; gone <= 100; gone++)
		run_in(UINT64_MAX - gone);
	ck_assert_uint_lt(model.aggrs.all.n, 10);

	ck_assert(!rmdir(path));
	run_in(dir.st_ino);
	ck_assert_str_eq(stream_report(SPAN_INTERVAL, false)->rows[0].aggr->name, "/job");
	rmdir(mount);
	free(path);
}

static void set_events(const char *path, int populated)
{
	FILE *file = fopen(path, "w");

	fprintf(file, "populated %d\nfrozen 0\n", populated);
	fclose(file);
}

TEST(an_empty_unified_hierarchy_beside_v1_is_noticed)
{
	ck_assert(!cgroups_have_v1("0::/init.scope\n"));
	ck_assert(cgroups_have_v1("10:cpu:/docker/1\n0::/\n"));
	ck_assert(cgroups_have_v1("0::/\n1:name=systemd:/"));

	ck_assert(!chdir(mkdtemp(mount)));
	ck_assert(!cgroups_are_populated(mount));
	ck_assert(!mkdir("job", 0700));
	set_events("job/cgroup.events", 0);
	ck_assert(!cgroups_are_populated(mount));
	set_events("job/cgroup.events", 1);
	ck_assert(cgroups_are_populated(mount));
	ck_assert(!unlink("job/cgroup.events") && !rmdir("job") && !rmdir(mount));
}
