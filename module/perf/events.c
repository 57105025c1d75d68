// SPDX-License-Identifier: GPL-2.0-only
/*
 * Sharing the PMU: perf programs it, for events that we open on each CPU. They are not
 * pinned, so guests and the NMI watchdog come first. To perf's other users we leave as
 * many counters as demand.c says. enable.c turns the events on, and read.c reads them.
 */
#include <linux/cpu.h>
#include <linux/cred.h>

#include "module/core/alloc.h"
#include "core-pmus.h"
#include "events.h"

struct pmc_perf_cpu __percpu *pmc_perf_cpus __read_mostly;
static perf_overflow_handler_t overflow_handler;

/* If not, the CPU pauses for this turn. */
bool pmc_perf_is_ready(const struct pmc_plan *plan, unsigned int cpu)
{
	unsigned int i;

	for (i = 0; i < pmc_perf_nr_events(plan, cpu); i++)
		if (!pmc_perf_event(plan, cpu, i))
			return false;
	return !test_bit(PMC_PERF_RESTART, &pmc_perf_set(plan->active, cpu)->requests);
}

/* Ours is NULL until the PMU is first shared, but perf gives every event a handler. */
bool pmc_perf_owns(const struct perf_event *event)
{
	return event->overflow_handler == overflow_handler;
}

/* On any CPU. Without cpus_read_lock(). */
struct perf_event *pmc_perf_open_idle(void)
{
	struct perf_event *event;

	cpus_read_lock();
	event = pmc_perf_open_idle_on(raw_smp_processor_id());
	cpus_read_unlock();
	return event;
}

/* perf checks the caller's rights, and whoever changes the configuration may have none left. */
static struct perf_event *open(const struct pmc_active_config *active, struct perf_event_attr *attr,
			       const struct pmc_counter *counter, unsigned int cpu)
{
	const struct cred *callers = override_creds(active->sessions[0]->cred);
	int ret = pmc_core_pmu_find(cpu);
	struct perf_event *event;

	attr->type = pmc_core_pmu_type(pmc_core_pmu_of_cpu(cpu));
	event = ret ? ERR_PTR(ret) :
		      perf_event_create_kernel_counter(attr, cpu, NULL, overflow_handler,
						       (void *)counter);
	revert_creds(callers);
	return event;
}

/*
 * perf would steer a frequency for the CPU as a whole, and slowly. A CPU that is only
 * another session's has the sampler too, so that all have the same places.
 */
static u32 first_period(const struct pmc_counter *sampler, unsigned int cpu)
{
	const struct pmc_config *config = &sampler->session->config;
	u32 period = config->events[sampler->event].period;

	return period && cpumask_test_cpu(cpu, &config->cpus) ? period : PMC_MAX_PERIOD;
}

static int create(const struct pmc_active_config *active, struct perf_event **out,
		  const struct pmc_counter *counter, unsigned int cpu)
{
	const struct pmc_pmu_ops *ops = pmc_engine.pmu->ops;
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.disabled = 1,
	};
	struct perf_event *event;

	if (counter->session) {
		attr.sample_period = first_period(counter, cpu);
		attr.sample_type = PERF_SAMPLE_PERIOD;
	}
	ops->perf_attr(counter, &attr);
	event = open(active, &attr, counter, cpu);
	/* Some CPUs give a load's source only in a group, which the kernel cannot open. */
	if (PTR_ERR(event) == -ENODATA) {
		attr.sample_type &= ~PERF_SAMPLE_DATA_SRC;
		event = open(active, &attr, counter, cpu);
	}
	if (!IS_ERR(event) && ops->perf_honours && !ops->perf_honours(counter, event)) {
		perf_event_release_kernel(event);
		event = ERR_PTR(-ENOMSG);
	}
	*out = IS_ERR(event) ? NULL : event;
	return PTR_ERR_OR_ZERO(event);
}

int pmc_perf_create_counters(const struct pmc_plan *plan, unsigned int cpu)
{
	struct perf_event **events = pmc_perf_set(plan->active, cpu)->counters[plan->turn];
	unsigned int i;
	int ret = 0;

	for (i = 0; !ret && i < plan->nr_counters; i++)
		ret = create(plan->active, &events[i], &plan->counters[i], cpu);
	return ret;
}

/* A failure shows as a pause. */
int pmc_perf_create(const struct pmc_active_config *active, unsigned int cpu)
{
	const struct pmc_mux *mux = &active->mux;
	const struct pmc_counter *samplers = mux->plans[0].samplers;
	unsigned int i;
	int ret = 0;

	for (i = 0; !ret && i < mux->nr_turns; i++)
		ret = pmc_perf_create_counters(&mux->plans[i], cpu);
	for (i = 0; !ret && i < pmc_perf_nr_samplers(&mux->plans[0], cpu); i++)
		ret = create(active, &pmc_perf_set(active, cpu)->samplers[i], &samplers[i], cpu);
	return ret;
}

void pmc_perf_wake(struct pmc_perf_set *set)
{
	mod_delayed_work_on(set->cpu, system_highpri_wq, &set->work, 0);
}

static void request_rotation(struct pmc_perf_set *set)
{
	set_bit(PMC_PERF_ROTATE, &set->requests);
	pmc_perf_wake(set);
}

void pmc_perf_request_rotation(void)
{
	request_rotation(pmc_perf_set(pmc_cpu_active(), smp_processor_id()));
}

/* perf does not know that this CPU's registers have been lost. No turn is ready until then. */
void pmc_perf_restart(const struct pmc_active_config *active)
{
	struct pmc_perf_set *set = pmc_perf_set(active, smp_processor_id());

	set_bit(PMC_PERF_RESTART, &set->requests);
	request_rotation(set);
}

/* The worker may be queued again, but does nothing any more. */
void pmc_perf_stop_worker(const struct pmc_active_config *active, unsigned int cpu)
{
	struct pmc_perf_set *set = pmc_perf_set(active, cpu);

	WRITE_ONCE(set->active, NULL);
	cancel_delayed_work_sync(&set->work);
}

/* Those of an array that is filled from its start. */
static void destroy(struct perf_event **events, unsigned int n)
{
	unsigned int i;

	for (i = 0; i < n && events[i]; i++)
		perf_event_release_kernel(events[i]);
	memset(events, 0, n * sizeof(*events));
}

void pmc_perf_destroy(const struct pmc_active_config *active, unsigned int cpu)
{
	struct pmc_perf_set *set = pmc_perf_set(active, cpu);
	unsigned int turn;

	pmc_perf_stop_worker(active, cpu);
	destroy(set->samplers, PMC_MAX_SAMPLERS);
	for (turn = 0; turn < PMC_MAX_TURNS; turn++)
		destroy(set->counters[turn], PMC_MAX_COUNTERS);
}

/* On one of @cpus for each type of core. */
static int try_events(const struct pmc_active_config *active, const struct cpumask *cpus)
{
	unsigned long tried = 0;
	unsigned int cpu;
	int ret = 0;

	cpus_read_lock();
	for_each_cpu_and(cpu, cpus, cpu_online_mask) {
		ret = pmc_core_pmu_find(cpu);
		if (!ret && !__test_and_set_bit(pmc_core_pmu_of_cpu(cpu), &tried)) {
			ret = pmc_perf_create(active, cpu);
			pmc_perf_destroy(active, cpu);
		}
		if (ret)
			break;
	}
	cpus_read_unlock();
	return ret;
}

/* On the newest session's CPUs, to have a reason if the configuration cannot work. */
int pmc_perf_check(const struct pmc_active_config *active, struct pmc_error *err)
{
	const struct pmc_ksession *newest = active->sessions[active->nr_sessions - 1];
	int ret = try_events(active, &newest->config.cpus);

	if (ret == -EBUSY)
		return pmc_fail(err, ret,
				"another driver has reserved the PMU, and keeps perf out; stop or unload that first");
	if (ret == -ENOMSG)
		return pmc_fail(err, -EOPNOTSUPP,
				"this kernel's perf would ignore the extra register that one of these events needs, as those of the LLC do; use the direct mode, or a newer kernel");
	if (ret && active->mux.plans[0].nr_batched && pmc_engine.pmu->why_precise_by_perf)
		return pmc_fail(err, -EOPNOTSUPP,
				"perf refuses one of these events (%pe), and only perf has precise samples here; drop the precision, or see whether perf record takes it",
				ERR_PTR(ret));
	if (ret == -ENOENT)
		return pmc_fail(err, -EOPNOTSUPP,
				"perf has no driver for this PMU, so it cannot be shared; use the direct mode");
	if (ret)
		return pmc_fail(err, -EOPNOTSUPP,
				"perf refuses one of these events (%pe); see whether perf stat or perf record takes it, or use the direct mode",
				ERR_PTR(ret));
	return 0;
}

/*
 * Every CPU's events have been destroyed, so no interrupt of perf's comes to us, and no
 * CPU asks for a rotation. Nor does demand.c wake the workers any more. One may still be
 * queued from before.
 */
void pmc_perf_exit(void)
{
	unsigned int cpu, i;

	for_each_possible_cpu(cpu)
		for (i = 0; i < PMC_NR_ACTIVE; i++)
			cancel_delayed_work_sync(&pmc_perf_set_at(cpu, i)->work);
	free_percpu(pmc_perf_cpus);
	pmc_perf_cpus = NULL;
}

int pmc_perf_init(const struct pmc_active_config *active, perf_overflow_handler_t on_overflow,
		  work_func_t worker, struct pmc_error *err)
{
	unsigned int cpu, i;
	int ret;

	pmc_perf_cpus = pmc_alloc_percpu(struct pmc_perf_cpu);
	if (!pmc_perf_cpus)
		return pmc_fail(err, -ENOMEM, "no memory for perf's events");
	overflow_handler = on_overflow;
	for_each_possible_cpu(cpu) {
		for (i = 0; i < PMC_NR_ACTIVE; i++) {
			INIT_DEFERRABLE_WORK(&pmc_perf_set_at(cpu, i)->work, worker);
			pmc_perf_set_at(cpu, i)->cpu = cpu;
		}
	}

	ret = pmc_perf_check(active, err);
	if (ret)
		pmc_perf_exit();
	return ret;
}
