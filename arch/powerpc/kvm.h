/* SPDX-License-Identifier: GPL-2.0-only */
/* KVM-HV's two ways to run a vCPU. */
#ifndef PMC_POWERPC_KVM_H
#define PMC_POWERPC_KVM_H

#include "module/core/tracepoint.h"

struct kvm_vcpu;
struct pmc_active_config;

/* kvm-vcores.c: POWER8. The last three are as in struct pmc_kvm_ops. */
extern struct pmc_probe pmc_vcore_probes[];
void pmc_vcores_init(void);
void pmc_vcores_apply(const struct pmc_active_config *active);
void pmc_vcores_adopt(struct kvm_vcpu *vcpu);
void pmc_vcore_end_run(void);

/* kvm-threads.c: from POWER9 on. */
extern struct pmc_probe pmc_thread_probes[];
void pmc_thread_end_run(void);

#endif /* PMC_POWERPC_KVM_H */
