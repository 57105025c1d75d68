/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Counting a guest on its own PMU. What is done at each exit is inline.
 *
 * KVM-HV swaps the whole PMU at guest entry, so the host's counters never see a
 * guest. But while a guest does not use its PMU, we can put our settings into
 * its saved state, and collect the counts from there after each exit.
 *
 * KVM saves that state only if the vCPU has no VPA, or if the VPA's
 * pmcregs_in_use is not zero. Linux guests write 0 or 1 there and never read
 * it. So a marker in that byte both makes KVM save our counts, and shows
 * whether the guest has touched its PMU meanwhile.
 *
 * We enable no alert, so the hardware leaves SIAR, SDAR and SIER alone.
 *
 * The vCPU is in KVM_RUN, but not running and unable to start. Only its own thread
 * changes its VPA, on the way in. KVM's hooks therefore need no lock for that, any more
 * than KVM's own writes to the VPA do; other callers hold vpa_update_lock.
 */
#ifndef PMC_POWERPC_GUEST_PMU_H
#define PMC_POWERPC_GUEST_PMU_H

#include <linux/kvm_host.h>

#include <asm/lppaca.h>
#include <asm/reg.h>

#include "module/core/percpu.h"
#include "power.h"

#define VPA_MARKER	0x80
#define LONGEST_RUN_NS	(U32_MAX / PMC_USUAL_EVENTS_PER_NS)

enum loan_state {
	LOAN_NONE,
	LOAN_HELD,
	LOAN_REFUSED,	/* the guest is using its PMU */
};

/* A vCPU's saved PMU state, as it was before we borrowed it. */
struct pmc_loan {
	const struct pmc_plan *plan;	/* of the run, even if nothing is held */
	const struct power_mmcr *ours;	/* that plan's */
	const void *vpa;	/* compared, never followed */
	struct power_mmcr mmcr;
	u64 pmc[POWER_NR_PMCS / 2];
	enum loan_state state;
};

/* These are filled in before any CPU or vCPU has the configuration. */
extern struct power_mmcr pmc_guest_mmcrs[PMC_NR_ACTIVE][PMC_MAX_TURNS];
extern u64 pmc_ns_per_tick;	/* shifted by TICK_SHIFT */

#define TICK_SHIFT 24

/* guest-pmu.c */
void pmc_lend_to(const struct pmc_active_config *active);
void pmc_give_back(struct pmc_loan *loan, struct kvm_vcpu *vcpu, u64 ns, struct pmc_guest_run *run);

/* Of the timebase, and of less than a quarter of an hour. */
static __always_inline u64 pmc_ticks_to_ns(u64 ticks)
{
	return ticks * pmc_ns_per_tick >> TICK_SHIFT;
}

static __always_inline struct power_mmcr *pmc_guest_mmcr(const struct pmc_plan *plan)
{
	return &pmc_guest_mmcrs[plan->active->index][plan->turn];
}

static __always_inline struct power_mmcr saved_mmcr(const struct kvm_vcpu_arch *arch)
{
	return (struct power_mmcr) {
		.mmcr0 = arch->mmcr[0],
		.mmcr1 = arch->mmcr[1],
		.mmcr2 = arch->mmcr[2],
		.mmcr3 = arch->mmcr[3],
		.mmcra = arch->mmcra,
	};
}

static __always_inline void set_saved_mmcr(struct kvm_vcpu_arch *arch,
					   const struct power_mmcr *mmcr)
{
	arch->mmcr[0] = mmcr->mmcr0;
	arch->mmcr[1] = mmcr->mmcr1;
	arch->mmcr[2] = mmcr->mmcr2;
	arch->mmcr[3] = mmcr->mmcr3;
	arch->mmcra = mmcr->mmcra;
}

/* NULL if KVM saves the PMU whatever the VPA says, as it can for guests that run others. */
static __always_inline struct lppaca *deciding_vpa(const struct kvm_vcpu *vcpu)
{
	if (IS_ENABLED(CONFIG_KVM_BOOK3S_HV_NESTED_PMU_WORKAROUND) && vcpu->kvm->arch.nested_enable)
		return NULL;
	return vcpu->arch.vpa.pinned_addr;
}

/* Dirty, so that a migration which has copied the marker copies the page again. */
static __always_inline void set_in_use(struct kvm_vcpu_arch *arch, struct lppaca *vpa, u8 value)
{
	WRITE_ONCE(vpa->pmcregs_in_use, value);
	arch->vpa.dirty = true;
}

static __always_inline bool guest_uses_pmu(const struct kvm_vcpu_arch *arch,
					   const struct lppaca *vpa)
{
	if (vpa)
		return READ_ONCE(vpa->pmcregs_in_use) & ~VPA_MARKER;
	return (arch->mmcr[0] & ~POWER_MMCR0_PMCCEXT) != MMCR0_FC || arch->mmcr[1];
}

/* Once more for the plan that @loan has. A nested guest's registers are its hypervisor's to give. */
static __always_inline void pmc_borrow_again(struct pmc_loan *loan, struct kvm_vcpu *vcpu)
{
	struct kvm_vcpu_arch *arch = &vcpu->arch;
	struct lppaca *vpa = deciding_vpa(vcpu);

	/* The guest may be using an old VPA's page for something else. */
	if (unlikely(READ_ONCE(arch->vpa.update_pending))) {
		loan->state = LOAN_NONE;
		return;
	}
	if (unlikely(guest_uses_pmu(arch, vpa) || arch->nested)) {
		loan->state = LOAN_REFUSED;
		return;
	}

	loan->state = LOAN_HELD;
	loan->vpa = vpa;
	loan->mmcr = saved_mmcr(arch);
	memcpy(loan->pmc, arch->pmc, sizeof(loan->pmc));
	memset(arch->pmc, 0, sizeof(loan->pmc));
	set_saved_mmcr(arch, loan->ours);
	if (vpa)
		set_in_use(arch, vpa, VPA_MARKER);
}

static __always_inline void pmc_borrow(struct pmc_loan *loan, struct kvm_vcpu *vcpu,
				       const struct pmc_plan *plan)
{
	loan->plan = plan;
	loan->ours = pmc_guest_mmcr(plan);
	if (likely(plan->active->claim.ops))
		pmc_borrow_again(loan, vcpu);
	else
		loan->state = LOAN_NONE;
}

static __always_inline bool is_untouched(const struct pmc_loan *loan,
					 const struct kvm_vcpu_arch *arch)
{
	struct power_mmcr now = saved_mmcr(arch);

	return power_mmcr_equal(&now, loan->ours);
}

static __always_inline void restore(const struct pmc_loan *loan, struct kvm_vcpu_arch *arch)
{
	set_saved_mmcr(arch, &loan->mmcr);
	memcpy(arch->pmc, loan->pmc, sizeof(loan->pmc));
}

/*
 * pmc_give_back() as it mostly goes: the guest has left its PMU alone, and the counts can be
 * added to those of its last @runs. Otherwise it does nothing, and returns false. Counts add
 * up to less than 2^32 in less than LONGEST_RUN_NS, so no carry passes between them.
 */
static __always_inline bool pmc_give_back_to_sum(struct pmc_loan *loan, struct kvm_vcpu *vcpu,
						 u64 ns, struct pmc_guest_run *runs)
{
	struct kvm_vcpu_arch *arch = &vcpu->arch;
	struct lppaca *vpa = deciding_vpa(vcpu);
	const u64 *pairs = (const u64 *)arch->pmc;

	ns += runs->ns;
	if (unlikely(loan->state != LOAN_HELD || ns >= LONGEST_RUN_NS || vpa != loan->vpa ||
		     READ_ONCE(arch->vpa.update_pending) || !is_untouched(loan, arch)))
		return false;
	if (vpa) {
		if (unlikely(READ_ONCE(vpa->pmcregs_in_use) != VPA_MARKER))
			return false;
		set_in_use(arch, vpa, 0);
	}
	static_assert(offsetof(struct kvm_vcpu_arch, pmc) % sizeof(u64) == 0);
	runs->pairs[0] += pairs[0];
	runs->pairs[1] += pairs[1];
	runs->pairs[2] += pairs[2];
	runs->ns = ns;
	runs->exits++;
	restore(loan, arch);
	loan->state = LOAN_NONE;
	return true;
}

#endif /* PMC_POWERPC_GUEST_PMU_H */
