// SPDX-License-Identifier: GPL-2.0-only
/*
 * pmcmod: performance counters for each task and KVM vCPU.
 *
 * Each CPU's counters are programmed once and left running. At a boundary (context switch,
 * exec, a change of vCPU, flush) they are read, and the difference goes to whoever has just
 * run. Only events that do not fit at once are multiplexed.
 *
 * Each folder uses only those before it in this list, and arch/ through core/pmu.h,
 * core/kvm.h and the architecture's inline.h:
 *
 *   core/       state, rings, accounts, the VM registry, and the choice of counters
 *   perf/       our events in perf, while the PMU is shared
 *   inspect/    reading a guest's memory, where a session may
 *   sample/     overflows, PEBS, cpu-clock and tracepoints, and the periods of samples
 *   sideband/   records of tasks, mappings, switches and VM exits
 *   count/      the hooks that find boundaries, what is done there, and multiplexing
 *   session/    sessions, and the engine that gets them counters and applies their events
 *   abi/        /dev/pmcmod and generic netlink
 *
 * Loading the module touches no hardware and hooks nothing.
 *
 * Lock order: session->lock, engine_lock, hooks_lock or (mediation_lock, apply_lock),
 * cpus_read_lock(), buffers_lock, vm_lock, lifetimes_lock.
 *
 * Per-CPU state takes no lock: only its own CPU touches it, with interrupts off and never
 * in NMI, but as sample/ describes; while that CPU is offline, whoever holds
 * cpus_read_lock() and the session's lock does.
 */
#include <linux/module.h>

#include "module/abi/device.h"
#include "module/abi/netlink.h"
#include "module/session/engine.h"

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
