// SPDX-License-Identifier: GPL-2.0-only
/* What is seldom done to borrow a guest's PMU. guest-pmu.h has the rest, and the method. */
#include <asm/time.h>

#include "guest-pmu.h"

struct power_mmcr pmc_guest_mmcrs[PMC_NR_ACTIVE][PMC_MAX_TURNS];
u64 pmc_ns_per_tick __read_mostly;

/* Before anything counts by @active. */
void pmc_lend_to(const struct pmc_active_config *active)
{
	const struct pmc_mux *mux = &active->mux;
	const struct pmc_plan *plan;

	WRITE_ONCE(pmc_ns_per_tick, ((u64)NSEC_PER_SEC << TICK_SHIFT) / tb_ticks_per_sec);
	for (plan = mux->plans; plan < mux->plans + mux->nr_turns; plan++) {
		*pmc_guest_mmcr(plan) = pmc_power_mmcr(plan, POWER_SUPERVISOR);
		/* Leaves out KVM's entry and exit code, and its real-mode hypercalls. */
		pmc_guest_mmcr(plan)->mmcr0 |= MMCR0_FCHV;
	}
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
static enum loan_state end_loan(const struct pmc_loan *loan, struct kvm_vcpu *vcpu)
{
	struct kvm_vcpu_arch *arch = &vcpu->arch;
	struct lppaca *vpa = deciding_vpa(vcpu);
	u8 in_use = vpa ? READ_ONCE(vpa->pmcregs_in_use) : VPA_MARKER;
	bool untouched = is_untouched(loan, arch);

	if (untouched || (vpa && !(in_use & ~VPA_MARKER)))
		restore(loan, arch);
	if (vpa != loan->vpa || READ_ONCE(arch->vpa.update_pending))
		return LOAN_NONE;
	if (in_use != VPA_MARKER)
		return LOAN_REFUSED;

	if (vpa)
		set_in_use(arch, vpa, 0);
	if (untouched)
		return LOAN_HELD;
	return guest_uses_pmu(arch, vpa) ? LOAN_REFUSED : LOAN_NONE;
}

static unsigned int slot_for_time(const struct pmc_plan *plan, enum loan_state state, u64 ns)
{
	if (state == LOAN_REFUSED)
		return PMC_SW_UNCOUNTED_IN_USE;
	if (state == LOAN_NONE && plan->active->claim.ops)
		return PMC_SW_UNCOUNTED_RESET;
	if (state == LOAN_HELD && ns >= LONGEST_RUN_NS)
		return PMC_SW_UNCOUNTED_TOO_LONG;
	return PMC_COUNTED_TIME_SLOT;
}

/* Fills in @run, as one that took @ns and ended in an exit. */
void pmc_give_back(struct pmc_loan *loan, struct kvm_vcpu *vcpu, u64 ns, struct pmc_guest_run *run)
{
	enum loan_state state = loan->state;

	*run = (struct pmc_guest_run) { .plan = loan->plan, .ns = ns, .exits = 1 };
	if (state == LOAN_HELD) {
		memcpy(run->counts, vcpu->arch.pmc, sizeof(run->counts));
		state = end_loan(loan, vcpu);
	}
	loan->state = LOAN_NONE;
	run->time_slot = slot_for_time(run->plan, state, ns);
}
