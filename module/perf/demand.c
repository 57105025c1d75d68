// SPDX-License-Identifier: GPL-2.0-only
/*
 * How many counters perf's other users want, while the PMU is shared.
 *
 * perf itself puts pinned events before ours, and those of guests are pinned. But it
 * lets a CPU's other events take turns with ours, and gives a task's only what all of
 * those leave over: "perf stat COMMAND" would never count. So we make room.
 *
 * That is done as an event is opened, before it first runs, and so on every CPU of its
 * PMU. If an event finds no counter all the same, we leave its CPU for a while. That event
 * may be our own, pushed off by a guest, so we come back even if nothing is closed.
 *
 * No pointer in another's event is followed. Its PMU, for one, may be gone.
 */
#include <linux/irq_work.h>
#include <linux/perf_event.h>
#include <linux/sched/signal.h>

#include "core-pmus.h"
#include "demand.h"
#include "events.h"
#include "inline.h"
#include "module/core/kprobe.h"

/* A tool has opened or closed all its events by then. */
#define RECOUNT_DELAY	(HZ / 20)
/* Unless perf has had to wait for a grace period. */
#define SLOW_OPEN_DELAY	(HZ / 2)
#define RETURN_DELAY	(2 * HZ)

static struct pmu_demand {
	union pmc_demand listed;	/* by the last count */
	atomic_t opened;		/* since then */
	atomic_t opened_counters;
	int opened_on;			/* a CPU that stands for all, among those; or -1 */
} demands[PMC_MAX_CORE_PMUS];

static bool may_miss_one;	/* that is opened, and not yet on its owner's list */
static struct cpumask crowded;

union pmc_demand pmc_demand_on(unsigned int cpu)
{
	const struct pmu_demand *of = &demands[pmc_core_pmu_of_cpu(cpu)];
	union pmc_demand demand = { .any = READ_ONCE(of->listed.any) };

	demand.number += atomic_read(&of->opened);
	demand.counters |= atomic_read(&of->opened_counters);
	if (cpumask_test_cpu(cpu, &crowded))
		demand.number = PMC_MAX_COUNTERS;
	return demand;
}

/* An inherited event runs in place of its parent. */
static bool needs_room(const struct perf_event *event)
{
	return !event->attr.pinned && !event->parent && !pmc_perf_owns(event);
}

static bool needs_unit(const struct perf_event *event)
{
	return pmc_arch_perf_uses_unit(event) && needs_room(event);
}

/* perf offers a generic event to each PMU in turn, until it has found that of its CPU. */
static unsigned int counters_for(const struct perf_event *event)
{
	unsigned int pmu = pmc_core_pmu_of_event(event);
	u32 type = event->attr.type;

	if ((type != PERF_TYPE_HARDWARE && type != PERF_TYPE_HW_CACHE &&
	     type != pmc_core_pmu_type(pmu)) ||
	    !needs_room(event))
		return 0;
	if ((unsigned int)event->cpu < nr_cpu_ids && pmc_core_pmu_of_cpu(event->cpu) != pmu)
		return 0;
	return event->attr.exclusive ? PMC_MAX_COUNTERS : 1;
}

/* A tool opens the same events for each of its tasks, and each CPU of a PMU. */
static void add_demand_of(struct task_struct *owner, union pmc_demand *on_pmus)
{
	const struct perf_event *event, *first[PMC_MAX_CORE_PMUS] = { };

	lockdep_assert_held(&owner->perf_event_mutex);

	list_for_each_entry(event, &owner->perf_event_list, owner_entry) {
		unsigned int pmu = pmc_core_pmu_of_event(event);

		if (needs_unit(event))
			on_pmus[pmu].counters |= pmc_engine.pmu->unit;
		if (!counters_for(event))
			continue;
		first[pmu] = first[pmu] ?: event;
		if (event->cpu == first[pmu]->cpu && event->hw.target == first[pmu]->hw.target)
			on_pmus[pmu].number += counters_for(event);
		on_pmus[pmu].counters |= pmc_arch_perf_constraint(event);
	}
}

/* An owner that is busy with its list is opening or closing one, and a recount follows. */
static void count(union pmc_demand *on_pmus)
{
	struct task_struct *process, *task;

	rcu_read_lock();
	for_each_process_thread(process, task) {
		if (list_empty(&task->perf_event_list) || !mutex_trylock(&task->perf_event_mutex))
			continue;
		add_demand_of(task, on_pmus);
		mutex_unlock(&task->perf_event_mutex);
	}
	rcu_read_unlock();
}

bool pmc_demand_exists(void)
{
	union pmc_demand on_pmus[PMC_MAX_CORE_PMUS] = { };
	unsigned int i, number = 0;

	count(on_pmus);
	for (i = 0; i < PMC_MAX_CORE_PMUS; i++)
		number += on_pmus[i].number;
	return number;
}

bool pmc_demand_has_changed(const struct pmc_perf_set *set)
{
	return READ_ONCE(set->demand.any) != pmc_demand_on(set->cpu).any;
}

/* Others want more counters, or fewer. */
static void make_room(void)
{
	unsigned int cpu, i;

	/* Pairs with the barrier in pmc_perf_enable(). */
	smp_mb();
	for_each_possible_cpu(cpu) {
		for (i = 0; i < PMC_NR_ACTIVE; i++) {
			struct pmc_perf_set *set = pmc_perf_set_at(cpu, i);

			if (READ_ONCE(set->active) && pmc_demand_has_changed(set))
				pmc_perf_wake(set);
		}
	}
}

static void recount(struct work_struct *work)
{
	union pmc_demand opened[PMC_MAX_CORE_PMUS], now[PMC_MAX_CORE_PMUS] = { };
	bool fewer = false;
	unsigned int i;

	for (i = 0; i < PMC_MAX_CORE_PMUS; i++) {
		opened[i].number = atomic_read(&demands[i].opened);
		opened[i].counters = atomic_read(&demands[i].opened_counters);
	}
	count(now);
	for (i = 0; i < PMC_MAX_CORE_PMUS; i++)
		fewer |= now[i].number < demands[i].listed.number + opened[i].number ||
			 opened[i].counters & ~now[i].counters & pmc_engine.pmu->unit;

	if (fewer) {
		if (READ_ONCE(may_miss_one)) {
			WRITE_ONCE(may_miss_one, false);
			queue_delayed_work(pmc_engine.workqueue, to_delayed_work(work),
					   SLOW_OPEN_DELAY);
			return;
		}
		cpumask_clear(&crowded);
	}
	for (i = 0; i < PMC_MAX_CORE_PMUS; i++) {
		WRITE_ONCE(demands[i].opened_on, -1);
		WRITE_ONCE(demands[i].listed.any, now[i].any);
		atomic_sub(opened[i].number, &demands[i].opened);
		atomic_andnot(opened[i].counters, &demands[i].opened_counters);
	}
	make_room();
}

static DECLARE_DELAYED_WORK(recount_work, recount);

static void come_back(struct work_struct *work)
{
	cpumask_clear(&crowded);
	make_room();
}

static DECLARE_DELAYED_WORK(return_work, come_back);

static void make_room_later(struct irq_work *work)
{
	if (!cpumask_empty(&crowded))
		queue_delayed_work(pmc_engine.workqueue, &return_work, RETURN_DELAY);
	make_room();
}

static DEFINE_IRQ_WORK(make_room_work, make_room_later);

static void recount_soon(bool one_opens)
{
	WRITE_ONCE(may_miss_one, one_opens);
	queue_delayed_work(pmc_engine.workqueue, &recount_work, RECOUNT_DELAY);
}

static int event_opens(struct kprobe *kprobe, struct pt_regs *regs)
{
	const struct perf_event *event = (void *)pmc_arch_argument(regs, 0);
	struct pmu_demand *of = &demands[pmc_core_pmu_of_event(event)];

	if (!counters_for(event))
		return 0;
	if (READ_ONCE(of->opened_on) < 0)
		WRITE_ONCE(of->opened_on, event->cpu);
	if (event->cpu < 0 || event->cpu == READ_ONCE(of->opened_on)) {
		atomic_add(counters_for(event), &of->opened);
		atomic_or(pmc_arch_perf_constraint(event), &of->opened_counters);
		irq_work_queue(&make_room_work);
	}
	recount_soon(true);
	return 0;
}

/* It may turn out to be for some other unit of that driver. */
static int unit_event_opens(struct kprobe *kprobe, struct pt_regs *regs)
{
	const struct perf_event *event = (void *)pmc_arch_argument(regs, 0);

	if (event->attr.type < PERF_TYPE_MAX || !needs_room(event))
		return 0;
	atomic_or(pmc_engine.pmu->unit, &demands[0].opened_counters);
	irq_work_queue(&make_room_work);
	recount_soon(true);
	return 0;
}

static int event_closes(struct kprobe *kprobe, struct pt_regs *regs)
{
	const struct perf_event *event = (void *)pmc_arch_argument(regs, 0);

	if (counters_for(event) || needs_unit(event))
		recount_soon(false);
	return 0;
}

/* Does this CPU have events that count, and none that waits for perf? */
static bool all_on_pmu(void)
{
	const struct pmc_active_config *active = pmc_cpu_active();
	unsigned int cpu = smp_processor_id(), i;
	const struct pmc_plan *plan;
	bool any = false;

	if (!active || !active->shared)
		return false;
	plan = pmc_perf_plan(active, cpu, 0);
	for (i = 0; i < pmc_perf_nr_events(plan, cpu); i++) {
		const struct perf_event *event = pmc_perf_event(plan, cpu, i);

		if (event && event->state == PERF_EVENT_STATE_INACTIVE)
			return false;
		any |= event && event->state == PERF_EVENT_STATE_ACTIVE;
	}
	return any && pmc_cpu_has_counters();
}

/* With interrupts off, maybe under the runqueue's lock. The event may be one of ours. */
static int event_finds_no_room(struct kprobe *kprobe, struct pt_regs *regs)
{
	unsigned int cpu = smp_processor_id();

	if ((pmc_demand_on(cpu).any || all_on_pmu()) &&
	    !cpumask_test_and_set_cpu(cpu, &crowded))
		irq_work_queue(&make_room_work);
	return 0;
}

static struct kprobe opening, closing, refusal, unit_opening;
static struct kprobe *kprobes[] = { &closing, &opening, &refusal, &unit_opening };
static unsigned int nr_kprobes;

void pmc_demand_watch(void)
{
	union pmc_demand now[PMC_MAX_CORE_PMUS] = { };
	unsigned int i;
	int ret;

	for (i = 0; i < PMC_MAX_CORE_PMUS; i++)
		demands[i].opened_on = -1;
	opening = PMC_KPROBE(pmc_engine.pmu->perf_init, event_opens);
	closing = PMC_KPROBE("perf_event_release_kernel", event_closes);
	refusal = PMC_KPROBE(pmc_engine.pmu->perf_no_room, event_finds_no_room);
	unit_opening = PMC_KPROBE(pmc_engine.pmu->perf_unit_init, unit_event_opens);
	nr_kprobes = ARRAY_SIZE(kprobes) - !pmc_engine.pmu->unit;
	ret = register_kprobes(kprobes, nr_kprobes);
	if (ret) {
		nr_kprobes = 0;
		pr_warn_once("no kprobes on perf (error %d); its events for tasks get only the counters that pmcmod leaves over\n",
			     ret);
		return;
	}

	/* A tool may be in the middle of opening its events. */
	count(now);
	for (i = 0; i < PMC_MAX_CORE_PMUS; i++)
		WRITE_ONCE(demands[i].listed.any, now[i].any);
	queue_delayed_work(pmc_engine.workqueue, &recount_work, RECOUNT_DELAY);
}

/*
 * The kprobes queue the irq_work and the recount; the irq_work queues the return; the
 * recount queues only itself. Stopped in that order, none of them wakes a CPU's worker
 * afterwards.
 */
void pmc_demand_unwatch(void)
{
	unregister_kprobes(kprobes, nr_kprobes);
	irq_work_sync(&make_room_work);
	cancel_delayed_work_sync(&recount_work);
	cancel_delayed_work_sync(&return_work);
	memset(demands, 0, sizeof(demands));
	cpumask_clear(&crowded);
}
