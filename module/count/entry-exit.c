// SPDX-License-Identifier: GPL-2.0-only
/*
 * VM entries and exits, for as long as something needs them hooked. They do not end
 * a slice. They only set the guest's part aside, for guest.c.
 */
#include "module/core/kvm.h"
#include "guest.h"
#include "kvm-hooks.h"

/* An exit that KVM has not reported seems to take no time. */
static noinline void trace_entry(struct pmc_cpu *c, const struct kvm_vcpu *vcpu)
{
	if (c->traced)
		pmc_trace_exit(&c->owner, c->entry_number, vcpu);
	c->traced = true;
	c->entry_number = pmc_arch_kvm.exits(vcpu);
	pmc_sideband_entry(&c->owner, c->entry_number);
}

/* Entries and exits do not pair: KVM's fast path enters again with no exit. */
void pmc_cpu_guest_enter(const struct kvm_vcpu *vcpu)
{
	struct pmc_cpu *c = this_cpu_ptr(pmc_cpus);

	if (!c->hooked)
		return;
	pmc_set_vcpu(c, vcpu);
	c->path = PMC_PATH_FULL;
	c->has_entered = true;
	if (pmc_anyone_wants(PMC_SIDE_EXITS))
		trace_entry(c, vcpu);
	if (c->batches)
		pmc_batch_enter_guest();
	pmc_enter_guest(c);
}

/*
 * Does nothing if a switch or an interrupt has ended the guest's run already.
 * @vcpu is NULL where the caller does not know it.
 */
void pmc_cpu_guest_exit(const struct kvm_vcpu *vcpu)
{
	struct pmc_cpu *c;
	unsigned long flags;

	local_irq_save(flags);
	c = this_cpu_ptr(pmc_cpus);
	if (c->in_guest)
		pmc_leave_guest(c, vcpu);
	local_irq_restore(flags);
}
