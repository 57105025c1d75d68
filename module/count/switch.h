/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMC_COUNT_SWITCH_H
#define PMC_COUNT_SWITCH_H

#include "module/core/pmu.h"
#include "module/core/sample-data.h"

struct kvm_vcpu;
struct task_struct;

/* A vCPU's run that was counted apart. */
struct pmc_guest_run {
	u64 since;		/* when it began, by ktime_get_mono_fast_ns() */
	const struct pmc_plan *plan;	/* that it ran under */
	u64 values[PMC_MAX_SLOTS];
	u32 sampled[PMC_MAX_SAMPLERS];	/* each sampler's events */
	struct pmc_sample_data end;
};

int pmc_cpus_init(void);
void pmc_cpus_exit(void);
unsigned int pmc_cpu_turn(unsigned int cpu, const struct pmc_active_config *active);
bool pmc_cpu_counts(unsigned int cpu);

/* On the CPU concerned, with interrupts off. */
void pmc_cpu_apply(const struct pmc_active_config *active);
void pmc_cpu_pause(void);
bool pmc_cpu_has_counters(void);
bool pmc_cpu_taken(void);
void pmc_cpu_checkpoint(void);
void pmc_cpu_read(void);
void pmc_cpu_rotate(void);
void pmc_cpu_switch(void *unused, bool preempt, struct task_struct *prev,
		    struct task_struct *next, unsigned int prev_state);
void pmc_cpu_migration(struct task_struct *task);
void pmc_cpu_guest_enter(struct kvm_vcpu *vcpu);

/*
 * Likewise, in place of the last, where one task enters guests for others. There
 * @task is the vCPU's own thread.
 */
void pmc_cpu_set_vcpu(struct kvm_vcpu *vcpu);
void pmc_cpu_missed_run(void);
void pmc_cpu_enter_for(struct kvm_vcpu *vcpu, struct task_struct *task, bool asleep);
void pmc_cpu_guest_ran(struct kvm_vcpu *vcpu, struct task_struct *task,
		       const struct pmc_guest_run *run);

/* In any context but NMI. */
void pmc_cpu_guest_exit(const struct kvm_vcpu *vcpu);
void pmc_cpu_update_owner(void);
void pmc_cpu_kvm_run(void *unused, int begins);
void pmc_cpu_yield(void);

/* In any context. */
const struct pmc_active_config *pmc_cpu_active(void);

#endif /* PMC_COUNT_SWITCH_H */
