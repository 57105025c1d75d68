// SPDX-License-Identifier: GPL-2.0-only
/*
 * Sharing the PMU: perf programs it, for events that are pinned to each CPU, and
 * they are read at the same boundaries as our own counters would be.
 *
 * Turning such an event on or off may sleep, so a worker changes turns. Other tasks
 * may run meanwhile, so the CPU pauses. It also pauses for a turn whose events have
 * found no room beside those that others have pinned.
 */
#include <linux/cpu.h>
#include <linux/cred.h>
#include <linux/perf_event.h>
#include <linux/workqueue.h>

#include "capture.h"
#include "cpu.h"
#include "engine.h"
#include "session.h"
#include "shared.h"
#include "timer.h"

/* perf's private mark on an event that it has throttled. */
#define THROTTLED (~0ULL)

/* One roster's events on one CPU. One that could not be made is NULL. */
struct event_set {
	struct perf_event *counters[PMC_MAX_TURNS][PMC_MAX_COUNTERS];
	struct perf_event *samplers[PMC_MAX_SAMPLERS];
	struct work_struct turn_work;
	bool resumed;
	const struct pmc_roster *roster;	/* for as long as turns go on */
};

struct shared_cpu {
	struct event_set sets[PMC_NR_ROSTERS];
};

static struct shared_cpu __percpu *shared_cpus __read_mostly;

static struct event_set *set_of(const struct pmc_roster *roster, unsigned int cpu)
{
	return &per_cpu_ptr(shared_cpus, cpu)->sets[roster->index];
}

/* perf_event_read_local() does the same, but is not exported. */
static u64 count_of(struct perf_event *event)
{
	if (!event)
		return 0;
	if (event->oncpu == smp_processor_id())
		event->pmu->read(event);
	return local64_read(&event->count);
}

static struct perf_event *const *counters_here(const struct pmc_plan *plan)
{
	return set_of(plan->roster, smp_processor_id())->counters[plan->turn];
}

static void read(const struct pmc_plan *plan, u64 *values)
{
	struct perf_event *const *events = counters_here(plan);
	unsigned int i;

	for (i = 0; i < plan->nr_counters; i++)
		values[i] = count_of(events[i]);
}

static void advance(const struct pmc_plan *plan, u64 *last, u64 *gains)
{
	struct perf_event *const *events = counters_here(plan);
	unsigned int i;

	for (i = 0; i < plan->nr_counters; i++)
		gains[i] = pmc_gain(&last[i], count_of(events[i]), U64_MAX);
}

/* A pinned event that has found no counter is in error. */
static bool all_sound(struct perf_event *const *events, unsigned int n)
{
	while (n--)
		if (!events[n] || READ_ONCE(events[n]->state) < PERF_EVENT_STATE_OFF)
			return false;
	return true;
}

static unsigned int nr_samplers(const struct pmc_roster *roster, unsigned int cpu)
{
	if (!roster->sampler || !cpumask_test_cpu(cpu, &roster->sampler->config.cpus))
		return 0;
	return pmc_nr_all_samplers(&roster->schedule.plans[0]);
}

bool pmc_shared_has_counters(const struct pmc_plan *plan, unsigned int cpu)
{
	return all_sound(set_of(plan->roster, cpu)->counters[plan->turn], plan->nr_counters);
}

static bool is_sound(const struct pmc_plan *plan, unsigned int cpu)
{
	return pmc_shared_has_counters(plan, cpu) &&
	       (!pmc_nr_all_samplers(plan) ||
		all_sound(set_of(plan->roster, cpu)->samplers, nr_samplers(plan->roster, cpu)));
}

static bool intact(const struct pmc_plan *plan)
{
	return is_sound(plan, smp_processor_id());
}

static void release(void)
{
	free_percpu(shared_cpus);
	shared_cpus = NULL;
}

const struct pmc_pmu_ops pmc_shared_ops = {
	.release = release,
	.start = read,
	.advance = advance,
	.intact = intact,
	.stop = read,
};

/*
 * In NMI context. It samples every task, and pmc_capture() keeps the targets'. A CPU
 * may have the events of one roster for a moment while it follows another, but never
 * those of another sampling session.
 */
static void overflowed(struct perf_event *event, struct perf_sample_data *data,
		       struct pt_regs *regs)
{
	const struct pmc_counter *sampler = event->overflow_handler_context;
	const struct pmc_roster *roster = pmc_cpu_roster();
	struct pmc_finding found;
	struct pmc_tick tick;

	if (!roster || !roster->sampler)
		return;
	tick = (struct pmc_tick) {
		roster->sampler, sampler->event, data->period, ktime_get_mono_fast_ns(), regs
	};
	/* Then @regs are a mix of the record's and the interrupt's. */
	if (event->attr.sample_type & PERF_SAMPLE_CALLCHAIN) {
		tick.regs = NULL;
		tick.chain = data->sample_flags & PERF_SAMPLE_CALLCHAIN ? data->callchain : NULL;
	}

	if (pmc_engine.pmu->ops->perf_locate(sampler, data, regs, &found))
		pmc_capture_found(&tick, &found);
	else
		pmc_capture(&tick);
	if (event->hw.interrupts == THROTTLED)
		pmc_capture_throttle(tick.session, tick.event, 0);
}

/* @sampled is NULL for one that only counts. */
static int create(struct perf_event **place, const struct pmc_counter *counter,
		  const struct pmc_event *sampled, unsigned int cpu)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_RAW,
		.size = sizeof(attr),
		.pinned = 1,
		.disabled = 1,
	};
	struct perf_event *event;

	if (sampled) {
		attr.freq = !!sampled->frequency;
		attr.sample_period = sampled->frequency ?: sampled->period;
		attr.sample_type = PERF_SAMPLE_PERIOD;
	}
	pmc_engine.pmu->ops->perf_attr(counter, &attr);
	event = perf_event_create_kernel_counter(&attr, cpu, NULL, sampled ? overflowed : NULL,
						 (void *)counter);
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
	for (i = 0; !ret && i < nr_samplers(roster, cpu); i++)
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

static void set_turn(struct event_set *set, unsigned int turn, bool on)
{
	each(set->counters[turn], PMC_MAX_COUNTERS, on ? perf_event_enable : perf_event_disable);
}

static void set_samplers(struct event_set *set, bool on)
{
	each(set->samplers, PMC_MAX_SAMPLERS, on ? perf_event_enable : perf_event_disable);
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
static void change_turn(struct work_struct *work)
{
	struct event_set *set = container_of(work, struct event_set, turn_work);
	const struct pmc_roster *roster = READ_ONCE(set->roster);
	u64 began = ktime_get_ns();
	unsigned int turn;

	if (!roster || pmc_cpu_taken())
		return;
	turn = pmc_cpu_turn(raw_smp_processor_id(), roster);
	pause_turns(roster);
	set_turn(set, turn, false);
	if (set->resumed) {
		set->resumed = false;
		set_samplers(set, false);
		set_samplers(set, true);
	}
	set_turn(set, (turn + 1) % roster->schedule.nr_turns, true);
	resume_turns(roster, ktime_get_ns() - began);
}

void pmc_shared_next_turn(void)
{
	unsigned int cpu = smp_processor_id();

	queue_work_on(cpu, system_highpri_wq, &set_of(pmc_cpu_roster(), cpu)->turn_work);
}

/* perf does not know that this CPU's registers have been lost. */
void pmc_shared_resume(void)
{
	set_of(pmc_cpu_roster(), smp_processor_id())->resumed = true;
	pmc_cpu_pause();
	pmc_shared_next_turn();
}

/* A failure shows as a pause, or for a sampler as a PMU that has been taken. */
void pmc_shared_create(const struct pmc_roster *roster, unsigned int cpu)
{
	create_all(roster, cpu);
}

void pmc_shared_enable(const struct pmc_roster *roster, unsigned int cpu)
{
	struct event_set *set = set_of(roster, cpu);

	set_samplers(set, true);
	set_turn(set, pmc_cpu_turn(cpu, roster), true);
	WRITE_ONCE(set->roster, roster);
}

/* The worker may be queued again, but does nothing any more. */
void pmc_shared_end_turns(const struct pmc_roster *roster, unsigned int cpu)
{
	struct event_set *set = set_of(roster, cpu);

	WRITE_ONCE(set->roster, NULL);
	cancel_work_sync(&set->turn_work);
}

void pmc_shared_disable(const struct pmc_roster *roster, unsigned int cpu)
{
	struct event_set *set = set_of(roster, cpu);

	set_samplers(set, false);
	set_turn(set, pmc_cpu_turn(cpu, roster), false);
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

/* For a plan of no schedule. pmc_shared_destroy() follows, whatever this returns. */
bool pmc_shared_open_trial(const struct pmc_plan *plan, unsigned int cpu)
{
	const struct cred *callers = act_for(plan->roster);

	create_counters(plan, cpu);
	revert_creds(callers);
	set_turn(set_of(plan->roster, cpu), plan->turn, true);
	return is_sound(plan, cpu);
}

static int try_events(const struct pmc_roster *roster, unsigned int cpu, struct pmc_error *err)
{
	int ret = create_all(roster, cpu);

	if (ret == -ENOENT)
		return pmc_fail(err, -EOPNOTSUPP,
				"perf has no driver for this PMU, so it cannot be shared; use the direct mode");
	if (ret)
		return pmc_fail(err, ret == -EBUSY ? ret : -EOPNOTSUPP,
				"perf refuses one of these events (error %d); try fewer, or the direct mode",
				ret);
	return 0;
}

static int try_turns(const struct pmc_roster *roster, unsigned int cpu, struct pmc_error *err)
{
	struct event_set *set = set_of(roster, cpu);
	unsigned int turn;

	set_samplers(set, true);
	for (turn = 0; turn < roster->schedule.nr_turns; turn++) {
		set_turn(set, turn, true);
		if (!is_sound(&roster->schedule.plans[turn], cpu))
			return pmc_fail(err, -EBUSY,
					"others have pinned too many of CPU %u's counters; stop them, or count fewer events",
					cpu);
		set_turn(set, turn, false);
	}
	return 0;
}

/* On a CPU of the newest session, to have a reason if the roster cannot work. */
static int try(const struct pmc_roster *roster, bool alone, struct pmc_error *err)
{
	const struct pmc_session *newest = roster->sessions[roster->nr_sessions - 1];
	unsigned int cpu;
	int ret = 0;

	cpus_read_lock();
	cpu = cpumask_first_and(&newest->config.cpus, cpu_online_mask);
	if (cpu < nr_cpu_ids) {
		ret = try_events(roster, cpu, err) ?: alone ? try_turns(roster, cpu, err) : 0;
		pmc_shared_destroy(roster, cpu);
	}
	cpus_read_unlock();
	return ret;
}

/* While another roster has the counters. */
int pmc_shared_check(const struct pmc_roster *roster, struct pmc_error *err)
{
	return try(roster, false, err);
}

int pmc_shared_claim(const struct pmc_roster *roster, struct pmc_error *err)
{
	unsigned int cpu, i;
	int ret;

	shared_cpus = alloc_percpu(struct shared_cpu);
	if (!shared_cpus)
		return pmc_fail(err, -ENOMEM, "no memory for perf's events");
	for_each_possible_cpu(cpu)
		for (i = 0; i < PMC_NR_ROSTERS; i++)
			INIT_WORK(&per_cpu_ptr(shared_cpus, cpu)->sets[i].turn_work, change_turn);

	ret = try(roster, true, err);
	if (ret)
		release();
	return ret;
}
