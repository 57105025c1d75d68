/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMC_COUNT_KVM_HOOKS_H
#define PMC_COUNT_KVM_HOOKS_H

#include "module/core/kvm.h"

struct pmc_guest_run;
struct task_struct;

/* For session/. They may sleep. */
int pmc_kvm_attach(void);
void pmc_kvm_detach(void);
void pmc_kvm_hook(unsigned int hooks);
void pmc_kvm_apply(const struct pmc_active_config *active);
void pmc_kvm_announce(void);

/* The rest is for the probes in arch/. This one may sleep. */
void pmc_kvm_expect_unseen(void);

/* kvm-run.c and entry-exit.c. Only the second needs interrupts off. */
void pmc_cpu_kvm_run(void *unused, int begins);
void pmc_cpu_guest_enter(const struct kvm_vcpu *vcpu);
void pmc_cpu_guest_exit(const struct kvm_vcpu *vcpu);

/* vcore.c, in place of the first two, with interrupts off. @task is the vCPU's own thread. */
void pmc_cpu_set_vcpu(struct kvm_vcpu *vcpu);
void pmc_cpu_enter_for(struct kvm_vcpu *vcpu, struct task_struct *task, bool asleep);
void pmc_cpu_guest_ran(struct kvm_vcpu *vcpu, struct task_struct *task,
		       const struct pmc_guest_run *run);
void pmc_cpu_missed_run(void);

#endif /* PMC_COUNT_KVM_HOOKS_H */
