/* SPDX-License-Identifier: GPL-2.0-only */
/* A CPU's own state, for cpu.c, guest.c and turn.c alone. cpu.h gives the contexts. */
#ifndef PMC_STRETCH_H
#define PMC_STRETCH_H

#include <linux/cgroup.h>
#include <linux/percpu.h>

#include "cpu.h"
#include "engine.h"
#include "roster.h"
#include "session.h"
#include "side.h"
#include "vm.h"

/* What a switch works on is here too. On the stack, most kernels would clear it each time. */
struct pmc_cpu {
	const struct pmc_plan *plan;	/* NULL unless it counts */
	const struct pmc_pmu_ops *ops;	/* NULL if that has nothing on the PMU */
	enum pmc_needs turn_needs;	/* the roster's, or all without counters */
	enum pmc_needs needs;		/* the turn's, or all once the stretch has met a vCPU */
	bool samples;
	bool batches;
	bool in_guest;
	bool taken;	/* someone else has programmed the PMU */
	u64 counting_since;
	unsigned long turns;	/* only grows; each roster has it modulo its own number */

	/* The present stretch. */
	struct pmc_charge bill;	/* for the host's part: the next two */
	struct pmc_owner owner;
	u64 host[PMC_MAX_SLOTS];
	unsigned long minor_faults, major_faults;
	u64 counters[PMC_MAX_COUNTERS];	/* as it began */

	/* The plan's, and then one without a ledger. */
	struct pmc_tap taps[PMC_MAX_SESSIONS + 1];

	/* The vCPU that it has entered, if any. Followed only under PF_VCPU. */
	const struct kvm_vcpu *vcpu;
	unsigned int vm_generation;
	u64 entered_at;
	u64 entered[PMC_MAX_COUNTERS], gains[PMC_MAX_COUNTERS];
	u64 guest[PMC_MAX_SLOTS];
	bool traced;		/* its entry has a record, and its exit none yet */
	u32 entry_number;

	struct pmc_tap other_taps[PMC_MAX_SESSIONS + 1];	/* room to work in */
};

DECLARE_PER_CPU_ALIGNED(struct pmc_cpu, pmc_cpus);

void pmc_boundary(struct pmc_cpu *c);
void pmc_charge_stretch(struct pmc_cpu *c);
void pmc_renew_stretch(struct pmc_cpu *c);

void pmc_split_off_guest(struct pmc_cpu *c);
void pmc_cut_guest_short(struct pmc_cpu *c);

void pmc_set_taps(struct pmc_tap *tap, const struct pmc_plan *plan);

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

/* Leaves the vCPU as it is, and the cgroup if nobody wants it. */
static __always_inline void pmc_name_owner(struct pmc_owner *owner, struct task_struct *task)
{
	pmc_name_task(owner, task);
	owner->start_time = task->start_boottime;
	if (unlikely(READ_ONCE(pmc_engine.cgroups)))
		owner->cgroup_id = pmc_cgroup_of(task);
	owner->vm_id = pmc_vm_of_task(task);
}

static __always_inline void pmc_charge_taps(const struct pmc_tap *tap,
					    const struct pmc_charge *bill, enum pmc_domain domain)
{
	for (; tap->ledger; tap++) {
		if (domain == PMC_HOST)
			pmc_charge_host(tap, bill);
		else
			pmc_charge_guest(tap, bill);
	}
}

static inline void pmc_charge_stint(const struct pmc_plan *plan, const struct pmc_charge *bill)
{
	if (unlikely(pmc_anyone_wants(PMC_SIDE_ANY_SWITCHES)))
		pmc_side_charge(plan, bill);
}

static inline bool pmc_samples_here(const struct pmc_roster *roster)
{
	return roster && roster->sampler &&
	       cpumask_test_cpu(smp_processor_id(), &roster->sampler->config.cpus);
}

#endif /* PMC_STRETCH_H */
