// SPDX-License-Identifier: GPL-2.0-only
/*
 * Multiplexing: groups of events take turns if the counters cannot hold them all.
 * Pure logic, which the unit tests compile for user space.
 *
 * Each group goes into the first turn that has room. What room is left is then
 * offered to all groups, so an event with a counter to itself runs in every
 * turn and stays exact.
 */
#include <linux/bitops.h>
#include <linux/errno.h>

#include "multiplex.h"

struct mux_state {
	struct pmc_mux *mux;
	const struct pmc_pmu_ops *ops;
	const struct pmc_constraints *constraints;
	const struct pmc_event *events;
	unsigned int nr_events;
	struct pmc_error *err;
	u64 members[PMC_MAX_TURNS];	/* a bit for each group */
	u64 keeping;			/* a bit for each event that keeps its domains */
	u64 pinned;			/* those in every turn, as any that samples is */
};

static bool is_member(const struct pmc_event *event, u64 groups)
{
	return event->type == PMC_EVENT_HARDWARE && groups & BIT_ULL(event->group);
}

/* The others pass for software events, so that a refusal numbers events rightly. */
static int plan_turn(struct mux_state *state, unsigned int turn, u64 groups)
{
	struct pmc_event *scratch = state->mux->scratch;
	struct pmc_plan *plan = &state->mux->plans[turn];
	unsigned int i;

	for (i = 0; i < state->nr_events; i++) {
		scratch[i] = state->events[i];
		if (!is_member(&scratch[i], groups | state->pinned))
			scratch[i].type = PMC_EVENT_SOFTWARE;
	}
	plan->constraints = *state->constraints;
	return state->ops->plan(plan, scratch, state->nr_events, state->err);
}

/* The events of @groups that the last plan counts in every domain asked for. */
static u64 whole_events(const struct mux_state *state, u64 groups)
{
	unsigned int i;
	u64 whole = 0;

	for (i = 0; i < state->nr_events; i++)
		if (is_member(&state->events[i], groups) &&
		    state->events[i].domains == state->mux->scratch[i].domains)
			whole |= BIT_ULL(i);
	return whole;
}

/* Those that are whole with just @groups, and are to stay so. */
static u64 keeping_events(struct mux_state *state, unsigned int turn, u64 groups)
{
	if (!state->keeping || plan_turn(state, turn, groups))
		return 0;
	return whole_events(state, groups | state->pinned) & state->keeping;
}

static int add_group(struct mux_state *state, u64 group)
{
	struct pmc_mux *mux = state->mux;
	unsigned int turn;
	u64 members, keeping;
	int ret;

	for (turn = 0; turn < PMC_MAX_TURNS; turn++) {
		members = state->members[turn];
		keeping = keeping_events(state, turn, members) | keeping_events(state, turn, group);
		ret = plan_turn(state, turn, members | group);
		if (members && (ret == -ENOSPC || (!ret && keeping & ~whole_events(state, ~0ULL))))
			continue;
		if (ret)
			return ret;
		state->members[turn] |= group;
		if (turn == mux->nr_turns)
			mux->nr_turns++;
		return 0;
	}
	return pmc_fail(state->err, -ENOSPC,
			"multiplexing these events would take over %d turns; count fewer at a time",
			PMC_MAX_TURNS);
}

/* A newcomer must not cost a member its counter for the host. */
static void offer_room(struct mux_state *state, unsigned int turn, u64 group)
{
	u64 members = state->members[turn], whole;

	plan_turn(state, turn, members);
	whole = whole_events(state, members | state->pinned);
	if (!plan_turn(state, turn, members | group) && !(whole & ~whole_events(state, ~0ULL)))
		state->members[turn] |= group;
}

static unsigned int turns_of(const struct mux_state *state, u64 group)
{
	unsigned int turn, n = 0;

	for (turn = 0; turn < state->mux->nr_turns; turn++)
		n += !!(state->members[turn] & group);
	return n;
}

/* Those with the fewest turns are asked first. */
static void fill_turn(struct mux_state *state, unsigned int turn, u64 groups)
{
	unsigned int turns;
	u64 left, group;

	for (turns = 1; turns < state->mux->nr_turns; turns++) {
		for (left = groups & ~state->members[turn]; left; left &= ~group) {
			group = BIT_ULL(__ffs64(left));
			if (turns_of(state, group) == turns)
				offer_room(state, turn, group);
		}
	}
}

static void finish_turn(struct mux_state *state, unsigned int turn,
			struct pmc_event *events)
{
	struct pmc_mux *mux = state->mux;
	unsigned int i, domain;

	plan_turn(state, turn, state->members[turn]);
	mux->plans[turn].turn = turn;
	for (i = 0; i < state->nr_events; i++) {
		const struct pmc_event *planned = &mux->scratch[i];

		mux->slots[turn][i] = PMC_ZERO_SLOT;
		if (planned->type != PMC_EVENT_HARDWARE)
			continue;
		mux->slots[turn][i] = planned->slot;
		events[i].reason = planned->reason;
		for (domain = 0; domain < PMC_NR_DOMAINS; domain++)
			if (planned->domains & BIT(domain))
				events[i].turns[domain] |= BIT(turn);
	}
}

/**
 * pmc_mux_schedule() - find turns on the counters for all hardware events
 * @mux: receives the plans; just one if everything fits at once
 * @ops: the back end
 * @constraints: for every plan
 * @events: each hardware event among them receives its turns and its reason
 * @nr_events: their number
 * @err: receives the cause of a failure
 *
 * Return: 0, or the back end's error for a group that it refuses.
 */
int pmc_mux_schedule(struct pmc_mux *mux, const struct pmc_pmu_ops *ops,
		     const struct pmc_constraints *constraints, struct pmc_event *events,
		     unsigned int nr_events, struct pmc_error *err)
{
	struct mux_state state = { mux, ops, constraints, events, nr_events, err, { }, 0, 0 };
	unsigned int i, turn;
	u64 groups = 0;
	int ret;

	for (i = 0; i < nr_events; i++) {
		if (events[i].type != PMC_EVENT_HARDWARE)
			continue;
		if (events[i].pinned || pmc_event_samples(&events[i]))
			state.pinned |= BIT_ULL(events[i].group);
		if (events[i].keeps_domains)
			state.keeping |= BIT_ULL(i);
	}

	mux->nr_turns = 0;
	for (i = 0; i < nr_events; i++) {
		if (events[i].type != PMC_EVENT_HARDWARE)
			continue;
		events[i].reason = PMC_REASON_NONE;
		events[i].turns[PMC_HOST] = 0;
		events[i].turns[PMC_GUEST] = 0;
		if (is_member(&events[i], groups))
			continue;
		ret = add_group(&state, BIT_ULL(events[i].group));
		if (ret)
			return ret;
		groups |= BIT_ULL(events[i].group);
	}

	for (turn = 0; turn < mux->nr_turns; turn++) {
		fill_turn(&state, turn, groups);
		finish_turn(&state, turn, events);
	}
	/* Attempts that failed on the way are no failure of the whole. */
	err->text[0] = '\0';
	return 0;
}
