// SPDX-License-Identifier: GPL-2.0-only
/*
 * Which vCPU a slice is for. It is that of the task's preempt notifier, which is looked
 * at as a slice begins and ends, and as KVM_RUN does.
 */
#include "guest.h"
#include "kvm-hooks.h"

/* The first vCPU of a slice takes the host work that led up to it. Another needs its own. */
static __always_inline void change_vcpu(struct pmc_cpu *c, const struct kvm_vcpu *vcpu)
{
	if (unlikely(c->vcpu)) {
		c->running = NULL;
		pmc_boundary(c);
	}
	if (unlikely(c->vm_generation != READ_ONCE(pmc_vm_generation)))
		c->kvm = NULL;
	pmc_name_vcpu(c, vcpu);
}

/* From a hook, after which the slice ends by the full path. */
void pmc_change_vcpu(struct pmc_cpu *c, const struct kvm_vcpu *vcpu)
{
	/* The fastest path leaves these out, and a later session may need them. */
	if (c->path == PMC_PATH_SUMS) {
		c->owner.start_time = current->start_boottime;
		c->kvm = NULL;
	}
	change_vcpu(c, vcpu);
	c->path = PMC_PATH_FULL;
}

/*
 * Other threads may have run the vCPU since the last time. And this one may only be
 * reading its state, for which some ioctls load its FPU too.
 */
static void begin_any_run(struct pmc_cpu *c)
{
	const struct kvm_vcpu *vcpu = pmc_loaded_vcpu(current);

	if (!vcpu && !pmc_kvm_unseen())
		pmc_kvm_set_unseen();
	if (!vcpu || !pmc_ran_vcpu(current, vcpu))
		return;
	if (c->vcpu == vcpu && c->vm_generation == READ_ONCE(pmc_vm_generation)) {
		c->running = vcpu;
		c->exits_seen = pmc_arch_exits(vcpu);
	} else if (c->splits_guests) {
		change_vcpu(c, vcpu);
	}
}

/* Apart, so that the common path saves no register. */
static noinline void begin_run_and_enable(struct pmc_cpu *c)
{
	begin_any_run(c);
	local_irq_enable();
}

/* As mostly: the slice's first, and of the VM that its task was known to work for. */
static __always_inline bool is_expected(const struct pmc_cpu *c, const struct kvm_vcpu *vcpu)
{
	return !c->vcpu && c->splits_guests && vcpu->kvm == c->kvm && pmc_ran_vcpu(current, vcpu) &&
	       c->vm_generation == READ_ONCE(pmc_vm_generation) && !pmc_arch_stops_cycles(vcpu);
}

/*
 * A probe, with interrupts on. The current task has just loaded a vCPU for KVM_RUN; or
 * it is about to let go of that, which may then be gone by the end of the slice.
 */
void pmc_cpu_kvm_run(void *unused, int begins)
{
	const struct kvm_vcpu *vcpu = pmc_notifier_vcpu(current);
	struct pmc_cpu *c;

	local_irq_disable();
	c = this_cpu_ptr(pmc_cpus);
	if (!begins) {
		if (likely(c->running == vcpu))
			pmc_take_exits(c, vcpu);
		c->running = NULL;
	} else if (likely(!hlist_empty(&current->preempt_notifiers) && is_expected(c, vcpu))) {
		pmc_note_vcpu(c, vcpu);
	} else {
		begin_run_and_enable(c);
		return;
	}
	local_irq_enable();
}
