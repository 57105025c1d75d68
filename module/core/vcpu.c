// SPDX-License-Identifier: GPL-2.0-only
/* Tells KVM's preempt notifiers from those of other hypervisors. */
#include <linux/uaccess.h>

#include "vcpu.h"
#include "vm-registry.h"

const struct preempt_ops *pmc_kvm_preempt_ops __read_mostly;

/* Another hypervisor's notifier is in no vCPU, so nothing around it can be trusted. */
bool pmc_vcpu_recognize(const struct kvm_vcpu *vcpu, const struct task_struct *task)
{
	const struct kvm *kvm;

	if (copy_from_kernel_nofault(&kvm, &vcpu->kvm, sizeof(kvm)) ||
	    !pmc_vm_belongs_to(kvm, task))
		return false;
	WRITE_ONCE(pmc_kvm_preempt_ops, vcpu->preempt_notifier.ops);
	return true;
}
