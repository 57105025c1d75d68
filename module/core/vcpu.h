/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Finding a task's vCPU. KVM gives a thread a preempt notifier for as long as it has a
 * vCPU loaded, which also keeps that alive. These are for the current task, in any
 * context, and for one that is about to be switched in.
 */
#ifndef PMC_CORE_VCPU_H
#define PMC_CORE_VCPU_H

#include <linux/kvm_host.h>

/* KVM's, once one of its notifiers has been recognized. */
extern const struct preempt_ops *pmc_kvm_preempt_ops;

bool pmc_vcpu_recognize(const struct kvm_vcpu *vcpu, const struct task_struct *task);

/* Only to be compared: the task may have no notifier, or another hypervisor's. */
static __always_inline const struct kvm_vcpu *pmc_notifier_vcpu(const struct task_struct *task)
{
	return (void *)READ_ONCE(task->preempt_notifiers.first) -
	       offsetof(struct kvm_vcpu, preempt_notifier.link);
}

static __always_inline const struct kvm_vcpu *pmc_loaded_vcpu(const struct task_struct *task)
{
	const struct hlist_node *first = READ_ONCE(task->preempt_notifiers.first);
	const struct kvm_vcpu *vcpu;

	if (!first)
		return NULL;
	vcpu = container_of(first, struct kvm_vcpu, preempt_notifier.link);
	if (likely(vcpu->preempt_notifier.ops == READ_ONCE(pmc_kvm_preempt_ops)))
		return vcpu;
	return pmc_vcpu_recognize(vcpu, task) ? vcpu : NULL;
}

/* Any thread may load a vCPU, to read its registers. */
static __always_inline bool pmc_ran_vcpu(const struct task_struct *task,
					 const struct kvm_vcpu *vcpu)
{
	return (__force const struct pid *)READ_ONCE(vcpu->pid) == task->thread_pid;
}

static __always_inline const struct kvm_vcpu *pmc_running_vcpu(const struct task_struct *task)
{
	const struct kvm_vcpu *vcpu = pmc_loaded_vcpu(task);

	return vcpu && pmc_ran_vcpu(task, vcpu) ? vcpu : NULL;
}

/* The one that the current task is entering, or has just left. */
static inline const struct kvm_vcpu *pmc_entered_vcpu(void)
{
	return current->flags & PF_VCPU ? pmc_running_vcpu(current) : NULL;
}

/*
 * Of a VM that the caller keeps alive; NULL after the last. Early in 6.1, kvm_for_each_vcpu()
 * on a VM that has none finds one that is being made, and that may be freed again.
 */
static inline struct kvm_vcpu *pmc_online_vcpu(struct kvm *kvm, int i)
{
	return i < atomic_read(&kvm->online_vcpus) ? kvm_get_vcpu(kvm, i) : NULL;
}

#endif /* PMC_CORE_VCPU_H */
