// SPDX-License-Identifier: GPL-2.0-only
/* Applies a configuration to the CPUs, and keeps it so through hotplug, suspend and reboot. */
#include <linux/cpu.h>
#include <linux/cpuhotplug.h>
#include <linux/reboot.h>
#include <linux/smp.h>
#include <linux/timekeeping.h>

#include "module/core/compat.h"
#include "module/count/rotate.h"
#include "module/perf/enable.h"
#include "hotplug.h"
#include "stream.h"

/* Serializes changes of configuration; hotplug is kept out by cpus_read_lock(). */
static DEFINE_MUTEX(apply_lock);
static const struct pmc_active_config *applied;
static bool rebooting;
static enum cpuhp_state hotplug_state;

static bool shares(const struct pmc_active_config *active, unsigned int cpu)
{
	return pmc_active_has_cpu(active, cpu) && active->shared;
}

/* A CPU that is left without perf's events finds its PMU taken. */
static void create_events(unsigned int cpu)
{
	if (!pmc_pmu_mediated())
		pmc_perf_create(applied, cpu);
}

static void add_rings(unsigned int cpu)
{
	struct pmc_ksession *session;

	if (!applied)
		return;
	pmc_for_each_session(session, applied)
		pmc_session_add_cpu(session, cpu);
}

/* The engine's worker opens them. */
static void request_trace_events(void)
{
	struct pmc_ksession *session;

	if (!applied)
		return;
	pmc_for_each_session(session, applied)
		if (session->nr_traces)
			pmc_worker_kick();
}

static void mark_starts(void)
{
	struct pmc_ksession *session;

	if (!applied)
		return;
	pmc_for_each_session(session, applied)
		pmc_session_mark_start(session);
}

static void apply(void *unused)
{
	pmc_cpu_apply(pmc_active_has_cpu(applied, smp_processor_id()) ? applied : NULL);
}

static bool is_concerned(int cpu, void *unused)
{
	return pmc_cpu_counts(cpu) || pmc_active_has_cpu(applied, cpu);
}

static void pause(void *unused)
{
	pmc_cpu_pause();
}

/* perf has no room for the events of both configurations, and is not called with interrupts off. */
static void exchange_events(const struct pmc_active_config *old, unsigned int cpu)
{
	pmc_perf_stop_worker(old, cpu);
	smp_call_function_single(cpu, pause, NULL, true);
	pmc_perf_disable(old, cpu);
	pmc_perf_enable(applied, cpu);
	smp_call_function_single(cpu, apply, NULL, true);
}

static u64 move_cpus(const struct pmc_active_config *active)
{
	const struct pmc_active_config *old;
	unsigned int cpu;
	u64 time;

	lockdep_assert_held(&apply_lock);

	cpus_read_lock();
	old = applied;
	applied = rebooting ? NULL : active;

	for_each_online_cpu(cpu) {
		add_rings(cpu);
		if (shares(applied, cpu))
			create_events(cpu);
	}
	for_each_online_cpu(cpu)
		if (shares(applied, cpu) && !shares(old, cpu))
			pmc_perf_enable(applied, cpu);
	mark_starts();
	for_each_online_cpu(cpu)
		if (shares(applied, cpu) && shares(old, cpu))
			exchange_events(old, cpu);
	on_each_cpu_cond(is_concerned, apply, NULL, true);
	time = ktime_get_ns();
	for_each_online_cpu(cpu)
		if (shares(old, cpu))
			pmc_perf_destroy(old, cpu);

	cpus_read_unlock();
	return time;
}

/* @active may be NULL. Returns when the CPUs moved. May sleep. */
u64 pmc_cpus_apply(const struct pmc_active_config *active)
{
	u64 time;

	mutex_lock(&apply_lock);
	time = move_cpus(active);
	mutex_unlock(&apply_lock);
	return time;
}

/* Each CPU gives its PMU back, and takes it again if it may. Nothing counts in between. */
void pmc_cpus_restart(void)
{
	const struct pmc_active_config *active;

	mutex_lock(&apply_lock);
	active = applied;
	if (active && active->claim.ops) {
		move_cpus(NULL);
		move_cpus(active);
	}
	mutex_unlock(&apply_lock);
}

/* The scheduler gives a CPU no ordinary task before this, or after the next. */
static int cpu_coming(unsigned int cpu)
{
	add_rings(cpu);
	request_trace_events();
	if (shares(applied, cpu)) {
		create_events(cpu);
		pmc_perf_enable(applied, cpu);
	}
	local_irq_disable();
	apply(NULL);
	local_irq_enable();
	return 0;
}

static int cpu_going(unsigned int cpu)
{
	local_irq_disable();
	pmc_cpu_apply(NULL);
	local_irq_enable();
	if (shares(applied, cpu))
		pmc_perf_destroy(applied, cpu);
	return 0;
}

/*
 * Suspend takes all other CPUs offline, and calls these on the last one with
 * interrupts off. A PM notifier would come too early: guests still run then.
 */
static int last_cpu_suspending(void)
{
	pmc_cpu_apply(NULL);
	return 0;
}

static void last_cpu_resuming(void)
{
	if (shares(applied, smp_processor_id()))
		pmc_perf_restart(applied);
	apply(NULL);
}

PMC_DEFINE_SYSCORE(suspend_ops, last_cpu_suspending, last_cpu_resuming);

/* A kernel started by kexec would take running counters for the firmware's. */
static int system_rebooting(struct notifier_block *nb, unsigned long event,
			    void *unused)
{
	mutex_lock(&apply_lock);
	rebooting = true;
	mutex_unlock(&apply_lock);
	pmc_cpus_apply(NULL);
	return NOTIFY_DONE;
}

static struct notifier_block reboot_notifier = {
	.notifier_call = system_rebooting,
};

int pmc_hotplug_init(void)
{
	int ret;

	/* No calls: they would wake CPUs that the session leaves alone. */
	ret = cpuhp_setup_state_nocalls(CPUHP_AP_ONLINE_DYN, "pmcmod:online",
					cpu_coming, cpu_going);
	if (ret < 0)
		return ret;
	hotplug_state = ret;
	pmc_register_syscore(&suspend_ops);
	register_reboot_notifier(&reboot_notifier);
	return 0;
}

void pmc_hotplug_exit(void)
{
	unregister_reboot_notifier(&reboot_notifier);
	pmc_unregister_syscore(&suspend_ops);
	cpuhp_remove_state_nocalls(hotplug_state);
}
