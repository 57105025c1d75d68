// SPDX-License-Identifier: GPL-2.0-only
/* Has the CPUs follow a roster, through hotplug and suspend, until reboot. */
#include <linux/cpu.h>
#include <linux/cpuhotplug.h>
#include <linux/reboot.h>
#include <linux/smp.h>
#include <linux/timekeeping.h>

#include "compat.h"
#include "cpu.h"
#include "mediation.h"
#include "power.h"
#include "roster.h"
#include "session.h"
#include "shared.h"

/* Serializes changes of roster; hotplug is kept out by cpus_read_lock(). */
static DEFINE_MUTEX(power_lock);
static const struct pmc_roster *followed;
static bool rebooting;
static enum cpuhp_state hotplug_state;

static bool shares(const struct pmc_roster *roster, unsigned int cpu)
{
	return pmc_roster_has_cpu(roster, cpu) && roster->shared;
}

/* A CPU that is left without perf's events finds its PMU taken. */
static void create_events(unsigned int cpu)
{
	if (!pmc_pmu_mediated())
		pmc_shared_create(followed, cpu);
}

static void add_rings(unsigned int cpu)
{
	struct pmc_session *session;

	if (!followed)
		return;
	pmc_for_each_session(session, followed)
		pmc_session_add_cpu(session, cpu);
}

static void mark_starts(void)
{
	struct pmc_session *session;

	if (!followed)
		return;
	pmc_for_each_session(session, followed)
		pmc_session_mark_start(session);
}

static void follow(void *unused)
{
	pmc_cpu_follow(pmc_roster_has_cpu(followed, smp_processor_id()) ? followed : NULL);
}

static bool is_concerned(int cpu, void *unused)
{
	return pmc_cpu_counts(cpu) || pmc_roster_has_cpu(followed, cpu);
}

static void pause(void *unused)
{
	pmc_cpu_pause();
}

/* perf has no room for the events of both rosters, and is not called with interrupts off. */
static void exchange_events(const struct pmc_roster *old, unsigned int cpu)
{
	pmc_shared_end_turns(old, cpu);
	smp_call_function_single(cpu, pause, NULL, true);
	pmc_shared_disable(old, cpu);
	pmc_shared_enable(followed, cpu);
	smp_call_function_single(cpu, follow, NULL, true);
}

static u64 move_cpus(const struct pmc_roster *roster)
{
	const struct pmc_roster *old;
	unsigned int cpu;
	u64 time;

	lockdep_assert_held(&power_lock);

	cpus_read_lock();
	old = followed;
	followed = rebooting ? NULL : roster;

	for_each_online_cpu(cpu) {
		add_rings(cpu);
		if (shares(followed, cpu))
			create_events(cpu);
	}
	for_each_online_cpu(cpu)
		if (shares(followed, cpu) && !shares(old, cpu))
			pmc_shared_enable(followed, cpu);
	mark_starts();
	for_each_online_cpu(cpu)
		if (shares(followed, cpu) && shares(old, cpu))
			exchange_events(old, cpu);
	on_each_cpu_cond(is_concerned, follow, NULL, true);
	time = ktime_get_ns();
	for_each_online_cpu(cpu)
		if (shares(old, cpu))
			pmc_shared_destroy(old, cpu);

	cpus_read_unlock();
	return time;
}

/* @roster may be NULL. Returns when the CPUs moved. May sleep. */
u64 pmc_power_follow(const struct pmc_roster *roster)
{
	u64 time;

	mutex_lock(&power_lock);
	time = move_cpus(roster);
	mutex_unlock(&power_lock);
	return time;
}

/* Each CPU gives its PMU back, and takes it again if it may. Nothing counts in between. */
void pmc_power_restart_cpus(void)
{
	const struct pmc_roster *roster;

	mutex_lock(&power_lock);
	roster = followed;
	if (roster && roster->claim.ops) {
		move_cpus(NULL);
		move_cpus(roster);
	}
	mutex_unlock(&power_lock);
}

/* The scheduler gives a CPU no ordinary task before this, or after the next. */
static int cpu_coming(unsigned int cpu)
{
	add_rings(cpu);
	if (shares(followed, cpu)) {
		create_events(cpu);
		pmc_shared_enable(followed, cpu);
	}
	local_irq_disable();
	follow(NULL);
	local_irq_enable();
	return 0;
}

static int cpu_going(unsigned int cpu)
{
	local_irq_disable();
	pmc_cpu_follow(NULL);
	local_irq_enable();
	if (shares(followed, cpu))
		pmc_shared_destroy(followed, cpu);
	return 0;
}

/*
 * Suspend takes all other CPUs offline, and calls these on the last one with
 * interrupts off. A PM notifier would come too early: guests still run then.
 */
static int last_cpu_suspending(void)
{
	pmc_cpu_follow(NULL);
	return 0;
}

static void last_cpu_resuming(void)
{
	if (shares(followed, smp_processor_id()))
		pmc_shared_restart(followed);
	follow(NULL);
}

PMC_DEFINE_SYSCORE(suspend_ops, last_cpu_suspending, last_cpu_resuming);

/* A kernel started by kexec would take running counters for the firmware's. */
static int system_rebooting(struct notifier_block *nb, unsigned long event,
			    void *unused)
{
	mutex_lock(&power_lock);
	rebooting = true;
	mutex_unlock(&power_lock);
	pmc_power_follow(NULL);
	return NOTIFY_DONE;
}

static struct notifier_block reboot_notifier = {
	.notifier_call = system_rebooting,
};

int pmc_power_init(void)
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
	pmc_mediation_watch();
	return 0;
}

void pmc_power_exit(void)
{
	pmc_mediation_unwatch();
	unregister_reboot_notifier(&reboot_notifier);
	pmc_unregister_syscore(&suspend_ops);
	cpuhp_remove_state_nocalls(hotplug_state);
}
