// SPDX-License-Identifier: GPL-2.0-only
/*
 * pmcmod: performance counters for each task and KVM vCPU.
 *
 * Each CPU's counters are programmed once and left running. At a boundary
 * (context switch, exec, a change of vCPU, flush) they are read, and the
 * difference goes to whoever has just run. Only if the events do not fit at once
 * do they take turns, which core/multiplex.c plans and count/timer.c times.
 *
 *   count/sched-hooks.c, count/kvm-hooks.c, arch/   notice boundaries
 *   count/switch.c                   reads the counters there, and names the owner
 *   count/guest.c, count/entry-exit.c     set aside what a guest has counted
 *   count/wait.c                  says for how long a counter was not ours
 *   session/session.c, core/account.c    add the difference to that owner's account
 *   core/ring.c                  carries accounts to user space
 *   sample/sampling.c, sample/batch.c       interrupt, or empty the PMU's own buffer
 *   sample/output.c               says who was running where
 *   sideband/sideband.c, sideband/mmap.c          tell of tasks, their code, switches and VM exits
 *
 * session/engine.c holds what exists once per machine, while any session runs. session/claim.c gets
 * it counters: from arch/, until perf/yield.c gives them up, or through perf/events.c from perf.
 * session/active-config.c fits the events of all sessions on them, and session/hotplug.c and count/rotate.c have the CPUs
 * follow that. Loading the module touches no hardware and hooks nothing.
 *
 * Lock order: session->lock, engine_lock, hooks_lock or apply_lock, cpus_read_lock(),
 * vm_lock, lifetimes_lock. Per-CPU state takes no lock: only its own CPU touches it,
 * with interrupts off and never in NMI, but as sample/sampling.c and sample/batch.c describe; while
 * that CPU is offline, whoever holds cpus_read_lock() and the session's lock does.
 */
#include <linux/module.h>

#include "module/abi/device.h"
#include "module/abi/netlink.h"
#include "module/core/state.h"

static int __init pmc_init(void)
{
	int ret;

	ret = pmc_engine_init();
	if (ret)
		return ret;
	ret = pmc_netlink_init();
	if (ret)
		goto err_engine;

	/* Last, since no command does anything without an open device. */
	ret = pmc_device_init();
	if (!ret)
		return 0;

	pmc_netlink_exit();
err_engine:
	pmc_engine_exit();
	return ret;
}

/* Each session pins the module through its file, so none is left. */
static void __exit pmc_exit(void)
{
	pmc_device_exit();
	pmc_netlink_exit();
	pmc_engine_exit();
}

module_init(pmc_init);
module_exit(pmc_exit);

MODULE_DESCRIPTION("Performance counters for each task and KVM vCPU");
MODULE_LICENSE("GPL");
MODULE_VERSION(PMC_VERSION);
