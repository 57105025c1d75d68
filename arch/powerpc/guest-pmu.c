// SPDX-License-Identifier: GPL-2.0-only
/*
 * Counting a guest on its own PMU.
 *
 * KVM-HV swaps the whole PMU at guest entry, so the host's counters never see a
 * guest. But while a guest does not use its PMU, we can put our settings into
 * its saved state, and collect the counts from there after each exit.
 *
 * KVM saves that state only if the vCPU has no VPA, or if the VPA's
 * pmcregs_in_use is not zero. Linux guests write 0 or 1 there and never read
 * it. So a marker in that byte both makes KVM save our counts, and shows
 * whether the guest has touched its PMU meanwhile.
 */
#include <linux/kvm_host.h>

#include <asm/lppaca.h>
#include <asm/reg.h>

#include "guest-pmu.h"

#define MARKER 0x80

static struct power8_mmcr get_mmcr(const struct kvm_vcpu_arch *arch)
{
	return (struct power8_mmcr) {
		.mmcr0 = arch->mmcr[0],
		.mmcr1 = arch->mmcr[1],
		.mmcr2 = arch->mmcr[2],
		.mmcra = arch->mmcra,
	};
}

static void set_mmcr(struct kvm_vcpu_arch *arch, const struct power8_mmcr *mmcr)
{
	arch->mmcr[0] = mmcr->mmcr0;
	arch->mmcr[1] = mmcr->mmcr1;
	arch->mmcr[2] = mmcr->mmcr2;
	arch->mmcra = mmcr->mmcra;
}

/* Dirty, so that a migration which has copied the marker copies the page again. */
static void set_in_use(struct kvm_vcpu_arch *arch, u8 value)
{
	struct lppaca *vpa = arch->vpa.pinned_addr;

	lockdep_assert_held(&arch->vpa_update_lock);

	WRITE_ONCE(vpa->pmcregs_in_use, value);
	arch->vpa.dirty = true;
}

static bool guest_uses_pmu(const struct kvm_vcpu_arch *arch)
{
	const struct lppaca *vpa = arch->vpa.pinned_addr;

	if (vpa)
		return READ_ONCE(vpa->pmcregs_in_use) & ~MARKER;
	return arch->mmcr[0] != MMCR0_FC || arch->mmcr[1];
}

static void take(struct pmc_loan *loan, struct kvm_vcpu_arch *arch,
		 const struct power8_mmcr *ours)
{
	loan->vpa = arch->vpa.pinned_addr;
	loan->mmcr = get_mmcr(arch);
	loan->siar = arch->siar;
	loan->sdar = arch->sdar;
	loan->sier = arch->sier[0];
	memcpy(loan->pmc, arch->pmc, sizeof(loan->pmc));

	memset(arch->pmc, 0, sizeof(loan->pmc));
	set_mmcr(arch, ours);
	if (loan->vpa)
		set_in_use(arch, MARKER);
}

void pmc_borrow(struct pmc_loan *loan, struct kvm_vcpu *vcpu,
		const struct power8_mmcr *ours)
{
	struct kvm_vcpu_arch *arch = &vcpu->arch;

	spin_lock(&arch->vpa_update_lock);
	if (arch->vpa.update_pending) {
		/* The guest may be using the old VPA's page for something else. */
		loan->state = LOAN_NONE;
	} else if (guest_uses_pmu(arch)) {
		loan->state = LOAN_REFUSED;
	} else {
		take(loan, arch, ours);
		loan->state = LOAN_HELD;
	}
	spin_unlock(&arch->vpa_update_lock);
}

static void restore(const struct pmc_loan *loan, struct kvm_vcpu_arch *arch)
{
	set_mmcr(arch, &loan->mmcr);
	arch->siar = loan->siar;
	arch->sdar = loan->sdar;
	arch->sier[0] = loan->sier;
	memcpy(arch->pmc, loan->pmc, sizeof(loan->pmc));
}

/*
 * What the guest did with the PMU while we held it:
 *
 *   in-use byte   registers   the guest has          the saved state is
 *   the marker    ours        left it alone          ours
 *   the marker    changed     reset it, at boot      ours: KVM would not have saved it
 *   0             any         used it and finished   ours: KVM has not saved it
 *   1             any         begun to use it        the guest's, once it has written any
 *   no VPA        changed     written to it          the guest's
 */
static enum loan_state give_back(struct pmc_loan *loan, struct kvm_vcpu_arch *arch,
				 const struct power8_mmcr *ours)
{
	const struct lppaca *vpa = arch->vpa.pinned_addr;
	bool same_vpa = vpa == loan->vpa && !arch->vpa.update_pending;
	u8 in_use = vpa ? READ_ONCE(vpa->pmcregs_in_use) : MARKER;
	struct power8_mmcr now = get_mmcr(arch);
	bool untouched = power8_mmcr_equal(&now, ours);

	if (untouched || (vpa && !(in_use & ~MARKER)))
		restore(loan, arch);
	if (!same_vpa)
		return LOAN_NONE;
	if (in_use != MARKER)
		return LOAN_REFUSED;

	if (vpa)
		set_in_use(arch, 0);
	if (untouched)
		return LOAN_HELD;
	return guest_uses_pmu(arch) ? LOAN_REFUSED : LOAN_NONE;
}

/* Returns how the loan has stood; @counts are valid if it was held throughout. */
enum loan_state pmc_give_back(struct pmc_loan *loan, struct kvm_vcpu *vcpu,
			      const struct power8_mmcr *ours,
			      u32 counts[POWER8_NR_PMCS])
{
	enum loan_state state = loan->state;

	if (state == LOAN_HELD) {
		memcpy(counts, vcpu->arch.pmc, sizeof(loan->pmc));
		spin_lock(&vcpu->arch.vpa_update_lock);
		state = give_back(loan, &vcpu->arch, ours);
		spin_unlock(&vcpu->arch.vpa_update_lock);
	}
	loan->state = LOAN_NONE;
	return state;
}
