/* SPDX-License-Identifier: GPL-2.0-only */
/* A CPU's own state, for the files that are named below. count/switch.h gives the contexts. */
#ifndef PMC_CORE_PERCPU_H
#define PMC_CORE_PERCPU_H

#include <linux/cgroup.h>
#include <linux/percpu.h>

#include "active-config.h"
#include "module/count/switch.h"
#include "module/sideband/sideband.h"
#include "session.h"
#include "state.h"
#include "vm-registry.h"

/* What a switch works on is here too. On the stack, most kernels would clear it each time. */
struct pmc_cpu {
	const struct pmc_plan *plan;	/* NULL unless it counts */
	const struct pmc_pmu_ops *ops;	/* NULL if that has nothing on the PMU */
	enum pmc_switch_path task_path;	/* the configuration's, or all without counters */
	enum pmc_switch_path vcpu_path;	/* in their place, for a slice that has a vCPU */
	enum pmc_switch_path path;		/* one of those, or all once a guest's hooks have run */
	bool shared;
	bool samples;
	bool batches;
	bool splits_guests;	/* the configuration's */
	bool hooked;	/* VM entries and exits have been, since the slice began */
	bool taken;	/* someone else has programmed the PMU */
	u64 counting_since;
	unsigned long turns;	/* only grows; each configuration has it modulo its own number */

	/*
	 * The present slice. Its task is in @delta. That is not current between the
	 * switch's tracepoint and the switch itself, where perf may ask for the PMU.
	 */
	struct pmc_delta delta;	/* of the next two */
	struct pmc_owner owner;
	u64 values[PMC_MAX_SLOTS];
	bool waited;		/* some of the waits among them are not 0 */
	unsigned long minor_faults, major_faults;
	u64 counters[PMC_MAX_COUNTERS];	/* as it began */

	/* The plan's, and then one without per-CPU state. */
	struct pmc_subscriber subs[PMC_MAX_SESSIONS + 1];

	/* The VM of @owner.vm_id and the vCPU that the task has run, if any. Only compared. */
	const struct kvm *kvm;
	const struct kvm_vcpu *vcpu;
	const struct kvm_vcpu *running;	/* the same, until KVM_RUN ends */
	unsigned int vm_generation;
	bool stops_cycles;	/* that guest's cycles do not tell its time */
	bool hidden;		/* nor is anything of it counted */
	u64 exits_seen;		/* KVM's own count, as of the exits among the values */
	u64 untimed_ns;		/* of vCPUs, since hooks were last asked for */

	/* From the hooks at VM entry and exit. */
	bool in_guest, has_entered;
	u64 entered_at, guest_ns;
	u64 entered[PMC_MAX_COUNTERS], scratch[PMC_MAX_COUNTERS], guest[PMC_MAX_COUNTERS];
	bool traced;		/* its entry has a record, and its exit none yet */
	u32 entry_number;

	struct pmc_subscriber other_subs[PMC_MAX_SESSIONS + 1];	/* room to work in */
} ____cacheline_aligned;

/* From the first session's start until the last has given everything back. */
extern struct pmc_cpu __percpu *pmc_cpus;

/* count/switch.c */
void pmc_boundary(struct pmc_cpu *c);
void pmc_charge_slice(struct pmc_cpu *c);
void pmc_renew_slice(struct pmc_cpu *c);

/* count/guest.c */
void pmc_resume_vcpu(struct pmc_cpu *c);
void pmc_change_vcpu(struct pmc_cpu *c, const struct kvm_vcpu *vcpu);
void pmc_split_off_guest(struct pmc_cpu *c);

/* count/entry-exit.c */
void pmc_end_guest_mode(struct pmc_cpu *c);

/* count/rotate.c */
void pmc_set_subscribers(struct pmc_subscriber *sub, const struct pmc_plan *plan);
void pmc_mark_taken(struct pmc_cpu *c, bool only_without_waits);

/* count/wait.c */
void pmc_find_waits(struct pmc_cpu *c);
void pmc_forget_waits(struct pmc_cpu *c);
void pmc_guest_waits(struct pmc_cpu *c);
void pmc_host_waits(struct pmc_cpu *c);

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

/* The same address may be another vCPU's, after a VM has died. */
static __always_inline void pmc_set_vcpu(struct pmc_cpu *c, const struct kvm_vcpu *vcpu)
{
	if (c->vcpu != vcpu || c->vm_generation != READ_ONCE(pmc_vm_generation))
		pmc_change_vcpu(c, vcpu);
}

static __always_inline void pmc_charge_subscribers(const struct pmc_subscriber *sub,
						   const struct pmc_delta *delta,
						   enum pmc_domain domain)
{
	for (; sub->scpu; sub++) {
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

static inline bool pmc_samples_here(const struct pmc_active_config *active)
{
	return active && active->sampler && pmc_session_on(active->sampler, smp_processor_id());
}

#endif /* PMC_CORE_PERCPU_H */
