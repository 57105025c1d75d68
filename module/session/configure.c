// SPDX-License-Identifier: GPL-2.0-only
/*
 * One multiplexing schedule for all sessions, and where each finds its values in it.
 *
 * What a session is granted is settled as if it were alone, and never changes. What
 * others then cost it shows as the time for which its events wait. The events of a
 * session that cannot be told of that are in every turn.
 */
#include <linux/math64.h>

#include "module/core/session.h"
#include "module/core/state.h"
#include "module/perf/read.h"
#include "module/sideband/sideband.h"
#include "configure.h"

/* perf's counts have 64 bits, so the timer that guards against a wrap is all but off. */
#define SHARED_WRAP_GUARD_NS (3600 * NSEC_PER_SEC)

#define FAULT_EVENTS (BIT(PMC_SW_FAULTS) | BIT(PMC_SW_MINOR_FAULTS) | BIT(PMC_SW_MAJOR_FAULTS))

/* Does it want anything of guests apart from the host? */
bool pmc_splits_guests(const struct pmc_config *config)
{
	const struct pmc_event *event;

	for (event = config->events; event < config->events + config->nr_events; event++) {
		if (pmc_event_needs_filter(event))
			return true;
		if (event->type != PMC_EVENT_SOFTWARE)
			continue;
		if (event->config == PMC_SW_EXITS ||
		    (event->config == PMC_SW_TIME && !pmc_event_is_merged(event)))
			return true;
	}
	return false;
}

static enum pmc_switch_path switch_path_of(const struct pmc_config *config)
{
	if (config->samples_by_pmu || config->nr_hit_slots ||
	    config->side_band & PMC_SIDE_ANY_SWITCHES ||
	    pmc_software_events(config) & FAULT_EVENTS)
		return PMC_PATH_FULL;
	return config->key == PMC_KEY_NONE && !pmc_splits_guests(config) ? PMC_PATH_SUMS :
									   PMC_PATH_OWNERS;
}

void pmc_active_add(struct pmc_active_config *active, struct pmc_ksession *session)
{
	const struct pmc_config *config = &session->config;

	active->sessions[active->nr_sessions++] = session;
	cpumask_or(&active->cpus, &active->cpus, &config->cpus);
	if (config->samples_by_pmu)
		cpumask_or(&active->sampled_cpus, &active->sampled_cpus, &config->cpus);
	active->nr_sampling += config->samples;
	active->nr_hit_slots = max(active->nr_hit_slots, config->nr_hit_slots);
	active->splits_guests |= pmc_splits_guests(config);
	active->path = active->nr_sessions == 1 ? switch_path_of(config) : PMC_PATH_FULL;
}

/* With all sessions of @from, which may be NULL, @but one. */
void pmc_active_begin(struct pmc_active_config *active, const struct pmc_active_config *from,
		      const struct pmc_ksession *but)
{
	unsigned int i;

	active->nr_sessions = 0;
	active->nr_sampling = 0;
	active->nr_hit_slots = 0;
	active->splits_guests = false;
	cpumask_clear(&active->cpus);
	cpumask_clear(&active->sampled_cpus);
	for (i = 0; from && i < from->nr_sessions; i++)
		if (from->sessions[i] != but)
			pmc_active_add(active, from->sessions[i]);
}

static bool needs_counter(const struct pmc_event *event)
{
	return event->type == PMC_EVENT_HARDWARE && pmc_event_granted(event);
}

/* Returns the new number of events, or -ENOSPC. A group is named by its first event. */
static int merge(struct pmc_active_config *active, struct pmc_ksession *session, int n)
{
	const struct pmc_config *config = &session->config;
	u8 groups[PMC_MAX_EVENTS];
	unsigned int i;

	memset(groups, PMC_MAX_EVENTS, sizeof(groups));
	for (i = 0; i < config->nr_events; i++) {
		const struct pmc_event *event = &config->events[i];

		if (!needs_counter(event))
			continue;
		if (n == PMC_MAX_EVENTS)
			return -ENOSPC;
		groups[event->group] = min_t(u8, groups[event->group], n);
		active->events[n] = *event;
		active->events[n].group = groups[event->group];
		active->events[n].session = session;
		active->events[n].place = i;
		active->events[n].pinned = !config->nr_waits;
		if (active->nr_sessions > 1) {
			active->events[n].domains = pmc_event_granted(event);
			active->events[n].keeps_domains = true;
		}
		n++;
	}
	return n;
}

static bool is_always_counted(const struct pmc_event *event, unsigned int nr_turns, u32 domains)
{
	unsigned int domain;

	for (domain = 0; domain < PMC_NR_DOMAINS; domain++)
		if (domains & BIT(domain) && hweight32(event->turns[domain]) != nr_turns)
			return false;
	return true;
}

static int schedule_all(struct pmc_active_config *active, struct pmc_error *err)
{
	struct pmc_mux *mux = &active->mux;
	const struct pmc_constraints constraints = {
		.counters = active->claim.counters,
		.split = active->splits_guests ? active->claim.split : PMC_SPLIT_APART,
		.wants_guest_cycles = true,
	};
	struct pmc_ksession *session;
	unsigned int turn, i;
	int n = 0, ret;

	pmc_for_each_session(session, active)
		n = n < 0 ? n : merge(active, session, n);
	if (n < 0)
		return n;
	ret = pmc_mux_schedule(mux, pmc_engine.pmu->ops, &constraints, active->events, n, err);
	if (ret)
		return ret;

	for (i = 0; i < n; i++) {
		const struct pmc_event *event = &active->events[i];

		if (event->pinned && event->keeps_domains &&
		    !is_always_counted(event, mux->nr_turns, event->domains))
			return -ENOSPC;
	}
	for (turn = 0; turn < mux->nr_turns; turn++) {
		struct pmc_plan *plan = &mux->plans[turn];

		for (i = 0; i < pmc_nr_all_samplers(plan); i++) {
			const struct pmc_event *event = &active->events[plan->samplers[i].event];

			plan->samplers[i].session = event->session;
			plan->samplers[i].event = event->place;
		}
	}
	return 0;
}

static u32 domains_in_turn(const struct pmc_event *event, unsigned int turn)
{
	return (event->turns[PMC_HOST] & BIT(turn) ? BIT(PMC_HOST) : 0) |
	       (event->turns[PMC_GUEST] & BIT(turn) ? BIT(PMC_GUEST) : 0);
}

/* Also in a domain that it leaves out, for a reader that adds both up. */
static bool waits(const struct pmc_event *event, u32 counted, unsigned int domain)
{
	return needs_counter(event) && (!counted || event->turns[domain]);
}

/* Where a filtered plan has the guests' part of what is in @slot. */
static u8 guest_slot(const struct pmc_plan *plan, u8 slot)
{
	unsigned int twin;

	if (plan->constraints.split != PMC_SPLIT_FILTERED || slot == PMC_ZERO_SLOT)
		return slot;
	twin = plan->counters[slot - PMC_COUNTER_SLOT(0)].guest_twin;
	return twin == PMC_NO_TWIN ? PMC_ZERO_SLOT : PMC_COUNTER_SLOT(twin);
}

/* Of a counter's @slot; or else of @event's sampler. */
static u8 wait_slot(const struct pmc_plan *plan, u8 slot, const struct pmc_event *event)
{
	unsigned int i = 0;

	if (slot != PMC_ZERO_SLOT)
		return PMC_WAIT_SLOT(slot - PMC_COUNTER_SLOT(0));
	while (plan->samplers[i].session != event->session ||
	       plan->samplers[i].event != event->place)
		i++;
	return PMC_WAIT_SLOT(plan->nr_counters + i);
}

static void lay_out_software(struct pmc_layout *layout, enum pmc_sw_event event, unsigned int place)
{
	if (event != PMC_SW_EXITS)
		layout->slots[PMC_HOST][place] = event;
	if (!pmc_is_host_event(event))
		layout->slots[PMC_GUEST][place] =
			event == PMC_SW_TIME ? PMC_GUEST_TIME_SLOT : event;
}

/* @event has @slot in the domains @on, and its wait is value @wait. */
static void lay_out_counted(struct pmc_layout *layout, const struct pmc_plan *plan, u8 slot,
			    u32 on, const struct pmc_event *event, unsigned int wait)
{
	u8 guests = guest_slot(plan, slot);

	if (on & BIT(PMC_HOST))
		layout->slots[PMC_HOST][event->place] = slot;
	if (on & BIT(PMC_GUEST))
		layout->slots[PMC_GUEST][event->place] = guests;
	layout->slots[PMC_HOST][wait] = wait_slot(plan, slot, event);
	layout->slots[PMC_GUEST][wait] = wait_slot(plan, guests == PMC_ZERO_SLOT ? slot : guests,
						   event);
}

/* @next is the session's first among the active events. Returns that of the next session. */
static unsigned int lay_out(const struct pmc_plan *plan, struct pmc_ksession *session,
			    unsigned int next)
{
	const struct pmc_active_config *active = plan->active;
	struct pmc_layout *layout = &session->layouts[active->index][plan->turn];
	const struct pmc_config *config = &session->config;
	bool counting = active->claim.ops && plan->turn != PMC_PAUSE;
	unsigned int wait = config->nr_events, i, domain;

	layout->nr_values = config->nr_events;
	memset(layout->slots, PMC_ZERO_SLOT, sizeof(layout->slots));
	for (i = 0; i < config->nr_events; i++) {
		const struct pmc_event *event = &config->events[i];
		u32 on = counting && needs_counter(event) ?
			 domains_in_turn(&active->events[next], plan->turn) : 0;

		if (event->type == PMC_EVENT_SOFTWARE)
			lay_out_software(layout, event->config, i);
		if (pmc_event_counts_hits(event))
			layout->slots[PMC_HOST][i] = PMC_HIT_SLOT(event->hit_slot);
		if (event->type != PMC_EVENT_HARDWARE)
			continue;
		if (on)
			lay_out_counted(layout, plan, active->mux.slots[plan->turn][next], on,
					&active->events[next], wait);
		for (domain = 0; domain < PMC_NR_DOMAINS; domain++) {
			if (config->nr_waits && !(on & BIT(domain)) && waits(event, on, domain)) {
				layout->slots[domain][wait] = domain == PMC_HOST ?
					PMC_SW_TIME : PMC_COUNTED_TIME_SLOT;
				layout->nr_values = wait + 1;
			}
		}
		wait++;
		next += needs_counter(event);
	}
	return next;
}

static void finish_plan(struct pmc_active_config *active, struct pmc_plan *plan)
{
	struct pmc_ksession *session;
	unsigned int next = 0;

	plan->active = active;
	plan->counter_mask = active->counter_mask;
	plan->hardware_mask = pmc_hardware_mask(pmc_engine.pmu);
	pmc_for_each_session(session, active)
		next = lay_out(plan, session, next);
}

static void set_width(struct pmc_active_config *active)
{
	const struct pmc_pmu *pmu = pmc_engine.pmu;
	u32 lost = active->mux.plans[0].nr_samplers ? pmu->bits_for_sampling : 0;

	active->counter_mask = GENMASK_ULL(pmu->width - lost - 1, 0);
	active->wrap_guard_ns = div_u64(active->counter_mask / 2, pmu->max_events_per_ns);
	if (!active->shared)
		return;
	active->counter_mask = U64_MAX;
	/* The timer also ends a run before a guest's own counters wrap, where no tick does. */
	if (!(pmu->flags & PMC_PMU_F_BORROWS))
		active->wrap_guard_ns = SHARED_WRAP_GUARD_NS;
}

/**
 * pmc_active_plan() - complete a configuration that has its sessions
 * @active: one that no CPU uses
 * @claim: its counters; without any, all hardware events wait
 * @err: receives the cause of a failure
 *
 * Return: 0, which is certain without counters, or -ENOSPC.
 */
int pmc_active_plan(struct pmc_active_config *active, const struct pmc_claim *claim,
		    struct pmc_error *err)
{
	struct pmc_mux *mux = &active->mux;
	const struct pmc_ksession *oldest = active->sessions[0];
	unsigned int turn;

	active->claim = *claim;
	active->shared = claim->ops == &pmc_perf_ops;
	active->pause = (struct pmc_plan) { .turn = PMC_PAUSE };
	if (!claim->ops) {
		mux->nr_turns = 1;
		mux->plans[0] = (struct pmc_plan) { };
	} else if (schedule_all(active, err)) {
		return pmc_fail(err, -ENOSPC,
				"these events find no room on the counters beside those of %s (pid %d)%s; ask for fewer, or stop that first",
				oldest->comm, oldest->pid,
				active->nr_sessions > 2 ? " and others" : "");
	} else {
		set_width(active);
	}

	for (turn = 0; turn < mux->nr_turns; turn++)
		finish_plan(active, &mux->plans[turn]);
	finish_plan(active, &active->pause);
	return 0;
}
