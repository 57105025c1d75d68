// SPDX-License-Identifier: GPL-2.0-only
/*
 * A Linux guest has its kernel's image, its PACAs and its tasks in the linear mapping. That
 * needs no page table, with either MMU. Nothing else is read, and so no stack.
 */
#include <linux/kvm_host.h>

#include "module/inspect/inspect.h"

#ifdef PMC_INSPECTS

bool pmc_arch_guest_is_encrypted(const struct kvm_vcpu *vcpu)
{
	return READ_ONCE(vcpu->kvm->arch.secure_guest);
}

u64 pmc_arch_last_address_space(const struct kvm_vcpu *vcpu)
{
	return 0;
}

bool pmc_arch_guest_translate(struct pmc_guest_view *view, u64 address)
{
	return false;
}

/* A guest keeps its PACA in SPRG1, which no process can write. In a partition, ours may be stale. */
bool pmc_arch_guest_view(struct pmc_guest_view *view, const struct kvm_vcpu *vcpu)
{
	view->cpu_base = vcpu->arch.shregs.sprg1;
	return cpu_has_feature(CPU_FTR_HVMODE) && !vcpu->arch.nested;
}

unsigned int pmc_arch_guest_unwind(struct pmc_guest_view *view, u64 *frames)
{
	return 0;
}

#endif /* PMC_INSPECTS */
