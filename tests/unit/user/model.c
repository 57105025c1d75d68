// SPDX-License-Identifier: GPL-2.0-only
/* From records to rows, in the cases that the lab cannot bring about at will. */
#include "tests/unit/support/stream.h"
#include "tests/unit/support/unit.h"

TEST(an_incomplete_flush_lengthens_the_interval)
{
	stream_begin();
	stream_vm(1, "a");
	stream_counts(0, guest_of(1, 10, 0), VALUES([MISSES] = 5));
	ck_assert(!stream_flush(PMC_MARKER_INCOMPLETE));
	stream_counts(1, guest_of(1, 10, 0), VALUES([MISSES] = 1ULL << 50));
	ck_assert(stream_flush(0));

	assert_guest(SPAN_INTERVAL, 0, MISSES, (1ULL << 50) + 5, STATE_EXACT);
	ck_assert_uint_eq(stream_report(SPAN_INTERVAL, false)->interval_ns, 2 * NSEC_PER_SEC);
}

TEST(records_that_do_not_add_up_void_one_interval)
{
	stream_begin();
	stream_vm(1, "a");
	stream_counts(0, guest_of(1, 10, 0), VALUES([MISSES] = 5));
	stream_drop_counts(0, VALUES([MISSES] = 1));
	stream_flush(0);
	assert_guest(SPAN_INTERVAL, 0, MISSES, 0, STATE_NOT_COUNTED);
	assert_guest(SPAN_TOTAL, 0, MISSES, 0, STATE_NOT_COUNTED);

	stream_counts(0, guest_of(1, 10, 0), VALUES([MISSES] = 7));
	stream_flush(0);
	assert_guest(SPAN_INTERVAL, 0, MISSES, 7, STATE_EXACT);
	assert_guest(SPAN_TOTAL, 0, MISSES, 7, STATE_PARTIAL);
}

TEST(a_taken_pmu_spares_software_events_and_the_dead)
{
	stream_begin();
	stream_vm(1, "a");
	stream_vm(2, "b");
	stream_counts(0, guest_of(2, 20, 0), VALUES([MISSES] = 3));
	stream_vm_end(2);
	stream_flush(0);
	stream_counts(0, guest_of(1, 10, 0), VALUES([MISSES] = 9, [EXITS] = 4));
	stream_flush(PMC_MARKER_PMU_TAKEN);

	assert_guest(SPAN_INTERVAL, 0, MISSES, 0, STATE_NOT_COUNTED);
	assert_guest(SPAN_INTERVAL, 0, EXITS, 4, STATE_EXACT);
	assert_guest(SPAN_TOTAL, 1, MISSES, 3, STATE_EXACT);
}

static void stream_flagged(uint16_t flags)
{
	struct pmc_owner guest = guest_of(1, 10, 0), host = thread_of(1, 10, 0);

	guest.flags = host.flags = flags;
	stream_begin();
	stream_vm(1, "a");
	stream_vm(2, "b");
	stream_counts(0, guest, VALUES([CYCLES] = 9, [CLOCK] = 5, [EXITS] = 4));
	stream_counts(0, host, VALUES([CYCLES] = 2));
	stream_counts(0, guest_of(2, 20, 0), VALUES([CYCLES] = 3, [CLOCK] = 1));
	stream_flush(PMC_MARKER_DIRECT);
	assert_guest(SPAN_TOTAL, 0, EXITS, 4, STATE_EXACT);
	assert_guest(SPAN_TOTAL, 1, CYCLES, 3, STATE_EXACT);
	assert_guest(SPAN_TOTAL, 1, CLOCK, 1, STATE_EXACT);
}

static enum state hosts_state(int event)
{
	return stream_value(SPAN_TOTAL, 0, event, PMC_HOST).quality.state;
}

TEST(counts_that_hold_kvms_code_are_upper_bounds)
{
	stream_flagged(PMC_OWNER_F_BRACKETED);
	assert_guest(SPAN_TOTAL, 0, CYCLES, 9, STATE_UPPER_BOUND);
	ck_assert_int_eq(hosts_state(CYCLES), STATE_PARTIAL);

	stream_counts(0, guest_of(1, 10, 0), VALUES([CYCLES] = 6));
	stream_flush(PMC_MARKER_SHARED);
	assert_guest(SPAN_INTERVAL, 0, CYCLES, 6, STATE_EXACT);
	assert_guest(SPAN_TOTAL, 0, CYCLES, 15, STATE_UPPER_BOUND);
}

TEST(a_time_that_nothing_told_apart_is_a_bound)
{
	stream_flagged(PMC_OWNER_F_UNTIMED);
	assert_guest(SPAN_TOTAL, 0, CLOCK, 5, STATE_UPPER_BOUND);
	assert_guest(SPAN_TOTAL, 0, CYCLES, 9, STATE_EXACT);
	ck_assert_int_eq(hosts_state(CLOCK), STATE_PARTIAL);
}

TEST(a_tdx_guest_is_not_counted)
{
	struct quality quality;

	stream_flagged(PMC_OWNER_F_HIDDEN | PMC_OWNER_F_BRACKETED);
	quality = stream_value(SPAN_TOTAL, 0, CYCLES, PMC_GUEST).quality;
	ck_assert_int_eq(quality.state, STATE_NOT_COUNTED);
	assert_contains(quality.reason, "TDX");
	assert_guest(SPAN_TOTAL, 0, CLOCK, 5, STATE_EXACT);
}

TEST(ownerless_counts_cast_doubt_only_where_they_fall)
{
	const struct pmc_owner nobody = { .kind = PMC_OWNER_UNATTRIBUTED, .domain = PMC_GUEST };

	stream_begin();
	stream_vm(1, "a");
	stream_counts(0, guest_of(1, 10, 0), VALUES([CYCLES] = 8, [MISSES] = 2));
	stream_counts(1, nobody, VALUES([CYCLES] = 100));
	stream_flush(0);

	assert_guest(SPAN_INTERVAL, 0, CYCLES, 8, STATE_PARTIAL);
	assert_guest(SPAN_INTERVAL, 0, MISSES, 2, STATE_EXACT);
	assert_guest(SPAN_INTERVAL, 1, CYCLES, 0, STATE_EXACT);
	assert_guest(SPAN_INTERVAL, 3, CYCLES, 100, STATE_EXACT);
}

TEST(host_work_finds_its_vcpu_in_any_order_of_rings)
{
	const struct report *report;

	stream_begin();
	stream_vm(1, "a");
	stream_counts(0, thread_of(1, 10, PMC_NO_VCPU), VALUES([MISSES] = 1));
	stream_counts(0, thread_of(1, 11, PMC_NO_VCPU), VALUES([MISSES] = 20));
	stream_counts(1, thread_of(1, 10, 6), VALUES([MISSES] = 300));
	stream_counts(1, guest_of(1, 10, 6), VALUES([CYCLES] = 1));
	/* A KVM_RUN that enters no guest does not make it the vCPU's thread. */
	stream_counts(1, thread_of(1, 11, 6), VALUES([CYCLES] = 1));
	stream_flush(0);

	report = stream_report(SPAN_TOTAL, true);
	ck_assert_uint_eq(report->rows[0].vcpu->id, 6);
	ck_assert_uint_eq(report->rows[0].values[PMC_HOST][MISSES].n, 301);
	ck_assert_int_eq(report->rows[1].kind, ROW_THREADS);
	ck_assert_uint_eq(report->rows[1].values[PMC_HOST][MISSES].n, 20);
}

TEST(a_vm_does_not_inherit_its_predecessors_work)
{
	stream_begin();
	stream_vm(1, "a");
	stream_vm_end(1);
	stream_vm(2, "b");
	stream_counts(0, thread_of(1, 10, PMC_NO_VCPU), VALUES([MISSES] = 1));
	stream_counts(0, thread_of(2, 10, 0), VALUES([MISSES] = 20));
	stream_flush(0);

	ck_assert_uint_eq(stream_value(SPAN_TOTAL, 0, MISSES, PMC_HOST).n, 1);
	ck_assert_uint_eq(stream_value(SPAN_TOTAL, 1, MISSES, PMC_HOST).n, 20);
}

TEST(lost_lifetime_records_are_made_up_for)
{
	const struct report *report;

	stream_begin();
	stream_vm(1, "gone");
	stream_counts(0, guest_of(2, 20, 0), VALUES([MISSES] = 3));
	stream_flush(0);
	ck_assert_str_eq(stream_report(SPAN_TOTAL, false)->rows[1].vm->label.name, "vm-2");

	stream_vm(2, "late");
	vms_end_unannounced(&model.vms, model.to, (struct sink){ model_feed, &model });
	stream_flush(0);
	report = stream_report(SPAN_INTERVAL, false);
	ck_assert_uint_eq(report->nr_rows, 3);
	ck_assert_str_eq(report->rows[0].vm->label.name, "late");
	assert_guest(SPAN_TOTAL, 1, MISSES, 3, STATE_EXACT);
}

TEST(a_vm_whose_process_is_gone_takes_its_predecessors_name)
{
	stream_begin();
	stream_vm(1, "web");
	stream_vm(101, NULL);
	stream_vm(102, NULL);
	ck_assert_str_eq(model.vms.all[1]->label.name, "web");
	ck_assert_str_eq(model.vms.all[2]->label.name, "-4002");
}

TEST(a_share_of_a_cache_is_of_everyones_misses_there)
{
	const struct report *report;
	double share;

	stream_begin();
	stream_vm(1, "a");
	stream_counts(0, guest_of(1, 10, 0), VALUES([MISSES] = 30));
	stream_counts(0, thread_of(0, 20, PMC_NO_VCPU), VALUES([MISSES] = 10));
	stream_flush(0);
	report = stream_report(SPAN_TOTAL, false);
	ck_assert(row_llc_share(report, &report->rows[0], 0, &share));
	ck_assert_double_eq(share, 0.75);
	ck_assert(!row_llc_share(report, &report->rows[0], 1, &share));

	stream_flush(PMC_MARKER_PMU_TAKEN);
	report = stream_report(SPAN_TOTAL, false);
	ck_assert(!row_llc_share(report, &report->rows[0], 0, &share));
}

TEST(a_thread_that_comes_after_a_loss_may_have_lost_counts_too)
{
	const struct pmc_owner nobody = { .kind = PMC_OWNER_UNATTRIBUTED };

	choose_cpu("skx", 0);
	list.layout.merged = true;
	ck_assert_ptr_null(resolve("cycles", NULL));
	grant();
	stream_begin_by(BY_THREAD);
	stream_counts(0, nobody, VALUES(100, 1));
	stream_flush(0);
	stream_counts(0, thread_of(0, 10, PMC_NO_VCPU), VALUES(5, 1));
	stream_counts(1, guest_of(1, 10, 0), VALUES(2, 1));
	stream_flush(0);

	assert_guest(SPAN_INTERVAL, 0, CYCLES, 7, STATE_EXACT);
	assert_guest(SPAN_TOTAL, 0, CYCLES, 7, STATE_PARTIAL);
}
