// SPDX-License-Identifier: GPL-2.0-only
/*
 * Sharing the PMU: perf programs it, for events that we open on each CPU. They are not
 * pinned, so guests and the NMI watchdog come first. To perf's other users we leave as
 * many counters as demand.c says. shared-read.c reads the events.
 *
 * Turning an event on or off may sleep, so a worker on each CPU does that. While it
 * changes turns other tasks may run, so the CPU pauses.
 */
#include <linux/cpu.h>
#include <linux/cred.h>
#include <linux/perf_event.h>
#include <linux/workqueue.h>

#include "alloc.h"
#include "capture.h"
#include "cpu.h"
#include "demand.h"
#include "engine.h"
#include "sample.h"
#include "session.h"
#include "shared.h"
#include "timer.h"

/* How often a turn's events change places, while others leave too few counters for all. */
#define SHORTAGE_PERIOD	(HZ / 20)

/* What the worker is to do, besides making room. */
enum { NEXT_TURN, RESTART };

/* One roster's events on one CPU. One that could not be made is NULL. */
struct event_set {
	struct perf_event *counters[PMC_MAX_TURNS][PMC_MAX_COUNTERS];
	struct perf_event *samplers[PMC_MAX_SAMPLERS];
	struct delayed_work work;
	unsigned long requests;
	unsigned int cpu;
	union pmc_demand demand;	/* that the events now leave room for */
	unsigned int first;	/* only grows; the counter that is first in line in a shortage */
	const struct pmc_roster *roster;	/* for as long as turns go on */
};

struct shared_cpu {
	struct event_set sets[PMC_NR_ROSTERS];
};

static struct shared_cpu __percpu *shared_cpus __read_mostly;

static struct event_set *set_at(unsigned int cpu, unsigned int index)
{
	return &per_cpu_ptr(shared_cpus, cpu)->sets[index];
}

static struct event_set *set_of(const struct pmc_roster *roster, unsigned int cpu)
{
	return set_at(cpu, roster->index);
}

static unsigned int nr_samplers(const struct pmc_plan *plan, unsigned int cpu)
{
	const struct pmc_session *sampler = plan->roster->sampler;

	return sampler && cpumask_test_cpu(cpu, &sampler->config.cpus) ?
	       pmc_nr_all_samplers(plan) : 0;
}

static unsigned int nr_events(const struct pmc_plan *plan, unsigned int cpu)
{
	return plan->nr_counters + nr_samplers(plan, cpu);
}

struct perf_event *pmc_shared_event(const struct pmc_plan *plan, unsigned int cpu, unsigned int i)
{
	struct event_set *set = set_of(plan->roster, cpu);

	return i < plan->nr_counters ? set->counters[plan->turn][i] :
				       set->samplers[i - plan->nr_counters];
}

/* If not, the CPU pauses for this turn. */
bool pmc_shared_is_ready(const struct pmc_plan *plan, unsigned int cpu)
{
	unsigned int i;

	for (i = 0; i < nr_events(plan, cpu); i++)
		if (!pmc_shared_event(plan, cpu, i))
			return false;
	return !test_bit(RESTART, &set_of(plan->roster, cpu)->requests);
}

static const struct pmc_plan *plan_on(const struct pmc_roster *roster, unsigned int cpu,
				      unsigned int turns_on)
{
	const struct pmc_schedule *schedule = &roster->schedule;

	return &schedule->plans[(pmc_cpu_turn(cpu, roster) + turns_on) % schedule->nr_turns];
}

/* Does this CPU have events that count, and none that waits for perf? */
bool pmc_shared_all_active(void)
{
	const struct pmc_roster *roster = pmc_cpu_roster();
	unsigned int cpu = smp_processor_id(), i;
	const struct pmc_plan *plan;
	bool any = false;

	if (!roster || !roster->shared)
		return false;
	plan = plan_on(roster, cpu, 0);
	for (i = 0; i < nr_events(plan, cpu); i++) {
		const struct perf_event *event = pmc_shared_event(plan, cpu, i);

		if (event && event->state == PERF_EVENT_STATE_INACTIVE)
			return false;
		any |= event && event->state == PERF_EVENT_STATE_ACTIVE;
	}
	return any && pmc_cpu_has_counters();
}

/*
 * Makes a sampler overflow after @left events, and returns its count by then. perf's own
 * call for that sleeps, so the back end loads the register as perf's driver would. The
 * driver's interrupt can undo a try.
 */
u64 pmc_shared_load(struct perf_event *event, u32 left, bool in_handler)
{
	u32 longer = left;

	event->hw.sample_period = max_t(u32, left, PMC_MIN_PERIOD);
	if (event->state != PERF_EVENT_STATE_ACTIVE)
		local64_set(&event->hw.period_left, left);
	else
		while (!pmc_engine.pmu->ops->perf_load(event, longer, in_handler))
			longer = min_t(u64, 2ULL * longer, PMC_MAX_PERIOD);
	return local64_read(&event->count) + left;
}

/*
 * In NMI context. A fixed period samples every task, and pmc_capture() keeps the targets'.
 * A CPU may have the events of one roster for a moment while it follows another,
 * but never those of another sampling session.
 */
static void overflowed(struct perf_event *event, struct perf_sample_data *data,
		       struct pt_regs *regs)
{
	const struct pmc_counter *sampler = event->overflow_handler_context;
	const struct pmc_roster *roster = pmc_cpu_roster();
	struct pmc_finding found;
	struct pmc_tick tick;

	if (!roster || !roster->sampler || !pmc_session_ledger(roster->sampler, smp_processor_id()))
		return;
	tick = (struct pmc_tick) {
		roster->sampler, sampler->event, data->period, ktime_get_mono_fast_ns(), regs
	};
	/* Then @regs are a mix of the record's and the interrupt's. */
	if (event->attr.sample_type & PERF_SAMPLE_CALLCHAIN) {
		tick.regs = NULL;
		tick.chain = data->sample_flags & PERF_SAMPLE_CALLCHAIN ? data->callchain : NULL;
	}
	if (tick.session->config.events[tick.event].frequency)
		tick.period = pmc_sample_perf_overflow(event, tick.time);

	if (tick.period && pmc_engine.pmu->ops->perf_locate(sampler, data, regs, &found))
		pmc_capture_found(&tick, &found);
	else if (tick.period)
		pmc_capture(&tick);
	pmc_sample_scrub();
	if (pmc_shared_is_throttled(event))
		pmc_capture_throttle(tick.session, tick.event, 0);
}

bool pmc_shared_owns(const struct perf_event *event)
{
	return event->overflow_handler == overflowed;
}

static struct perf_event *open(struct perf_event_attr *attr, const struct pmc_counter *counter,
			       unsigned int cpu)
{
	return perf_event_create_kernel_counter(attr, cpu, NULL, overflowed, (void *)counter);
}

/* @sampled is NULL for one that only counts. */
static int create(struct perf_event **place, const struct pmc_counter *counter,
		  const struct pmc_event *sampled, unsigned int cpu)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_RAW,
		.size = sizeof(attr),
		.disabled = 1,
	};
	struct perf_event *event;

	if (sampled) {
		/* perf would steer a frequency for the CPU as a whole, and slowly. */
		attr.sample_period = sampled->period ?: PMC_MAX_PERIOD;
		attr.sample_type = PERF_SAMPLE_PERIOD;
	}
	pmc_engine.pmu->ops->perf_attr(counter, &attr);
	event = open(&attr, counter, cpu);
	/* Some CPUs give a load's source only in a group, which the kernel cannot open. */
	if (PTR_ERR(event) == -ENODATA) {
		attr.sample_type &= ~PERF_SAMPLE_DATA_SRC;
		event = open(&attr, counter, cpu);
	}
	*place = IS_ERR(event) ? NULL : event;
	return PTR_ERR_OR_ZERO(event);
}

static int create_counters(const struct pmc_plan *plan, unsigned int cpu)
{
	struct perf_event **events = set_of(plan->roster, cpu)->counters[plan->turn];
	unsigned int i;
	int ret = 0;

	for (i = 0; !ret && i < plan->nr_counters; i++)
		ret = create(&events[i], &plan->counters[i], NULL, cpu);
	return ret;
}

/* perf checks the caller's rights, and whoever changes the roster may have none left. */
static const struct cred *act_for(const struct pmc_roster *roster)
{
	return override_creds(roster->sessions[0]->cred);
}

static int create_all(const struct pmc_roster *roster, unsigned int cpu)
{
	const struct cred *callers = act_for(roster);
	const struct pmc_schedule *schedule = &roster->schedule;
	const struct pmc_counter *samplers = schedule->plans[0].samplers;
	unsigned int i;
	int ret = 0;

	for (i = 0; !ret && i < schedule->nr_turns; i++)
		ret = create_counters(&schedule->plans[i], cpu);
	for (i = 0; !ret && i < nr_samplers(&schedule->plans[0], cpu); i++)
		ret = create(&set_of(roster, cpu)->samplers[i], &samplers[i],
			     &roster->sampler->config.events[samplers[i].event], cpu);
	revert_creds(callers);
	return ret;
}

/* Those of an array that is filled from its start. */
static void each(struct perf_event *const *events, unsigned int n,
		 void (*fn)(struct perf_event *event))
{
	unsigned int i;

	for (i = 0; i < n && events[i]; i++)
		fn(events[i]);
}

static const struct pmc_counter *counter_at(const struct pmc_plan *plan, unsigned int i)
{
	return i < plan->nr_counters ? &plan->counters[i] : &plan->samplers[i - plan->nr_counters];
}

static bool is_general(const struct pmc_counter *counter)
{
	return pmc_engine.pmu->general & BIT_ULL(counter->index);
}

/* These give a bit for each of pmc_shared_event(). */
static unsigned long in_the_way(const struct pmc_plan *plan, const struct event_set *set)
{
	unsigned long bits = 0;
	unsigned int i;

	for (i = 0; i < nr_events(plan, set->cpu); i++)
		if (set->demand.particular & BIT_ULL(counter_at(plan, i)->index))
			bits |= BIT(i);
	return bits;
}

/*
 * Those that others leave room for. Samplers come first, and last the counters that
 * were only spare. A fixed counter is seldom wanted.
 */
static unsigned long choose(const struct pmc_plan *plan, const struct event_set *set)
{
	int room = hweight64(plan->terms.counters & pmc_engine.pmu->general) - set->demand.number;
	unsigned int samplers = nr_samplers(plan, set->cpu), n = plan->nr_required, i, at;
	unsigned long barred = in_the_way(plan, set), chosen = 0;

	if (!set->demand.any)
		return ~0UL;
	if (room < 0)
		return 0;
	room -= plan->nr_helpers;
	for (i = 0; i < nr_events(plan, set->cpu); i++) {
		at = i < samplers ? plan->nr_counters + i : i - samplers;
		if (at < n)
			at = (set->first + at) % n;
		if (!(barred & BIT(at)) && (!is_general(counter_at(plan, at)) || room-- > 0))
			chosen |= BIT(at);
	}
	return chosen;
}

static void switch_events(const struct pmc_plan *plan, unsigned int cpu, unsigned long which,
			  void (*fn)(struct perf_event *event))
{
	unsigned int i;

	for_each_set_bit(i, &which, nr_events(plan, cpu))
		if (pmc_shared_event(plan, cpu, i))
			fn(pmc_shared_event(plan, cpu, i));
}

/* Returns false if the counters that the plan requires have to change places. */
static bool turn_on(const struct pmc_plan *plan, struct event_set *set)
{
	unsigned long required, chosen;

	WRITE_ONCE(set->demand.any, pmc_demand_on(set->cpu).any);
	required = (BIT(plan->nr_required) - 1) & ~in_the_way(plan, set);
	chosen = choose(plan, set);
	switch_events(plan, set->cpu, ~chosen, perf_event_disable);
	switch_events(plan, set->cpu, chosen, perf_event_enable);
	return (chosen & required) == required || !(chosen & required);
}

static void turn_off(const struct pmc_plan *plan, unsigned int cpu, bool samplers_too)
{
	switch_events(plan, cpu, samplers_too ? ~0UL : BIT(plan->nr_counters) - 1,
		      perf_event_disable);
}

static void pause_turns(const struct pmc_roster *roster)
{
	local_irq_disable();
	if (pmc_cpu_roster() == roster) {
		pmc_timer_stop();
		pmc_cpu_pause();
	}
	local_irq_enable();
}

static void resume_turns(const struct pmc_roster *roster, u64 paused_ns)
{
	local_irq_disable();
	if (pmc_cpu_roster() == roster) {
		pmc_cpu_next_turn();
		pmc_timer_restart(paused_ns);
	}
	local_irq_enable();
}

/*
 * With a single turn, this tries again after a pause.
 *
 * The worker outranks most tasks, and a sampler's NMIs can make it very slow: perf
 * ends their throttling whenever it moves an event. So the timer waits for it.
 */
static void change_turn(struct event_set *set, const struct pmc_roster *roster)
{
	u64 began = ktime_get_ns();

	pause_turns(roster);
	turn_off(plan_on(roster, set->cpu, 0), set->cpu,
		 test_and_clear_bit(RESTART, &set->requests));
	turn_on(plan_on(roster, set->cpu, 1), set);
	resume_turns(roster, ktime_get_ns() - began);
}

static bool demand_has_changed(const struct event_set *set)
{
	return READ_ONCE(set->demand.any) != pmc_demand_on(set->cpu).any;
}

static void serve(struct work_struct *work)
{
	struct event_set *set = container_of(work, struct event_set, work.work);
	const struct pmc_roster *roster = READ_ONCE(set->roster);
	bool settled;

	if (!roster)
		return;
	set->first++;
	if (test_and_clear_bit(NEXT_TURN, &set->requests) && !pmc_cpu_taken())
		change_turn(set, roster);
	do {
		settled = turn_on(plan_on(roster, set->cpu, 0), set);
		/* As in pmc_shared_enable(). */
		smp_mb();
	} while (demand_has_changed(set));
	if (!settled)
		queue_delayed_work_on(set->cpu, system_highpri_wq, &set->work, SHORTAGE_PERIOD);
}

static void call_worker(struct event_set *set)
{
	mod_delayed_work_on(set->cpu, system_highpri_wq, &set->work, 0);
}

/* Others want more counters, or fewer. */
void pmc_shared_make_room(void)
{
	unsigned int cpu, i;

	/* Pairs with the barrier in pmc_shared_enable(). */
	smp_mb();
	for_each_possible_cpu(cpu) {
		for (i = 0; i < PMC_NR_ROSTERS; i++) {
			struct event_set *set = set_at(cpu, i);

			if (READ_ONCE(set->roster) && demand_has_changed(set))
				call_worker(set);
		}
	}
}

static void ask_for_turn(struct event_set *set)
{
	set_bit(NEXT_TURN, &set->requests);
	call_worker(set);
}

void pmc_shared_next_turn(void)
{
	ask_for_turn(set_of(pmc_cpu_roster(), smp_processor_id()));
}

/* perf does not know that this CPU's registers have been lost. No turn is ready until then. */
void pmc_shared_restart(const struct pmc_roster *roster)
{
	struct event_set *set = set_of(roster, smp_processor_id());

	set_bit(RESTART, &set->requests);
	ask_for_turn(set);
}

/* A failure shows as a pause. */
void pmc_shared_create(const struct pmc_roster *roster, unsigned int cpu)
{
	create_all(roster, cpu);
}

void pmc_shared_enable(const struct pmc_roster *roster, unsigned int cpu)
{
	struct event_set *set = set_of(roster, cpu);
	bool settled;

	set->requests = 0;
	settled = turn_on(plan_on(roster, cpu, 0), set);
	/* Either pmc_shared_make_room() finds the roster, or this finds the new demand. */
	smp_store_mb(set->roster, roster);
	if (!settled || demand_has_changed(set))
		call_worker(set);
}

/* The worker may be queued again, but does nothing any more. */
void pmc_shared_end_turns(const struct pmc_roster *roster, unsigned int cpu)
{
	struct event_set *set = set_of(roster, cpu);

	WRITE_ONCE(set->roster, NULL);
	cancel_delayed_work_sync(&set->work);
}

void pmc_shared_disable(const struct pmc_roster *roster, unsigned int cpu)
{
	turn_off(plan_on(roster, cpu, 0), cpu, true);
}

static void destroy(struct perf_event *event)
{
	perf_event_release_kernel(event);
}

void pmc_shared_destroy(const struct pmc_roster *roster, unsigned int cpu)
{
	struct event_set *set = set_of(roster, cpu);
	unsigned int turn;

	pmc_shared_end_turns(roster, cpu);
	each(set->samplers, PMC_MAX_SAMPLERS, destroy);
	for (turn = 0; turn < PMC_MAX_TURNS; turn++)
		each(set->counters[turn], PMC_MAX_COUNTERS, destroy);
	memset(set->samplers, 0, sizeof(set->samplers));
	memset(set->counters, 0, sizeof(set->counters));
}

/*
 * For a plan of no schedule. Returns false if others leave no room for it.
 * pmc_shared_destroy() follows in any case.
 */
bool pmc_shared_open_trial(const struct pmc_plan *plan, unsigned int cpu)
{
	const struct cred *callers = act_for(plan->roster);
	struct event_set *set = set_of(plan->roster, cpu);
	int ret = create_counters(plan, cpu);

	revert_creds(callers);
	set->demand = pmc_demand_on(cpu);
	if (ret || ~choose(plan, set) & (BIT(plan->nr_counters) - 1))
		return false;
	turn_on(plan, set);
	return true;
}

/* On a CPU of the newest session, to have a reason if the roster cannot work. */
int pmc_shared_check(const struct pmc_roster *roster, struct pmc_error *err)
{
	const struct pmc_session *newest = roster->sessions[roster->nr_sessions - 1];
	unsigned int cpu;
	int ret = 0;

	cpus_read_lock();
	cpu = cpumask_first_and(&newest->config.cpus, cpu_online_mask);
	if (cpu < nr_cpu_ids) {
		ret = create_all(roster, cpu);
		pmc_shared_destroy(roster, cpu);
	}
	cpus_read_unlock();

	if (ret == -ENOENT)
		return pmc_fail(err, -EOPNOTSUPP,
				"perf has no driver for this PMU, so it cannot be shared; use the direct mode");
	if (ret == -EBUSY)
		return pmc_fail(err, ret,
				"another driver has reserved the PMU, and keeps perf out; stop or unload that first");
	if (ret)
		return pmc_fail(err, -EOPNOTSUPP,
				"perf refuses one of these events (%pe); see whether perf stat or perf record takes it, or use the direct mode",
				ERR_PTR(ret));
	return 0;
}

static void free_sets(void)
{
	unsigned int cpu, i;

	for_each_possible_cpu(cpu)
		for (i = 0; i < PMC_NR_ROSTERS; i++)
			cancel_delayed_work_sync(&set_at(cpu, i)->work);
	pmc_shared_read_exit();
	free_percpu(shared_cpus);
	shared_cpus = NULL;
}

int pmc_shared_claim(const struct pmc_roster *roster, struct pmc_error *err)
{
	unsigned int cpu, i;
	int ret;

	shared_cpus = pmc_alloc_percpu(struct shared_cpu);
	if (!shared_cpus || pmc_shared_read_init()) {
		free_percpu(shared_cpus);
		return pmc_fail(err, -ENOMEM, "no memory for perf's events");
	}
	for_each_possible_cpu(cpu) {
		for (i = 0; i < PMC_NR_ROSTERS; i++) {
			INIT_DEFERRABLE_WORK(&set_at(cpu, i)->work, serve);
			set_at(cpu, i)->cpu = cpu;
		}
	}

	ret = pmc_shared_check(roster, err);
	if (ret)
		free_sets();
	else
		pmc_demand_watch();
	return ret;
}

/* Once every CPU's events have been destroyed. */
void pmc_shared_release(void)
{
	pmc_demand_unwatch();
	free_sets();
}
