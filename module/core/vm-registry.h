/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMC_CORE_VM_REGISTRY_H
#define PMC_CORE_VM_REGISTRY_H

#include <linux/types.h>

struct kvm;
struct kvm_vcpu;
struct task_struct;

/* Changes when a VM dies, after which its vCPUs' addresses may be reused. */
extern unsigned int pmc_vm_generation;

struct pmc_vm {
	u64 id;			/* 0: none */
	const struct kvm *kvm;	/* only to be compared */
};

int pmc_vms_init(void);
void pmc_vms_exit(void);
void pmc_vms_announce(void);

/* None of these sleeps or allocates. */
struct pmc_vm pmc_vm_of_task(const struct task_struct *task);
u64 pmc_vm_id(const struct kvm *kvm);
bool pmc_vm_belongs_to(const struct kvm *kvm, const struct task_struct *task);
u64 pmc_vm_register(const struct kvm *kvm, struct task_struct *task, bool runs);
bool pmc_vm_register_vcpu(const struct kvm_vcpu *vcpu, struct task_struct *task);
void pmc_vm_retire(const struct kvm *kvm);
void pmc_vm_retire_process(const struct task_struct *task);

#endif /* PMC_CORE_VM_REGISTRY_H */
