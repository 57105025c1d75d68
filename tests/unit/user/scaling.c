// SPDX-License-Identifier: GPL-2.0-only
/* Estimates for events that took turns, or that only some cores have. */
#include "count/metric-eval.h"
#include "count/repeat.h"
#include "tests/unit/support/stream.h"
#include "tests/unit/support/unit.h"

#define MS NSEC_PER_MSEC

/* Two events that need the same counter, so that each has a turn of its own. */
enum {
	FIRST,
	SECOND,
	TIME,
	FIRST_WAITS = 4,
	SECOND_WAITS
};

static void begin(void)
{
	choose_cpu("hsx", 0);
	ck_assert_ptr_null(resolve("r148,r8a3", NULL));
	grant();
	ck_assert_uint_eq(list.layout.nr_waits, 2);
	stream_begin_by(BY_VM);
	stream_vm(1, "a");
}

static void interval(uint64_t first, uint64_t first_ns, uint64_t second, uint64_t second_ns)
{
	stream_counts(0, guest_of(1, 10, 0),
		      VALUES([FIRST] = first, [SECOND] = second, [TIME] = first_ns + second_ns,
			     [SECOND_WAITS] = first_ns, [FIRST_WAITS] = second_ns));
	stream_flush(0);
}

static struct quality quality_of(enum span span, int event)
{
	return stream_value(span, 0, event, PMC_GUEST).quality;
}

TEST(each_is_scaled_by_its_own_coverage)
{
	begin();
	interval(1000, 250 * MS, 3000, 750 * MS);
	assert_guest(SPAN_INTERVAL, 0, FIRST, 4000, STATE_SCALED);
	assert_guest(SPAN_INTERVAL, 0, SECOND, 4000, STATE_SCALED);
	assert_guest(SPAN_INTERVAL, 0, TIME, 1000 * MS, STATE_EXACT);
	ck_assert_double_eq(quality_coverage(quality_of(SPAN_TOTAL, FIRST)), 0.25);
	ck_assert_double_eq(quality_coverage(quality_of(SPAN_TOTAL, SECOND)), 0.75);
	ck_assert_ptr_null(quality_of(SPAN_TOTAL, FIRST).reason);
}

TEST(large_counts_do_not_overflow)
{
	begin();
	interval((1ULL << 50) + 1, 1ULL << 45, 1ULL << 50, 3ULL << 45);
	assert_guest(SPAN_TOTAL, 0, FIRST, (1ULL << 52) + 4, STATE_SCALED);
	assert_guest(SPAN_TOTAL, 0, SECOND, (1ULL << 52) / 3, STATE_SCALED);
}

TEST(no_turn_is_no_zero_and_no_later_spike)
{
	begin();
	interval(1000, 100 * MS, 0, 0);
	assert_guest(SPAN_INTERVAL, 0, FIRST, 1000, STATE_EXACT);
	assert_guest(SPAN_INTERVAL, 0, SECOND, 0, STATE_NOT_COUNTED);
	assert_guest(SPAN_TOTAL, 0, SECOND, 0, STATE_NOT_COUNTED);
	assert_contains(quality_of(SPAN_TOTAL, SECOND).reason, "no turn");

	interval(500, 50 * MS, 50, 50 * MS);
	assert_guest(SPAN_INTERVAL, 0, SECOND, 100, STATE_SCALED);
	assert_guest(SPAN_TOTAL, 0, SECOND, 200, STATE_SCALED);

	interval(1000, 100 * MS, 0, 0);
	model_settle(&model);
	assert_guest(SPAN_TOTAL, 0, SECOND, 300, STATE_SCALED);
}

TEST(a_few_microseconds_do_not_speak_for_a_long_gap)
{
	begin();
	interval(1000, 100 * MS, 0, 0);
	interval(0, 0, 0, 10 * MS);
	interval(50, 5000, 0, 0);
	model_settle(&model);
	assert_guest(SPAN_TOTAL, 0, FIRST, 1155, STATE_SCALED);
}

TEST(an_owner_that_did_not_run_has_exactly_nothing)
{
	begin();
	stream_flush(0);
	assert_guest(SPAN_INTERVAL, 0, FIRST, 0, STATE_EXACT);
}

TEST(totals_never_fall)
{
	unsigned int seed = 6;
	uint64_t before = 0;

	begin();
	for (int i = 0; i < 500; i++) {
		uint64_t time = (uint64_t)(rand_r(&seed) % 3) * 9 * MS;
		uint64_t count = time ? (uint64_t)rand_r(&seed) >> rand_r(&seed) % 31 : 0;

		interval(count, time, 0, (uint64_t)rand_r(&seed));
		ck_assert_uint_ge(stream_value(SPAN_TOTAL, 0, FIRST, PMC_GUEST).n, before);
		before = stream_value(SPAN_TOTAL, 0, FIRST, PMC_GUEST).n;
	}
	ck_assert_uint_gt(before, 0);
}

TEST(a_short_sample_and_a_changing_rate_are_called_rough)
{
	begin();
	interval(1000, 3 * MS, 70000, 100 * MS);
	assert_contains(quality_of(SPAN_TOTAL, FIRST).reason, "only a few turns");

	interval(50000, 100 * MS, 70000, 100 * MS);
	interval(5000, 100 * MS, 80000, 100 * MS);
	assert_contains(quality_of(SPAN_TOTAL, FIRST).reason, "its rate changed");
	ck_assert_ptr_null(quality_of(SPAN_TOTAL, SECOND).reason);
}

TEST(what_others_push_off_for_long_is_called_rough)
{
	enum {
		FIXED = 2,
		ITS_TIME,
		FIXED_WAITS = 7
	};

	choose_cpu("hsx", 0);
	ck_assert_ptr_null(resolve("r148,r8a3,cycles", NULL));
	grant();
	stream_begin_by(BY_VM);
	stream_vm(1, "a");

	stream_counts(0, guest_of(1, 10, 0),
		      VALUES([FIXED] = 90, [ITS_TIME] = 10 * MS, [FIXED_WAITS] = MS));
	stream_flush(0);
	assert_guest(SPAN_INTERVAL, 0, FIXED, 100, STATE_SCALED);
	ck_assert_ptr_null(quality_of(SPAN_INTERVAL, FIXED).reason);

	stream_counts(0, guest_of(1, 10, 0),
		      VALUES([FIXED] = 70, [ITS_TIME] = 100 * MS, [FIXED_WAITS] = 30 * MS));
	stream_flush(0);
	assert_contains(quality_of(SPAN_INTERVAL, FIXED).reason, "a guest's own PMU");

	stream_counts(0, guest_of(1, 10, 0),
		      VALUES([FIXED] = 1, [ITS_TIME] = 100 * MS, [FIXED_WAITS] = 98 * MS));
	stream_flush(0);
	ck_assert_int_eq(quality_of(SPAN_INTERVAL, FIXED).state, STATE_NOT_COUNTED);
}

TEST(a_vm_is_scaled_as_a_whole)
{
	begin();
	stream_counts(0, guest_of(1, 10, 0),
		      VALUES([FIRST] = 70, [TIME] = 20 * MS, [SECOND_WAITS] = 20 * MS));
	stream_counts(1, guest_of(1, 11, 1),
		      VALUES([SECOND] = 5, [TIME] = 20 * MS, [FIRST_WAITS] = 20 * MS));
	stream_flush(0);
	assert_guest(SPAN_TOTAL, 0, FIRST, 140, STATE_SCALED);
	assert_guest(SPAN_TOTAL, 0, SECOND, 10, STATE_SCALED);
}

/* CPU 0 is a performance core, and CPU 1 an efficient one. */
TEST(a_hybrid_cpu_counts_an_event_only_where_it_means_that)
{
	enum {
		ARCHITECTURAL,
		BIG,
		SMALL,
		ITS_TIME
	};

	choose_cpu("GenuineIntel-6-97", PMC_PMU_F_HYBRID);
	ck_assert_ptr_null(resolve("instructions,r20d1,cpu_atom/r20d1/", NULL));
	grant();
	stream_begin_by(BY_VM);
	topology.core_of[0] = CORE_PERFORMANCE;
	topology.core_of[1] = CORE_EFFICIENT;
	stream_vm(1, "a");

	stream_counts(0, guest_of(1, 10, 0), VALUES(100, 7, 7, [ITS_TIME] = MS));
	stream_flush(0);
	assert_guest(SPAN_INTERVAL, 0, BIG, 7, STATE_EXACT);
	assert_guest(SPAN_INTERVAL, 0, SMALL, 0, STATE_NOT_COUNTED);

	stream_counts(1, guest_of(1, 10, 0), VALUES(20, 3, 3, [ITS_TIME] = MS));
	stream_flush(0);
	assert_guest(SPAN_INTERVAL, 0, BIG, 0, STATE_NOT_COUNTED);
	assert_guest(SPAN_TOTAL, 0, BIG, 7, STATE_PARTIAL);
	assert_guest(SPAN_TOTAL, 0, SMALL, 3, STATE_PARTIAL);
	assert_guest(SPAN_TOTAL, 0, ARCHITECTURAL, 120, STATE_EXACT);
}

TEST(a_type_of_core_that_had_no_turn_is_estimated_from_the_other)
{
	const struct value big = { 9000, { STATE_EXACT, NULL, 900 * MS, 900 * MS } };
	const struct value small = { 0, { STATE_NOT_COUNTED, "no turn", 100 * MS, 0 } };
	struct value sum = small, idle = { 0 };

	value_add_other_cores(&sum, big);
	ck_assert_uint_eq(sum.n, 10000);
	ck_assert_int_eq(sum.quality.state, STATE_SCALED);
	ck_assert_uint_eq(sum.quality.enabled, 1000 * MS);
	ck_assert_uint_eq(sum.quality.running, 900 * MS);

	value_add_other_cores(&idle, small);
	ck_assert_int_eq(idle.quality.state, STATE_NOT_COUNTED);
}

TEST(runs_give_a_mean_and_its_standard_error)
{
	static const uint64_t counts[] = { 90, 110, 90, 110 };
	struct repeat repeat = { 0 };
	struct report *report;

	choose_cpu("skx", 0);
	list.layout.merged = true;
	ck_assert_ptr_null(resolve("cycles,instructions", NULL));
	grant();
	stream_begin_by(BY_NOTHING);
	for (size_t i = 0; i < ARRAY_SIZE(counts); i++) {
		stream_counts(0, thread_of(0, 0, PMC_NO_VCPU),
			      VALUES(counts[i], (1ULL << 60) + 1, MS));
		stream_flush(0);
		report = stream_report(SPAN_INTERVAL, false);
		repeat_add(&repeat, report);
	}

	repeat_finish(&repeat, report);
	ck_assert_uint_eq(report->rows[0].values[0][0].n, 100);
	ck_assert_double_eq_tol(report->rows[0].spreads[0], 0.057735, 1e-6);
	ck_assert_uint_eq(report->rows[0].values[0][1].n, (1ULL << 60) + 1);
	ck_assert_double_eq_tol(report->rows[0].spreads[1], 0, 1e-8);
	report_free(report);
	repeat_free(&repeat);
}
