// SPDX-License-Identifier: GPL-2.0-only
/*
 * Sharing the PMU: perf programs it, for events that are pinned to each CPU, and
 * they are read at the same boundaries as our own counters would be.
 *
 * Turning such an event on or off may sleep, so a worker changes turns. What the
 * counters miss meanwhile is that worker's own time.
 */
#include <linux/cpu.h>
#include <linux/perf_event.h>
#include <linux/workqueue.h>

#include "capture.h"
#include "cpu.h"
#include "engine.h"
#include "session.h"
#include "shared.h"

/* perf's private mark on an event that it has throttled. */
#define THROTTLED (~0ULL)

/* An event that could not be made is NULL. */
struct shared_cpu {
	struct perf_event *counters[PMC_MAX_TURNS][PMC_MAX_COUNTERS];
	struct perf_event *samplers[PMC_MAX_SAMPLERS];
	struct work_struct turn_work;
};

static struct shared_cpu __percpu *shared_cpus __read_mostly;
static struct pmc_session *sharer;

/* perf_event_read_local() does the same, but is not exported. */
static void read(const struct pmc_plan *plan, u64 *values)
{
	struct perf_event *const *events = this_cpu_ptr(shared_cpus)->counters[plan->turn];
	unsigned int i;

	for (i = 0; i < plan->nr_counters; i++) {
		struct perf_event *event = events[i];

		if (event && event->oncpu == smp_processor_id())
			event->pmu->read(event);
		values[i] = event ? local64_read(&event->count) : 0;
	}
}

/* A pinned event that has found no counter is in error. */
static bool all_sound(struct perf_event *const *events, unsigned int n)
{
	while (n--)
		if (!events[n] || READ_ONCE(events[n]->state) < PERF_EVENT_STATE_OFF)
			return false;
	return true;
}

static bool is_sound(const struct shared_cpu *c, const struct pmc_plan *plan)
{
	return all_sound(c->counters[plan->turn], plan->nr_counters) &&
	       all_sound(c->samplers, plan->nr_samplers);
}

static bool intact(const struct pmc_plan *plan)
{
	return is_sound(this_cpu_ptr(shared_cpus), plan);
}

static void release(void)
{
	free_percpu(shared_cpus);
	shared_cpus = NULL;
}

const struct pmc_pmu_ops pmc_shared_ops = {
	.release = release,
	.start = read,
	.read = read,
	.intact = intact,
	.stop = read,
};

/* In NMI context. It samples every task, and pmc_capture() keeps the targets'. */
static void overflowed(struct perf_event *event, struct perf_sample_data *data,
		       struct pt_regs *regs)
{
	const struct pmc_counter *sampler = event->overflow_handler_context;

	if (!pmc_cpu_counts())
		return;
	pmc_capture(&(struct pmc_tick) { sharer, sampler->event, data->period, regs });
	if (event->hw.interrupts == THROTTLED)
		pmc_capture_throttle(sharer, sampler->event, 0);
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

	pmc_engine.pmu->ops->perf_attr(counter, &attr);
	if (sampled) {
		attr.freq = !!sampled->frequency;
		attr.sample_period = sampled->frequency ?: sampled->period;
		attr.sample_type = PERF_SAMPLE_PERIOD;
	}
	event = perf_event_create_kernel_counter(&attr, cpu, NULL, sampled ? overflowed : NULL,
						 (void *)counter);
	*place = IS_ERR(event) ? NULL : event;
	return PTR_ERR_OR_ZERO(event);
}

static int create_counters(const struct pmc_plan *plan, unsigned int cpu)
{
	struct perf_event **events = per_cpu_ptr(shared_cpus, cpu)->counters[plan->turn];
	unsigned int i;
	int ret = 0;

	for (i = 0; !ret && i < plan->nr_counters; i++)
		ret = create(&events[i], &plan->counters[i], NULL, cpu);
	return ret;
}

static int create_all(unsigned int cpu)
{
	const struct pmc_schedule *schedule = &pmc_engine.schedule;
	const struct pmc_counter *samplers = schedule->plans[0].samplers;
	struct shared_cpu *c = per_cpu_ptr(shared_cpus, cpu);
	unsigned int i;
	int ret = 0;

	for (i = 0; !ret && i < schedule->nr_turns; i++)
		ret = create_counters(&schedule->plans[i], cpu);
	for (i = 0; !ret && i < schedule->plans[0].nr_samplers; i++)
		ret = create(&c->samplers[i], &samplers[i],
			     &sharer->config.events[samplers[i].event], cpu);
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

static void set_turn(struct shared_cpu *c, unsigned int turn, bool on)
{
	each(c->counters[turn % pmc_engine.schedule.nr_turns], PMC_MAX_COUNTERS,
	     on ? perf_event_enable : perf_event_disable);
}

static void set_samplers(struct shared_cpu *c, bool on)
{
	each(c->samplers, PMC_MAX_SAMPLERS, on ? perf_event_enable : perf_event_disable);
}

/* With a single turn, this has perf program the registers again after a suspend. */
static void change_turn(struct work_struct *work)
{
	struct shared_cpu *c = container_of(work, struct shared_cpu, turn_work);
	unsigned int turn = pmc_cpu_turn();

	if (pmc_cpu_taken(smp_processor_id()))
		return;
	set_turn(c, turn, false);
	if (pmc_engine.schedule.nr_turns == 1) {
		set_samplers(c, false);
		set_samplers(c, true);
	}
	set_turn(c, turn + 1, true);

	local_irq_disable();
	if (pmc_cpu_counts())
		pmc_cpu_next_turn();
	local_irq_enable();
}

void pmc_shared_next_turn(void)
{
	queue_work_on(smp_processor_id(), system_highpri_wq,
		      &this_cpu_ptr(shared_cpus)->turn_work);
}

/* A failure shows as a PMU that has been taken. */
void pmc_shared_open(unsigned int cpu)
{
	struct shared_cpu *c = per_cpu_ptr(shared_cpus, cpu);

	create_all(cpu);
	set_samplers(c, true);
	set_turn(c, pmc_cpu_turn_of(cpu), true);
}

static void destroy(struct perf_event *event)
{
	perf_event_release_kernel(event);
}

void pmc_shared_close(unsigned int cpu)
{
	struct shared_cpu *c = per_cpu_ptr(shared_cpus, cpu);
	unsigned int turn;

	cancel_work_sync(&c->turn_work);
	each(c->samplers, PMC_MAX_SAMPLERS, destroy);
	for (turn = 0; turn < PMC_MAX_TURNS; turn++)
		each(c->counters[turn], PMC_MAX_COUNTERS, destroy);
	memset(c->samplers, 0, sizeof(c->samplers));
	memset(c->counters, 0, sizeof(c->counters));
}

/* For a plan of no schedule. pmc_shared_close() follows, whatever this returns. */
bool pmc_shared_open_trial(const struct pmc_plan *plan, unsigned int cpu)
{
	struct shared_cpu *c = per_cpu_ptr(shared_cpus, cpu);

	create_counters(plan, cpu);
	set_turn(c, plan->turn, true);
	return is_sound(c, plan);
}

static int try_turns(unsigned int cpu, struct pmc_error *err)
{
	const struct pmc_schedule *schedule = &pmc_engine.schedule;
	struct shared_cpu *c = per_cpu_ptr(shared_cpus, cpu);
	int ret = create_all(cpu);
	unsigned int turn;

	if (ret == -ENOENT)
		return pmc_fail(err, -EOPNOTSUPP,
				"perf has no driver for this PMU, so it cannot be shared; use the direct mode");
	if (ret)
		return pmc_fail(err, ret == -EBUSY ? ret : -EOPNOTSUPP,
				"perf refuses one of these events (error %d); try fewer, or the direct mode",
				ret);

	set_samplers(c, true);
	for (turn = 0; turn < schedule->nr_turns; turn++) {
		set_turn(c, turn, true);
		if (!is_sound(c, &schedule->plans[turn]))
			return pmc_fail(err, -EBUSY,
					"others have pinned too many of CPU %u's counters; stop them, or count fewer events",
					cpu);
		set_turn(c, turn, false);
	}
	return 0;
}

/* Tries the schedule on one CPU, to have a reason if it cannot work. */
int pmc_shared_claim(struct pmc_session *session, struct pmc_error *err)
{
	unsigned int cpu;
	int ret;

	if (pmc_engine.pmu->flags & PMC_PMU_F_HYBRID)
		return pmc_fail(err, -EOPNOTSUPP,
				"pmcmod does not share the PMU of a CPU with cores of several types; use the direct mode");

	shared_cpus = alloc_percpu(struct shared_cpu);
	if (!shared_cpus)
		return pmc_fail(err, -ENOMEM, "no memory for perf's events");
	sharer = session;
	for_each_possible_cpu(cpu)
		INIT_WORK(&per_cpu_ptr(shared_cpus, cpu)->turn_work, change_turn);

	cpus_read_lock();
	cpu = cpumask_first_and(&pmc_engine.cpus, cpu_online_mask);
	ret = cpu < nr_cpu_ids ? try_turns(cpu, err) : 0;
	if (cpu < nr_cpu_ids)
		pmc_shared_close(cpu);
	cpus_read_unlock();
	if (ret)
		release();
	return ret;
}
