// SPDX-License-Identifier: GPL-2.0-only
/* Waits, exits and memory, from the totals that the module reads. */
#include "tests/unit/support/stream.h"
#include "tests/unit/support/unit.h"

#define TID 11
#define BEFORE 0
#define SINCE (6 * NSEC_PER_SEC)

static void read_vm(uint64_t resident, uint16_t flags, uint64_t exits, uint64_t io)
{
	struct {
		struct pmc_record_vm_stats stats;
		uint64_t values[PMC_NR_VM_STATS];
	} record = { { { PMC_RECORD_VM_STATS, sizeof(record), PMC_NR_VM_STATS,
			 PMC_VM_HAS_WAITS | flags },
		       .vm_id = 1,
		       .resident = resident,
		       .valid = (1U << PMC_NR_VM_STATS) - 1 },
		     { [PMC_VM_STAT_EXITS] = exits, [PMC_VM_STAT_EXITS_IO] = io } };

	model_feed(&record.stats.header, -1, &model);
}

static void read_thread(uint32_t tid, uint32_t vcpu, uint64_t started, uint64_t ns)
{
	struct pmc_record_wait record = { { PMC_RECORD_WAIT, sizeof(record), 0, 0 },
					  .vm_id = 1,
					  .wait_ns = ns,
					  .started = started,
					  .tid = tid,
					  .vcpu = vcpu };

	model_feed(&record.header, -1, &model);
}

/* The VM has a past. */
static void begin(void)
{
	stream_begin();
	stream_vm(1, "web");
	read_vm(4096, 0, 1000, 600);
	read_thread(TID, 0, BEFORE, 5000);
	info_send(info_begin("baseline", 0), (struct sink){ model_feed, &model });
}

static const struct vm_stats *stats(void)
{
	return vms_find(&model.vms, 1)->stats;
}

static struct value wait_in(enum span span)
{
	return wait_value(vms_find(&model.vms, 1), &stats()->wait, span);
}

TEST(only_what_happens_in_the_session_counts)
{
	begin();
	read_vm(8192, 0, 1100, 670);
	read_thread(TID, 0, BEFORE, 5300);
	stream_flush(0);
	ck_assert_uint_eq(wait_in(SPAN_TOTAL).n, 300);
	ck_assert_int_eq(wait_in(SPAN_TOTAL).quality.state, STATE_EXACT);
	ck_assert_uint_eq(all_exits(stats(), SPAN_TOTAL), 100);
	ck_assert_uint_eq(stats()->counts[STAT_EXITS_OTHER].closed[SPAN_TOTAL], 30);
	ck_assert_str_eq(exit_reason_name(top_exit_reason(stats(), SPAN_TOTAL)), "io");
	ck_assert_uint_eq(stats()->resident, 8192);
}

TEST(an_old_vm_that_is_first_read_later_has_only_whole_intervals)
{
	stream_begin();
	stream_vm(1, "web");
	info_send(info_begin("baseline", 0), (struct sink){ model_feed, &model });
	read_vm(4096, 0, 1000, 600);
	stream_flush(0);
	ck_assert_ptr_null(vm_stats_of(vms_find(&model.vms, 1), SPAN_INTERVAL));
	read_vm(4096, 0, 1100, 670);
	stream_flush(0);
	ck_assert_uint_eq(
		all_exits(vm_stats_of(vms_find(&model.vms, 1), SPAN_INTERVAL), SPAN_INTERVAL), 100);
	ck_assert_ptr_null(vm_stats_of(vms_find(&model.vms, 1), SPAN_TOTAL));
}

TEST(an_interval_does_not_get_the_exits_of_one_that_was_not_read)
{
	begin();
	stream_flush(0);
	read_vm(4096, 0, 1100, 670);
	stream_flush(0);
	ck_assert_ptr_null(vm_stats_of(vms_find(&model.vms, 1), SPAN_INTERVAL));
	ck_assert_uint_eq(all_exits(vm_stats_of(vms_find(&model.vms, 1), SPAN_TOTAL), SPAN_TOTAL),
			  100);
}

TEST(a_total_that_slips_or_is_cleared_adds_nothing_twice)
{
	static const uint64_t readings[] = { 700, 699, 710, 0, 5 };

	begin();
	for (size_t i = 0; i < ARRAY_SIZE(readings); i++) {
		read_vm(4096, 0, readings[i], readings[i]);
		stream_flush(0);
	}
	ck_assert_uint_eq(all_exits(stats(), SPAN_TOTAL), 115);
}

TEST(an_ended_vm_has_its_last_wait_and_memory)
{
	begin();
	read_thread(TID, PMC_NO_VCPU, BEFORE, 5700);
	read_thread(TID + 1, PMC_NO_VCPU, BEFORE, 90000);
	read_vm(1 << 20, PMC_VM_RESIDENT_IS_PEAK, 1000, 600);
	stream_vm_end(1);
	stream_flush(0);
	ck_assert_uint_eq(wait_in(SPAN_TOTAL).n, 700);
	ck_assert_uint_eq(stats()->resident, 1 << 20);
}

TEST(a_peak_without_huge_pages_does_not_lower_the_memory)
{
	begin();
	read_vm(1 << 30, 0, 1000, 600);
	read_vm(1 << 20, PMC_VM_RESIDENT_IS_PEAK, 1000, 600);
	ck_assert_uint_eq(stats()->resident, 1 << 30);
}

TEST(a_new_thread_counts_whole_and_an_old_one_is_a_lower_bound)
{
	begin();
	read_vm(4096, 0, 1000, 600);
	read_thread(TID + 1, 1, SINCE, 40);
	stream_flush(0);
	ck_assert_uint_eq(wait_in(SPAN_INTERVAL).n, 40);
	ck_assert_int_eq(wait_in(SPAN_INTERVAL).quality.state, STATE_EXACT);

	read_vm(4096, 0, 1000, 600);
	read_thread(TID + 2, 2, BEFORE, 90000);
	stream_flush(0);
	ck_assert_uint_eq(wait_in(SPAN_TOTAL).n, 40);
	ck_assert_int_eq(wait_in(SPAN_TOTAL).quality.state, STATE_PARTIAL);
}

TEST(an_interval_without_a_reading_has_no_figure)
{
	begin();
	stream_flush(0);
	ck_assert_int_eq(wait_in(SPAN_INTERVAL).quality.state, STATE_NOT_COUNTED);
}
