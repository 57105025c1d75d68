// SPDX-License-Identifier: GPL-2.0-only
/* The module's placing of events on counters and in turns, against brute force. */
#include <errno.h>

#include "module/core/counter-assign.h"
#include "module/core/multiplex.h"
#include "tests/unit/support/machines.h"
#include "tests/unit/support/unit.h"

#define COUNTERS 6
#define ROUNDS 5000

static unsigned int seed = 1;

static unsigned int below(unsigned int limit)
{
	return (unsigned int)rand_r(&seed) % limit;
}

/* Each of @n is set once in @rarity. */
static u32 random_bits(unsigned int n, unsigned int rarity)
{
	u32 bits = 0;

	while (n--)
		bits = bits << 1 | !below(rarity);
	return bits;
}

/* What an event takes if it starts at counter @c; 0 if it cannot. */
static u64 footprint(bool paired, unsigned int c)
{
	return !paired ? 1ULL << c : c % 2 ? 0 : 3ULL << c;
}

static bool exists(const u64 *allowed, u32 paired, unsigned int n, u64 used)
{
	for (unsigned int c = 0; n && c < 40; c++) {
		u64 needs = footprint(paired & 1, c);

		if (needs && !(needs & ~(*allowed & ~used)) &&
		    exists(allowed + 1, paired >> 1, n - 1, used | needs))
			return true;
	}
	return !n;
}

TEST(finds_an_assignment_whenever_there_is_one)
{
	unsigned int placed = 0, with_pairs = 0;

	for (int round = 0; round < ROUNDS; round++) {
		unsigned int n = 1 + below(COUNTERS);
		u32 paired = random_bits(n, 8);
		u64 allowed[COUNTERS], used = 0;
		u8 counter[COUNTERS];
		bool found;

		for (unsigned int i = 0; i < n; i++) {
			u64 bits = ~random_bits(COUNTERS, paired >> i & 1 ? 4 : 2);

			allowed[i] = (bits & 0xf) | (bits & 0x30) << 28;
		}
		found = pmc_assign_counters(allowed, paired, n, counter);
		ck_assert_int_eq(found, exists(allowed, paired, n, 0));
		for (unsigned int i = 0; found && i < n; i++) {
			u64 needs = footprint(paired >> i & 1, counter[i]);

			ck_assert(needs && !(needs & ~(allowed[i] & ~used)));
			used |= needs;
		}
		placed += found;
		with_pairs += found && paired;
	}
	ck_assert(placed > ROUNDS / 5 && placed < ROUNDS * 4 / 5);
	ck_assert_uint_gt(with_pairs, ROUNDS / 20);
}

/* Distinct events in groups, with any constraint, and offcore ones among them. */
struct problem {
	struct pmc_event events[12];
	unsigned int n;
};

static void make_problem(struct problem *problem)
{
	problem->n = 1 + below(ARRAY_SIZE(problem->events));
	for (unsigned int i = 0; i < problem->n; i++) {
		struct pmc_event *event = &problem->events[i];

		*event = (struct pmc_event)HW(0x0110 + i, .group = below(problem->n));
		event->counters = below(3) ? 0xf : 1 + below(15);
		if (below(4))
			continue;
		event->config = 0x01b7 | (u64)i << 24;
		event->second_config = 0x01bb | (u64)i << 24;
		event->extra = PMC_EXTRA_OFFCORE;
		event->extra_value = 1 + below(3);
	}
}

static bool fit_at_once(const struct problem *problem, u64 groups)
{
	u64 allowed[ARRAY_SIZE(problem->events)], responses = 0;
	unsigned int n = 0;

	for (unsigned int i = 0; i < problem->n; i++) {
		const struct pmc_event *event = &problem->events[i];

		if (!(groups >> event->group & 1))
			continue;
		allowed[n++] = event->counters;
		responses |= event->extra ? 1ULL << event->extra_value : 0;
	}
	return __builtin_popcountll(responses) <= 2 && exists(allowed, 0, n, 0);
}

static void check_turn(const struct problem *problem, const struct pmc_mux *mux, unsigned int turn)
{
	u64 used = 0, in = 0, out = 0;

	for (unsigned int i = 0; i < problem->n; i++) {
		const struct pmc_event *event = &problem->events[i];
		unsigned int slot = mux->slots[turn][i];
		const struct pmc_counter *counter;

		ck_assert_int_eq(event->turns[PMC_GUEST] >> turn & 1, slot != PMC_ZERO_SLOT);
		*(slot == PMC_ZERO_SLOT ? &out : &in) |= 1ULL << event->group;
		if (slot == PMC_ZERO_SLOT)
			continue;
		counter = &mux->plans[turn].counters[slot - PMC_COUNTER_SLOT(0)];
		ck_assert((event->counters & ~used) >> counter->index & 1);
		used |= 1ULL << counter->index;
		ck_assert_uint_eq(counter->control & 0xff00ffff, counter->extra_register == 0x1a7 ?
									 event->second_config :
									 event->config);
		ck_assert_uint_eq(counter->extra_value, event->extra_value);
	}

	ck_assert_msg(!(in & out), "a group is split");
	for (unsigned int group = 0; group < problem->n; group++)
		ck_assert_msg(!(out >> group & 1) || !fit_at_once(problem, in | 1ULL << group),
			      "room is wasted");
}

TEST(events_take_turns_only_if_they_must_and_groups_stay_whole)
{
	const struct pmc_pmu_ops *ops = machine_intel(0xf);
	static struct pmc_mux mux;
	unsigned int outcomes[3] = { 0 };

	for (int round = 0; round < ROUNDS; round++) {
		struct problem problem;
		struct pmc_error error;
		bool possible = true;
		int ret;

		make_problem(&problem);
		for (unsigned int group = 0; group < problem.n; group++)
			possible &= fit_at_once(&problem, 1ULL << group);
		ret = machine_schedule(&mux, ops, PMC_SPLIT_BRACKETED, problem.events, problem.n,
				       &error);
		ck_assert_int_eq(ret, possible ? 0 : -ENOSPC);
		outcomes[ret ? 0 : MIN(mux.nr_turns, 2)]++;
		if (ret)
			continue;

		ck_assert_int_eq(mux.nr_turns == 1, fit_at_once(&problem, ~0ULL));
		for (unsigned int i = 0; i < problem.n; i++)
			ck_assert(problem.events[i].turns[PMC_HOST]);
		for (unsigned int turn = 0; turn < mux.nr_turns; turn++)
			check_turn(&problem, &mux, turn);
	}
	for (size_t i = 0; i < ARRAY_SIZE(outcomes); i++)
		ck_assert_uint_gt(outcomes[i], ROUNDS / 100);
}

TEST(the_hosts_twins_never_cause_turns)
{
	struct pmc_event events[] = { HW(0xc0, .group = 0), HW(0x76, .group = 1),
				      HW(0xc2, .group = 2), HW(0xc3, .group = 3),
				      HW(0x4843, .group = 4) };
	static struct pmc_mux mux;
	struct pmc_error error;

	ck_assert_int_eq(machine_schedule(&mux, machine_amd(6), PMC_SPLIT_FILTERED, events,
					  ARRAY_SIZE(events), &error),
			 0);
	ck_assert_uint_eq(mux.nr_turns, 1);
	ck_assert_uint_eq(events[1].turns[PMC_HOST], 1);
	ck_assert_uint_eq(events[0].turns[PMC_HOST], 0);
	ck_assert_uint_eq(events[0].reason, PMC_REASON_NO_COUNTER);
}

TEST(a_twin_that_was_granted_outlasts_another_session)
{
	struct pmc_event events[] = { HW(0xc0, .group = 0, .keeps_domains = true),
				      HW(0x76, .group = 1, .keeps_domains = true),
				      HW(0xc2, .group = 2, .keeps_domains = true),
				      HW(0xc3, .group = 3, .keeps_domains = true),
				      HW(0x4843, .group = 4, .keeps_domains = true,
					 .pinned = true) };
	static struct pmc_mux mux;
	struct pmc_error error;

	ck_assert_int_eq(machine_schedule(&mux, machine_amd(6), PMC_SPLIT_FILTERED, events,
					  ARRAY_SIZE(events), &error),
			 0);
	ck_assert_uint_eq(mux.nr_turns, 2);
	for (size_t i = 0; i < ARRAY_SIZE(events); i++) {
		ck_assert(events[i].turns[PMC_HOST]);
		ck_assert_uint_eq(events[i].turns[PMC_HOST], events[i].turns[PMC_GUEST]);
	}
	ck_assert_uint_eq(events[4].turns[PMC_HOST], 3);
}

TEST(there_is_a_limit_to_turns)
{
	struct pmc_event events[PMC_MAX_TURNS + 1];
	static struct pmc_mux mux;
	struct pmc_error error;

	for (unsigned int i = 0; i < ARRAY_SIZE(events); i++)
		events[i] = (struct pmc_event)HW(0x10 + i, .group = i);
	ck_assert_int_eq(machine_schedule(&mux, machine_amd(1), PMC_SPLIT_BRACKETED, events,
					  PMC_MAX_TURNS, &error),
			 0);
	ck_assert_int_eq(machine_schedule(&mux, machine_amd(1), PMC_SPLIT_BRACKETED, events,
					  PMC_MAX_TURNS + 1, &error),
			 -ENOSPC);
	assert_contains(error.text, "over 32 turns");
}
