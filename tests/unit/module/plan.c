// SPDX-License-Identifier: GPL-2.0-only
/* The back ends' register values, against the vendors' manuals. */
#include <errno.h>

#include "tests/unit/support/machines.h"
#include "tests/unit/support/unit.h"

static struct pmc_plan plan;
static struct pmc_error error;

static void amd(unsigned int nr_counters)
{
	machine_amd(nr_counters);
	plan.constraints = machine_terms(PMC_SPLIT_FILTERED);
}

static void intel(void)
{
	machine_intel(0x700000003);
	plan.constraints = machine_terms(PMC_SPLIT_BRACKETED);
}

static const struct pmc_counter *counter_of(const struct pmc_event *event)
{
	return &plan.counters[event->slot - PMC_COUNTER_SLOT(0)];
}

TEST(amd_gives_the_spare_counter_to_cycles)
{
	struct pmc_event events[] = { HW(0xc0), HW(0x4843), HW(0x76) };
	const struct pmc_counter *cycles;

	amd(4);
	ck_assert_int_eq(pmc_x86_plan(&plan, events, 3, &error), 0);
	cycles = counter_of(&events[2]);
	ck_assert_uint_eq(events[2].domains, PMC_DOMAIN_ALL);
	ck_assert_uint_eq(cycles->control, 0x430076);
	ck_assert_uint_eq(plan.counters[cycles->guest_twin].control, 0x10000430076);
	ck_assert_uint_eq(events[1].domains, 1U << PMC_GUEST);
	ck_assert_uint_eq(events[1].reason, PMC_REASON_NO_COUNTER);
	ck_assert_uint_eq(counter_of(&events[1])->control, 0x10000434843);
}

TEST(only_spare_counters_tell_a_guests_time)
{
	struct pmc_event events[] = { HW(0xc0), HW(0x4843) };

	amd(6);
	plan.constraints.wants_guest_cycles = true;
	ck_assert_int_eq(pmc_x86_plan(&plan, events, 2, &error), 0);
	ck_assert(plan.timed);
	ck_assert_uint_eq(plan.counters[plan.twins[0].both].control, 0x430076);
	ck_assert_uint_eq(plan.counters[plan.twins[0].guest].control, 0x10000430076);

	plan.constraints.counters = 0x3e;
	ck_assert_int_eq(pmc_x86_plan(&plan, events, 2, &error), 0);
	ck_assert(!plan.timed);
	ck_assert_uint_eq(plan.nr_counters, 4);
	ck_assert_uint_eq(events[1].domains, PMC_DOMAIN_ALL);
	for (unsigned int i = 0; i < plan.nr_counters; i++)
		ck_assert_uint_ne(plan.counters[i].index, 0);
}

TEST(equal_events_share_a_counter)
{
	struct pmc_event events[] = { HW(0xc0), HW(0xc0), HW(0xc0) };

	amd(6);
	events[2].modes = PMC_MODE_USER;
	ck_assert_int_eq(pmc_x86_plan(&plan, events, 3, &error), 0);
	ck_assert_uint_eq(plan.nr_counters, 4);
	ck_assert_uint_eq(events[0].slot, events[1].slot);
	ck_assert_uint_eq(counter_of(&events[2])->control, 0x4100c0);
}

TEST(amd_gives_flops_an_even_counter_and_merges_the_next)
{
	struct pmc_event events[] = { HW(0xc0), HW(0xff03) };
	const struct pmc_counter *merge = &plan.counters[3];

	amd(4);
	ck_assert_int_eq(pmc_x86_plan(&plan, events, 2, &error), 0);
	ck_assert_uint_eq(plan.nr_counters, 3);
	ck_assert_uint_eq(plan.nr_helpers, 1);
	ck_assert_uint_eq(counter_of(&events[1])->index % 2, 0);
	ck_assert_uint_eq(merge->index, counter_of(&events[1])->index + 1);
	ck_assert_uint_eq(merge->control, 0xf004000ff);
}

TEST(a_merged_event_takes_one_counter)
{
	struct pmc_event event = HW(0xc0, .flags = PMC_EVENT_F_MERGED);

	amd(6);
	ck_assert_int_eq(pmc_x86_plan(&plan, &event, 1, &error), 0);
	ck_assert_uint_eq(plan.nr_counters, 1);
	ck_assert_uint_eq(counter_of(&event)->control, 0x4300c0);
	ck_assert_uint_eq(counter_of(&event)->guest_twin, PMC_NO_TWIN);
}

TEST(extra_registers_are_intels_and_have_reserved_bits)
{
	struct pmc_event event = HW(0x01b7, .extra = PMC_EXTRA_FRONTEND, .extra_value = 1ULL << 40);

	intel();
	ck_assert_int_eq(pmc_x86_plan(&plan, &event, 1, &error), -EINVAL);
	event.extra = PMC_EXTRA_OFFCORE;
	ck_assert_int_eq(pmc_x86_plan(&plan, &event, 1, &error), 0);
	event.extra_value = 1;
	event.second_config = 0x1001bb;
	ck_assert_int_eq(pmc_x86_plan(&plan, &event, 1, &error), -EINVAL);
	event.second_config = 0;
	pmc_x86.shared_extras = true;
	ck_assert_int_eq(pmc_x86_plan(&plan, &event, 1, &error), -EOPNOTSUPP);
	amd(6);
	ck_assert_int_eq(pmc_x86_plan(&plan, &event, 1, &error), -EOPNOTSUPP);
	pmc_power_choose(POWER8_PVR);
	ck_assert_int_eq(pmc_power_plan(&plan, &event, 1, &error), -EOPNOTSUPP);
}

TEST(intels_second_unit_mask_is_not_amds_guest_filter)
{
	struct pmc_event events[] = { HW(0x0024), HW(0x10000000024) };

	machine_intel(0xff);
	plan.constraints = machine_terms(PMC_SPLIT_FILTERED);
	ck_assert_int_eq(pmc_x86_plan(&plan, events, 2, &error), -EINVAL);
	pmc_x86.event_bits |= 0xffULL << 40;
	ck_assert_int_eq(pmc_x86_plan(&plan, events, 2, &error), 0);
	ck_assert_uint_eq(plan.nr_counters, 4);
	for (int i = 0; i < 2; i++) {
		const struct pmc_counter *both = counter_of(&events[i]);
		const struct pmc_counter *guest = &plan.counters[both->guest_twin];

		ck_assert(guest->guest_only && !both->guest_only);
		ck_assert_uint_eq(guest->control, events[i].config | 0x430000);
	}
}

TEST(periods_keep_to_the_limits_of_linuxs_driver)
{
	intel();
	pmc_x86.min_period = 32;
	pmc_x86.prec_dist_step = 64;
	ck_assert_uint_eq(pmc_x86_limit_period(0x4300c0, false, 1), 32);
	ck_assert_uint_eq(pmc_x86_limit_period(0x4300c0, false, 1001), 1001);
	ck_assert_uint_eq(pmc_x86_limit_period(0x43003c, true, 1), 128);
	ck_assert_uint_eq(pmc_x86_limit_period(0x4301c0, false, 1), 128);
	ck_assert_uint_eq(pmc_x86_limit_period(0x10c301c0, false, 1001), 1024);
	ck_assert_uint_eq(pmc_x86_limit_period(0x4301c0, false, 1024), 1024);
}

/* Several sessions together can ask for more than one may. */
TEST(a_ninth_sampler_is_refused)
{
	struct pmc_event events[PMC_MAX_SAMPLERS + 1];

	machine_intel(0x7000003ff);
	plan.constraints = machine_terms(PMC_SPLIT_BRACKETED);
	for (size_t i = 0; i <= PMC_MAX_SAMPLERS; i++)
		events[i] = (struct pmc_event)HW(0xc4, .period = 1000);
	ck_assert_int_eq(pmc_x86_plan(&plan, events, PMC_MAX_SAMPLERS, &error), 0);
	ck_assert_int_eq(pmc_x86_plan(&plan, events, PMC_MAX_SAMPLERS + 1, &error), -ENOSPC);
}

TEST(intel_moves_events_to_fixed_counters)
{
	struct pmc_event events[] = {
		HW(0xc0), HW(0x3c), HW(0x300), HW(0x412e), HW(0xc4), HW(0xc5)
	};

	intel();
	events[1].modes = PMC_MODE_USER;
	ck_assert_int_eq(pmc_x86_plan(&plan, events, 5, &error), 0);
	ck_assert_uint_eq(counter_of(&events[0])->control, 0x003);
	ck_assert_uint_eq(counter_of(&events[1])->control, 0x020);
	ck_assert_uint_eq(counter_of(&events[2])->control, 0x300);
	ck_assert_uint_eq(counter_of(&events[2])->read_index, 0x40000002);
	ck_assert_uint_eq(counter_of(&events[3])->control, 0x43412e);

	ck_assert_int_eq(pmc_x86_plan(&plan, events, 6, &error), -ENOSPC);
	assert_contains(error.text, "event 6 (rc5)");
}

TEST(a_fixed_counter_takes_no_qualifier)
{
	struct pmc_event event = HW(0x18000c0);

	intel();
	event.counters = 0x700000000;
	ck_assert_int_eq(pmc_x86_plan(&plan, &event, 1, &error), -EOPNOTSUPP);
}

/* The lab compares the host's registers with perf's; a guest's differ in MMCR2. */
TEST(power8_freezes_the_kernel_where_it_runs)
{
	struct pmc_event events[] = { HW(0x1e), HW(0x2), HW(0x300fe), HW(0x4c042) };
	struct power_mmcr host, guest;

	pmc_power_choose(POWER8_PVR);
	events[1].modes = PMC_MODE_USER;
	ck_assert_int_eq(pmc_power_plan(&plan, events, 4, &error), 0);
	host = pmc_power_mmcr(&plan, POWER_HYPERVISOR);
	guest = pmc_power_mmcr(&plan, POWER_SUPERVISOR);
	ck_assert_uint_eq(guest.mmcr1, 0x000c00001e02fe42);
	ck_assert_uint_eq(host.mmcr2, 1ULL << 48);
	ck_assert_uint_eq(guest.mmcr2, 1ULL << 54 | 1ULL << 48);
}

TEST(power8_in_a_guest_can_count_its_hypervisor_alone)
{
	struct pmc_event event = HW(0x1e);

	pmc_power_choose(POWER8_PVR);
	event.modes = PMC_MODE_HYPERVISOR;
	ck_assert_int_eq(pmc_power_plan(&plan, &event, 1, &error), 0);
	ck_assert_uint_eq(pmc_power_mmcr(&plan, POWER_SUPERVISOR).mmcr2, 3ULL << 62);
}

TEST(power8_refuses_a_seventh_event)
{
	struct pmc_event events[] = { HW(0x1e),	   HW(0x2),	HW(0x300fe), HW(0x4c042),
				      HW(0x200f4), HW(0x400fa), HW(0x4080) };

	pmc_power_choose(POWER8_PVR);
	ck_assert_int_eq(pmc_power_plan(&plan, events, 6, &error), 0);
	ck_assert_uint_eq(counter_of(&events[4])->index, 5);
	ck_assert_int_eq(pmc_power_plan(&plan, events, 7, &error), -ENOSPC);
}

/* The lab's POWER9 is of revision 2.2. */
TEST(power9s_errata_go_by_its_revision)
{
	struct pmc_event flops = HW(0x100f4), tlb = HW(0x1c058);

	ck_assert(pmc_power_choose(0x004e1201));
	ck_assert_int_eq(pmc_power_plan(&plan, &flops, 1, &error), -EINVAL);
	ck_assert_int_eq(pmc_power_plan(&plan, &tlb, 1, &error), 0);
	ck_assert(pmc_power_choose(0x004e2201));
	ck_assert_int_eq(pmc_power_plan(&plan, &flops, 1, &error), 0);
	ck_assert(!pmc_power_choose(0x003f0201));
}
