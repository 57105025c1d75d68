/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMC_CORE_VM_REGISTRY_H
#define PMC_CORE_VM_REGISTRY_H

#include <linux/types.h>

struct kvm;
struct kvm_vcpu;
struct mm_struct;
struct task_struct;

/* Changes when a VM dies, after which its vCPUs' addresses may be reused. */
extern unsigned int pmc_vm_generation;

struct pmc_vm {
	u64 id;			/* 0: none */
	const struct kvm *kvm;	/* only to be compared */
};

/* What those who read a VM's statistics keep with it. They may race; it is only advice. */
struct pmc_vm_hints {
	unsigned int fd;	/* where its process last had a descriptor for it */
	u8 pause;		/* readings to leave out, since it had none */
	bool read_at_exit;
	unsigned long old_peak;	/* signal->maxrss as it came; exec leaves the launcher's there */
};

/* A registered VM, for the length of a call under RCU. */
struct pmc_vm_ref {
	u64 id;
	const struct kvm *kvm;	/* only to be compared */
	u32 pid;
	struct pmc_vm_hints *hints;
};

/* Returns whether to go on. */
typedef bool pmc_vm_fn(struct pmc_vm_ref vm, void *data);

#define PMC_VM_HASH_BITS	12
#define PMC_VM_BUCKETS		(1U << PMC_VM_HASH_BITS)

int pmc_vms_init(void);
void pmc_vms_exit(void);
void pmc_vms_announce(void);

/* None of these sleeps or allocates. */
struct pmc_vm pmc_vm_of_task(const struct task_struct *task);
u64 pmc_vm_id(const struct kvm *kvm);
bool pmc_vm_belongs_to(const struct kvm *kvm, const struct task_struct *task);
u64 pmc_vm_register(const struct kvm *kvm, struct task_struct *task, bool runs);
bool pmc_vm_register_vcpu(const struct kvm_vcpu *vcpu, struct task_struct *task);
unsigned int pmc_vms_next_bucket(unsigned int bucket);
void pmc_vms_visit_bucket(unsigned int bucket, pmc_vm_fn *fn, void *data);
void pmc_vms_visit_process(const struct task_struct *task, pmc_vm_fn *fn, void *data);
void pmc_vms_visit_mm(const struct mm_struct *mm, pmc_vm_fn *fn, void *data);
void pmc_vm_retire(const struct kvm *kvm);
void pmc_vm_retire_process(const struct task_struct *task);

#endif /* PMC_CORE_VM_REGISTRY_H */
