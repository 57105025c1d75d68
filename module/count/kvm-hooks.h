/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMC_COUNT_KVM_HOOKS_H
#define PMC_COUNT_KVM_HOOKS_H

#include "module/core/kvm.h"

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

#endif /* PMC_COUNT_KVM_HOOKS_H */
