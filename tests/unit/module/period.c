// SPDX-License-Identifier: GPL-2.0-only
/* The module's sampling periods, on a CPU that is only arithmetic. */
#include "module/sample/period.h"
#include "tests/unit/support/machines.h"
#include "tests/unit/support/unit.h"

static struct pmc_period p;
static struct pmc_throttle_window window;
static u64 now, events, weights;

static void start(u32 period, u32 frequency)
{
	struct pmc_event event = HW(0x76, .period = period, .frequency = frequency);

	pmc_period_init(&p, &event, 1);
}

/* Returns the samples in a second, with each interrupt @skid events late. */
static unsigned int run(double events_per_ns, s64 skid, u64 cost_ns)
{
	unsigned int n = 0;

	for (u64 end = now + NSEC_PER_SEC; now < end; n++) {
		events += (u64)(p.left + skid);
		now += (u64)((double)(p.left + skid) / events_per_ns);
		weights += pmc_period_next(&p, -skid, now);
		now += cost_ns;
		pmc_period_throttle(&p, &window, 1, now,
				    pmc_throttle_needs_cost(&window) ? cost_ns : 0);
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
	ck_assert_double_eq_tol((double)weights / (double)events, 1, 0.001);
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
	ck_assert_uint_eq(p.factor, 1);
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

TEST(the_lowest_frequency_fits_a_counter)
{
	start(0, 1);
	for (int i = 0; i < 100; i++) {
		run(4, 0, 0);
		ck_assert_int_le(p.left, PMC_MAX_PERIOD);
	}
}

#define TICK_NS (4 * NSEC_PER_MSEC)

struct slice {
	u32 tid;
	u64 ns;
	double per_second;
	double events, weights; /* so far */
};

static struct pmc_periods periods;
static u64 samples;

static void start_cpu(u32 seed)
{
	const struct pmc_event event = HW(0x76, .frequency = 1000);

	periods = (struct pmc_periods){ 0 };
	now = samples = 0;
	pmc_periods_init(&periods, 0, &event, seed);
}

/* A task has the CPU, with events at even distances, and ticks as sample.c has them. */
static void take_slice(struct slice *slice)
{
	double per_ns = slice->per_second / NSEC_PER_SEC;
	u64 began = now, end = now + slice->ns, done = 0;

	if (slice->tid != periods.tid && !pmc_periods_keep_for(&periods, slice->tid, now))
		pmc_periods_switch_to(&periods, slice->tid, now);
	while (now < end) {
		u64 until = MIN(end, now - now % TICK_NS + TICK_NS);
		u64 due = (u64)((double)(until - began) * per_ns + 1e-6) - done;

		if (due < (u64)periods.of->left) {
			done += due;
			periods.of->left -= (s64)due;
			now = until;
			if (now % TICK_NS == 0)
				pmc_periods_shorten(&periods, now);
			continue;
		}
		done += (u64)periods.of->left;
		now = MIN(until, began + (u64)((double)done / per_ns));
		slice->weights += (double)pmc_period_next(periods.of, 0, now);
		samples++;
	}
	slice->events += (double)done;
}

static void take_rounds(struct slice *slices, size_t n, unsigned int rounds)
{
	for (size_t i = 0; i < n * rounds; i++)
		take_slice(&slices[i % n]);
}

static void check_shares(const struct slice *slices, size_t n, double points)
{
	double all_events = 0, all_weights = 0;

	for (size_t i = 0; i < n; i++) {
		all_events += slices[i].events;
		all_weights += slices[i].weights;
	}
	for (size_t i = 0; i < n; i++)
		ck_assert_double_eq_tol(100 * slices[i].weights / all_weights,
					100 * slices[i].events / all_events, points);
}

TEST(phases_of_any_rates_in_any_order_get_their_shares)
{
	static const double rates[] = { 0, 1e3, 3e3, 1e5, 2e6, 3e8, 1e9 };
	const u32 n = ARRAY_SIZE(rates);

	for (u32 i = 1; i < n * n * n; i++) {
		struct slice phases[] = {
			{ 7, 50 * NSEC_PER_MSEC, rates[i % n], 0, 0 },
			{ 7, 50 * NSEC_PER_MSEC, rates[i / n % n], 0, 0 },
			{ 7, 50 * NSEC_PER_MSEC, rates[i / n / n], 0, 0 },
		};

		start_cpu(i);
		take_rounds(phases, ARRAY_SIZE(phases), 1);
		check_shares(phases, ARRAY_SIZE(phases), 3);
		ck_assert_uint_le(samples, 150 + 3 * 20);
	}
}

TEST(the_end_of_a_burst_is_not_carried_into_a_slow_phase)
{
	struct slice phases[] = { { 7, 3 * NSEC_PER_MSEC, 1e8, 0, 0 },
				  { 7, 300 * NSEC_PER_MSEC, 1e6, 0, 0 } };

	start_cpu(1);
	take_rounds(phases, ARRAY_SIZE(phases), 500);
	check_shares(phases, ARRAY_SIZE(phases), 1);
}

TEST(a_quiet_task_beside_a_busy_one_has_periods_of_its_own)
{
	struct slice tasks[] = { { 7, 300000, 1e9, 0, 0 }, { 8, 700000, 1e5, 0, 0 } };

	start_cpu(1);
	take_rounds(tasks, ARRAY_SIZE(tasks), 10000);
	ck_assert_double_eq_tol(tasks[0].weights / tasks[0].events, 1, 0.03);
	ck_assert_double_eq_tol(tasks[1].weights / tasks[1].events, 1, 0.03);
}

TEST(short_lived_tasks_get_their_share_at_about_the_frequency)
{
	struct slice tasks[] = { { 7, 200000, 1e9, 0, 0 }, { 0, 200000, 1e9, 0, 0 } };

	start_cpu(1);
	for (tasks[1].tid = 100; now < 10 * NSEC_PER_SEC; tasks[1].tid++)
		take_rounds(tasks, ARRAY_SIZE(tasks), 1);
	check_shares(tasks, ARRAY_SIZE(tasks), 2);
	ck_assert_uint_le(samples, 2 * 10000);
}

TEST(runs_that_cannot_be_interrupted_weigh_what_they_counted)
{
	static const u32 counts[] = { 100000, 1, 3000, 0, 40 };

	start(0, 1000);
	for (size_t i = 0; i < ARRAY_SIZE(counts); i++) {
		u64 n = 0;

		weights = 0;
		for (int run = 0; run < 50000; run++) {
			u64 weight = pmc_period_guest_run(&p, counts[i], 20000, now += 20000);

			weights += weight;
			n += !!weight;
		}
		ck_assert_double_eq_tol((double)weights, 50000.0 * counts[i],
					1000.0 * counts[i] + 1);
		ck_assert_uint_le(n, 1100);
	}
}
