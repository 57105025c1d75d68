// SPDX-License-Identifier: GPL-2.0-only
/* The module's sampling periods, on a CPU that is only arithmetic. */
#include "module/pace.h"
#include "machines.h"
#include "unit.h"

static struct pmc_pace pace;
static struct pmc_window window;
static u64 now, events, weights;

static void start(u32 period, u32 frequency)
{
	struct pmc_event event =
		HW(0x76, .period = period, .frequency = frequency);

	pmc_pace_init(&pace, &event);
}

/* Returns the samples in a second, with each interrupt @skid events late. */
static unsigned int run(double events_per_ns, s64 skid, u64 cost_ns)
{
	unsigned int n = 0;

	for (u64 end = now + NSEC_PER_SEC; now < end; n++) {
		events += (u64)(pace.left + skid);
		now += (u64)((double)(pace.left + skid) / events_per_ns);
		weights += pmc_pace_next(&pace, -skid, now);
		now += cost_ns;
		pmc_pace_limit(&pace, &window, 1, now,
			       pmc_window_needs_cost(&window) ? cost_ns : 0);
	}
	return n;
}

TEST(late_interrupts_do_not_stretch_the_period)
{
	unsigned int n;

	start(100003, 0);
	n = run(1, 700, 0);
	ck_assert_uint_eq(n, 10000);
	ck_assert_uint_eq(weights, 100003ULL * n);
	ck_assert_uint_eq(events - weights, 700);
}

TEST(a_frequency_follows_the_events_rate)
{
	static const double rates[] = { 3, 0.01, 10 };

	start(0, 1000);
	for (size_t i = 0; i < ARRAY_SIZE(rates); i++) {
		run(rates[i], 0, 0);
		run(rates[i], 0, 0);
		ck_assert_double_eq_tol(run(rates[i], 0, 0), 1000, 10);
	}
	ck_assert_uint_eq(weights, events);
}

TEST(the_shortest_period_is_held_to_the_rate_and_let_go_again)
{
	start(PMC_MIN_PERIOD, 0);
	run(3, 100, 0);
	ck_assert_uint_le(run(3, 100, 0), PMC_MAX_SAMPLE_RATE);
	ck_assert_uint_eq(events - weights, 100);

	run(0.0001, 0, 0);
	for (int i = 0; i < 20; i++)
		run(0.0001, 0, 0);
	ck_assert_uint_eq(pace.factor, 1);
}

TEST(slow_samples_are_held_to_an_eighth_of_the_time)
{
	const u64 cost_ns = 50000;

	start(100000, 0);
	run(1, 0, cost_ns);
	ck_assert_uint_le(run(1, 0, cost_ns) * cost_ns, NSEC_PER_SEC / 8);
}

TEST(an_event_cannot_feed_on_its_own_interrupts)
{
	/* Each takes 30 us, all of it outside the handler's own clock. */
	start(PMC_MIN_PERIOD, 0);
	run(1, 30000, 0);
	ck_assert_uint_le(run(1, 30000, 0) * 30000ULL, NSEC_PER_SEC / 8);
}

TEST(an_event_that_has_grown_rare_gets_a_shorter_period)
{
	start(0, 1000);
	pace.left -= 5000;
	pmc_pace_hurry(&pace, NSEC_PER_SEC / 10);
	ck_assert_int_le(pace.left, 1000000 / 16);
	ck_assert_uint_eq(pace.weight, 5000 + pace.left);
}
