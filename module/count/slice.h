/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * For this folder alone. A slice runs from one boundary to the next, and has one owner.
 * All of this is for the CPU concerned, with interrupts off.
 */
#ifndef PMC_COUNT_SLICE_H
#define PMC_COUNT_SLICE_H

#include <linux/cgroup.h>

#include "module/core/percpu.h"
#include "module/core/vm-registry.h"
#include "module/sideband/sideband.h"

/* wait.c */
void pmc_mark_taken(struct pmc_cpu *c, bool only_without_waits);
void pmc_find_waits(struct pmc_cpu *c);
void pmc_forget_waits(struct pmc_cpu *c);
void pmc_guest_waits(struct pmc_cpu *c);
void pmc_host_waits(struct pmc_cpu *c);

/* switch.c */
void pmc_boundary(struct pmc_cpu *c);
void pmc_charge_slice(struct pmc_cpu *c);
void pmc_renew_slice(struct pmc_cpu *c);

static inline u64 pmc_cgroup_of(struct task_struct *task)
{
#ifdef CONFIG_CGROUPS
	return cgroup_id(task_dfl_cgroup(task));
#else
	return 0;
#endif
}

/* Enough to choose among the fixed accounts. */
static __always_inline void pmc_name_task(struct pmc_owner *owner, struct task_struct *task)
{
	owner->pid = task->tgid;
	owner->tid = task->pid;
	owner->kind = is_idle_task(task) ? PMC_OWNER_IDLE : PMC_OWNER_TASK;
}

/* Leaves the vCPU as it is, and the cgroup if nobody wants it. Returns the VM, if any. */
static __always_inline const struct kvm *pmc_name_owner(struct pmc_owner *owner,
							struct task_struct *task)
{
	struct pmc_vm vm;

	pmc_name_task(owner, task);
	owner->start_time = task->start_boottime;
	if (unlikely(READ_ONCE(pmc_engine.cgroups)))
		owner->cgroup_id = pmc_cgroup_of(task);
	vm = pmc_vm_of_task(task);
	owner->vm_id = vm.id;
	return vm.kvm;
}

static __always_inline void pmc_charge_subscribers(const struct pmc_subscriber *sub,
						   const struct pmc_delta *delta,
						   enum pmc_domain domain)
{
	for (; sub->table; sub++) {
		if (domain == PMC_HOST)
			pmc_charge_host(sub, delta);
		else
			pmc_charge_guest(sub, delta);
	}
}

static inline void pmc_charge_switch_record(const struct pmc_plan *plan,
					    const struct pmc_delta *delta)
{
	if (unlikely(pmc_anyone_wants(PMC_SIDE_ANY_SWITCHES)))
		pmc_sideband_charge(plan, delta);
}

#endif /* PMC_COUNT_SLICE_H */
