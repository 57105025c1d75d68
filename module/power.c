// SPDX-License-Identifier: GPL-2.0-only
/* Keeps the engine's CPUs counting through hotplug and suspend, until reboot. */
#include <linux/cpu.h>
#include <linux/cpuhotplug.h>
#include <linux/reboot.h>
#include <linux/smp.h>

#include "compat.h"
#include "cpu.h"
#include "engine.h"
#include "power.h"
#include "shared.h"

/* Serializes starting and stopping; hotplug is kept out by cpus_read_lock(). */
static DEFINE_MUTEX(power_lock);
static bool wanted, rebooting;
static enum cpuhp_state hotplug_state;

static bool is_wanted(unsigned int cpu)
{
	return wanted && cpumask_test_cpu(cpu, &pmc_engine.cpus);
}

static void for_shared_cpus(void (*fn)(unsigned int cpu))
{
	unsigned int cpu;

	for_each_cpu_and(cpu, &pmc_engine.cpus, cpu_online_mask)
		if (pmc_engine.shared)
			fn(cpu);
}

static void follow_wanted(void *unused)
{
	if (wanted)
		pmc_cpu_start();
	else
		pmc_cpu_stop();
}

static void set_wanted(bool on)
{
	mutex_lock(&power_lock);
	cpus_read_lock();
	wanted = on && !rebooting;
	if (wanted)
		for_shared_cpus(pmc_shared_open);
	on_each_cpu_mask(&pmc_engine.cpus, follow_wanted, NULL, true);
	if (!wanted)
		for_shared_cpus(pmc_shared_close);
	cpus_read_unlock();
	mutex_unlock(&power_lock);
}

void pmc_power_start_cpus(void)
{
	set_wanted(true);
}

void pmc_power_stop_cpus(void)
{
	set_wanted(false);
}

/* The scheduler gives a CPU no ordinary task before this, or after the next. */
static int cpu_coming(unsigned int cpu)
{
	if (!is_wanted(cpu))
		return 0;
	if (pmc_engine.shared)
		pmc_shared_open(cpu);
	local_irq_disable();
	pmc_cpu_start();
	local_irq_enable();
	return 0;
}

static int cpu_going(unsigned int cpu)
{
	local_irq_disable();
	pmc_cpu_stop();
	local_irq_enable();
	if (pmc_engine.shared)
		pmc_shared_close(cpu);
	return 0;
}

/*
 * Suspend takes all other CPUs offline, and calls these on the last one with
 * interrupts off. A PM notifier would come too early: guests still run then.
 */
static int last_cpu_suspending(void)
{
	pmc_cpu_stop();
	return 0;
}

/* perf does not know that this CPU's registers have been lost. */
static void last_cpu_resuming(void)
{
	if (!is_wanted(smp_processor_id()))
		return;
	pmc_cpu_start();
	if (pmc_engine.shared)
		pmc_shared_next_turn();
}

PMC_DEFINE_SYSCORE(suspend_ops, last_cpu_suspending, last_cpu_resuming);

/* A kernel started by kexec would take running counters for the firmware's. */
static int system_rebooting(struct notifier_block *nb, unsigned long event,
			    void *unused)
{
	mutex_lock(&power_lock);
	rebooting = true;
	mutex_unlock(&power_lock);
	set_wanted(false);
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
	return 0;
}

void pmc_power_exit(void)
{
	unregister_reboot_notifier(&reboot_notifier);
	pmc_unregister_syscore(&suspend_ops);
	cpuhp_remove_state_nocalls(hotplug_state);
}
