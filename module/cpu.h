/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMC_CPU_H
#define PMC_CPU_H

#include <linux/types.h>

struct kvm_vcpu;
struct task_struct;

void pmc_cpus_reset(void);
bool pmc_cpu_taken(unsigned int cpu);

/* On the CPU concerned, with interrupts off. */
void pmc_cpu_start(void);
void pmc_cpu_stop(void);
void pmc_cpu_checkpoint(void);
void pmc_cpu_next_turn(void);
void pmc_cpu_switch(struct task_struct *next, bool prev_dead);
void pmc_cpu_migration(struct task_struct *task);
void pmc_cpu_guest_enter(struct kvm_vcpu *vcpu);

/* Likewise, in place of the last, where one task enters guests for others. */
void pmc_cpu_work_for(struct kvm_vcpu *vcpu);
void pmc_cpu_lend(void);
void pmc_cpu_guest_ran(struct kvm_vcpu *vcpu, struct task_struct *task,
		       u64 since, unsigned int turn, const u64 *values);

/* In any context but NMI. */
void pmc_cpu_guest_exit(void);
void pmc_cpu_reidentify(void);
unsigned int pmc_cpu_turn(void);

/* In any context. */
const struct kvm_vcpu *pmc_cpu_vcpu(void);
const struct pmc_owner *pmc_cpu_owner(void);

#endif /* PMC_CPU_H */
