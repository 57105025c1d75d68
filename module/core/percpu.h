/* SPDX-License-Identifier: GPL-2.0-only */
/* A CPU's own state. Only that CPU changes it, with interrupts off and never in an NMI. */
#ifndef PMC_CORE_PERCPU_H
#define PMC_CORE_PERCPU_H

#include <linux/percpu.h>
#include <linux/rcupdate.h>
#include <linux/smp.h>

#include <asm/local64.h>

#include "active-config.h"
#include "session.h"
#include "state.h"

/* A vCPU's run that was counted apart, or several that are too short for a count to wrap. */
struct pmc_guest_run {
	const struct pmc_plan *plan;	/* that it ran under */
	u64 ns;
	union {
		u32 counts[6];	/* by the counters' indices */
		u64 pairs[3];	/* to be added two at a time */
	};
	u32 time_slot;	/* PMC_COUNTED_TIME_SLOT if those are good, or else why not */
	u32 exits;
};

/* What a switch works on is here too. On the stack, most kernels would clear it each time. */
struct pmc_cpu {
	const struct pmc_plan *plan;	/* NULL unless it counts */
	const struct pmc_pmu_ops *ops;	/* NULL if that has nothing on the PMU */
	enum pmc_switch_path task_path;	/* the configuration's; the full one in a pause */
	enum pmc_switch_path vcpu_path;	/* in its place, for a slice that has a vCPU */
	enum pmc_switch_path path;	/* one of those, or full once a guest's hooks ran */
	bool shared;
	bool samples;	/* by the PMU */
	bool batches;
	bool splits_guests;	/* the configuration's */
	bool hooked;	/* VM entries and exits have been, since the slice began */
	u8 nr_hit_slots;	/* the configuration's */
	bool taken;	/* someone else has programmed the PMU */
	unsigned long turns;	/* only grows; each configuration has it modulo its own number */

	/*
	 * The present slice. Its task is in @delta. That is not current between the
	 * switch's tracepoint and the switch itself, where perf may ask for the PMU.
	 */
	struct pmc_delta delta;	/* of the next two */
	struct pmc_owner owner;
	u64 values[PMC_MAX_HOST_SLOTS];
	bool waited;		/* some of the waits among them are not 0 */
	unsigned long minor_faults, major_faults;
	u64 counters[PMC_MAX_COUNTERS];	/* as it began */

	/* The plan's, and then one without a table. */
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

	struct pmc_guest_run runs;	/* of @vcpu in this slice; none while it has no plan */

	struct pmc_subscriber other_subs[PMC_MAX_SESSIONS + 1];	/* scratch */
	call_single_data_t move_call;	/* from the CPU that moves a task to another cgroup */
	local64_t __rcu *hit_counts[PMC_MAX_HIT_SLOTS];	/* NULL where a slot is free */
} ____cacheline_aligned;

/* From the first session's start until the last has given everything back. */
extern struct pmc_cpu __percpu *pmc_cpus;

int pmc_cpus_init(void);
void pmc_cpus_exit(void);
void pmc_set_subscribers(struct pmc_subscriber *sub, const struct pmc_plan *plan);

/* NULL unless this CPU counts. In any context. */
static inline const struct pmc_active_config *pmc_cpu_active(void)
{
	const struct pmc_plan *plan = this_cpu_read(pmc_cpus->plan);

	return plan ? plan->active : NULL;
}

static inline bool pmc_cpu_counts(unsigned int cpu)
{
	return READ_ONCE(per_cpu_ptr(pmc_cpus, cpu)->plan);
}

/* Which of @active's turns @cpu has, or will start with. */
static inline unsigned int pmc_cpu_turn(unsigned int cpu, const struct pmc_active_config *active)
{
	return READ_ONCE(per_cpu_ptr(pmc_cpus, cpu)->turns) % active->mux.nr_turns;
}

/* False in a pause. */
static inline bool pmc_cpu_has_counters(void)
{
	return this_cpu_read(pmc_cpus->ops);
}

static inline bool pmc_cpu_taken(void)
{
	return this_cpu_read(pmc_cpus->taken);
}

/* Since the last call. Nobody else reads the count, but an NMI may add to it meanwhile. */
static inline u64 pmc_take_hits(struct pmc_cpu *c, unsigned int slot)
{
	local64_t *count = rcu_dereference_sched(c->hit_counts[slot]);
	u64 n = count ? local64_read(count) : 0;

	if (n)
		local64_sub(n, count);
	return n;
}

static inline bool pmc_samples_here(const struct pmc_active_config *active)
{
	return active && cpumask_test_cpu(smp_processor_id(), &active->sampled_cpus);
}

#endif /* PMC_CORE_PERCPU_H */
